"""Stored runs as plain records and arrays."""

import csv
import io
import os
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._arrays import Array
from ._program import flags_of, output_of
from ._record import Record

_FIGURES = re.compile(r".*max_(ulp|abs|scaled)|(second_)?(low|high)")
_COUNTS = re.compile(
    r"run|derivative|inputs|skipped|wrong|max_steps|special_.*|(spurious|missing)_.*|zero_sign|.*_length"
)


def _value_of(column: str, text: str) -> Any:
    if not text:
        return None
    if _FIGURES.fullmatch(column):
        return float(text)
    if _COUNTS.fullmatch(column):
        return int(text)
    # CSV has an apostrophe before what a spreadsheet would run.
    return re.sub(r"^'(?=[=+@\t\r-])", "", text)


def _records(arguments: list[str]) -> list[Record]:
    rows = csv.DictReader(io.StringIO(output_of(["report", *arguments]), newline=""))
    return [Record({column: _value_of(column, text) for column, text in row.items()}) for row in rows]


def _column(name: str, values: list[Any]) -> Array:
    is_number = _FIGURES.fullmatch(name) or _COUNTS.fullmatch(name)
    if is_number and (_FIGURES.fullmatch(name) or None in values):
        return np.array(values, dtype=np.float64)
    return np.array(values, dtype=np.int64 if is_number else object)


@dataclass(frozen=True)
class Run:
    """`pandas.DataFrame` takes `records`, and what `profile` gives."""

    #: One for each cell, with the columns of `report --csv`.
    records: list[Record]
    _arguments: list[str]

    def profile(self, **filters: Any) -> dict[str, Array]:
        """An array for each column of `report --profile`. `op=`, `type=`, `lowering=` and so on narrow the cells."""
        given = {flag.partition("=")[0] for flag in flags_of(filters)}
        kept = [argument for argument in self._arguments if argument.partition("=")[0] not in given]
        rows = _records([*kept, *flags_of(filters), "--profile", "-"])
        return {name: _column(name, [row[name] for row in rows]) for name in (rows[0] if rows else [])}


def load(
    run: int | str | os.PathLike[str] = "latest", db: str | os.PathLike[str] = "ulpscope.db", **filters: Any
) -> Run:
    """`run` is an id, a label, `latest`, or a report or baseline file."""
    flags = flags_of({"db": os.path.abspath(db)} | filters)
    name = str(run)
    records = _records([name, *flags, "--csv", "-"])
    # `latest` may be another run by the time that its profile is asked for.
    if os.path.isfile(name):
        name = os.path.abspath(name)
    elif records:
        name = str(records[0].run)
    return Run(records, [name, *flags])
