"""The commands that take a function. Their keywords are the program's flags."""

import json
import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ._arrays import Array, Function, narrow_type_of, savable
from ._cards import card_named
from ._functions import Functions, keyed
from ._program import UlpscopeError, flags_of, warn
from ._record import Record
from ._serving import run_with


def _save_inputs(arrays: list[Array], folder: Path, stem: str = "inputs") -> list[Path]:
    paths = []
    for operand, array in enumerate(arrays):
        paths.append(folder / f"{stem}-{operand}.npy")
        np.save(paths[-1], array)
    return paths


def _config_of(keywords: dict[str, Any]) -> dict[str, str]:
    """The keys that `config=` sets, with the first text of each. The program reads it in earnest."""
    path = Path(keywords.get("config", ""))
    text = path.read_text("utf-8-sig", "replace") if path.is_file() else ""
    return dict(re.findall(r"""^\s*["']?([\w-]+)["']?\s*=\s*["']?([^"'\n]*)""", text, re.MULTILINE))


def _address_of(functions: Functions, keywords: dict[str, Any]) -> str | None:
    """Reports print a command for each worst input, which must find the function when this process is gone."""
    outputs = [keywords.get(flag) for flag in ("db", "html", "json", "markdown", "junit")]
    beside = next((output for output in outputs if output not in (None, "-")), None)
    if beside is None:
        return None
    if "shard" in keywords:
        return functions.address_in_shard()
    return functions.address(Path(beside).absolute().parent)


def _functions_for(given: Function | Mapping[str, Any], tensors: bool | None, keywords: dict[str, Any]) -> Functions:
    """For a mapping, it puts the cells among the keywords. It takes a card out of them."""
    card = card_named(keywords.get("device"))
    if card is not None:
        del keywords["device"]
    if not isinstance(given, Mapping):
        if not keywords.keys() & {"op", "spec", "kernel", "config"}:
            raise TypeError("say what the function computes, with op=, spec= or kernel=")
        return Functions(given, tensors, card)
    if stray := keywords.keys() & {"op", "spec", "kernel", "derivative", "cells"}:
        raise TypeError(f"the keys say what each function computes, so there is no {min(stray)}=")
    table = keyed(given, str(keywords.pop("name", "")))
    keywords["cells"] = [key.flags() for key in table]
    return Functions(table, tensors, card)


def _report(verb: str, given: Function | Mapping[str, Any], tensors: bool | None, keywords: dict[str, Any]) -> Record:
    keywords = {keyword: value for keyword, value in keywords.items() if value is not None}
    # A flag wins over a config, so no default of ours may stand for a key of the caller's.
    config = _config_of(keywords)
    for output in config.keys() & {"db", "json", "out"}:
        keywords.setdefault(output, "-" if config[output] == "-" else Path(keywords["config"]).parent / config[output])
    functions = _functions_for(given, tensors, keywords)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # Nothing is kept unless the caller says where.
        flags: dict[str, Any] = {"db": folder / "ulpscope.db", "json": "-"} | keywords
        if verb == "fuzz":
            flags.setdefault("out", folder / "findings")
        own_type = None
        if not isinstance(flags.get("inputs"), (str, os.PathLike, type(None))):
            arrays = savable(flags.pop("inputs"))
            flags["inputs_file"] = _save_inputs(arrays, folder)
            own_type = narrow_type_of(arrays[0])
        if not isinstance(flags.get("weights"), (str, os.PathLike, type(None))):
            weights = flags["weights"]
            are_named = isinstance(weights, (list, tuple)) and isinstance(weights[0], (str, os.PathLike))
            flags["weights"] = weights if are_named else _save_inputs(savable(weights), folder, "weights")
        stated = config | flags
        # One worker judges while the function computes for the other.
        if stated.get("inputs") == "exhaustive" and "jobs" not in stated:
            flags["jobs"] = 2
        if not stated.keys() & {"kernel", "type"} and ".mlir" not in str(stated.get("spec")):
            flags["type"] = own_type or "f32"
        output = run_with(functions, [verb, *flags_of(flags)], _address_of(functions, keywords))
    report: Record = json.loads(output if flags["json"] == "-" else Path(flags["json"]).read_text(), object_hook=Record)
    return report


def measure(function: Function, *, tensors: bool | None = None, **keywords: Any) -> Record:
    """Measures one cell, as in `measure(np.tanh, op="tanh", type="f32")`, and gives its result in the JSON report.

    `inputs` may also be an array, or a tuple with one for each operand. With `tensors=True` the function gets PyTorch's
    tensors, as it does anyway if it is PyTorch's own or refuses arrays. With `device="cuda:N"` it gets its operands on
    that card. A complex result has one under each of `re`, `im` and `norm`, unless `part` chooses one.
    """
    results: list[Record] = _report("run", function, tensors, keywords).results
    parts = [result.get("result") for result in results]
    is_complex = len(results) > 1 and len(set(parts)) == len(parts) and set(parts) <= {"re", "im", "norm"}
    if len(results) != 1 and not is_complex:
        raise UlpscopeError(f"these keywords select {len(results)} cells: give one op, one type and one `to`")
    if results[0].status != "measured":
        raise UlpscopeError(f"{results[0].status}: {results[0].reason}")
    return Record(zip(map(str, parts), results, strict=True)) if is_complex else results[0]


def measure_all(functions: Mapping[str, Any], *, tensors: bool | None = None, **keywords: Any) -> list[Record]:
    """Measures many functions as one run, as in `measure_all({"exp": np.exp, "sinc": np.sinc}, type=["f16", "f32"])`.

    A key is an op, a named function or a spec; with `.d0` at its end, it is that one's derivative by operand 0. To set
    libraries side by side, give such a mapping under the name of each. Gives a result for each cell.
    """
    if not isinstance(functions, Mapping):
        raise TypeError("measure_all takes a mapping, as in {'tanh': np.tanh}; measure takes one function")
    results: list[Record] = _report("run", functions, tensors, keywords).results
    return results


def _label_of(cell: Record) -> str:
    derivative = f".d{cell.derivative}" if "derivative" in cell else ""
    rounding = f".{cell.rounding}" if cell.get("rounding") else ""
    part = f".{cell.result}" if cell.get("result") else ""
    name = cell.device.partition(":")[2]
    return f"{name} {cell.op}{part}{derivative}{rounding} {cell.type}".lstrip()


def assert_accurate(function: Function | Mapping[str, Any], *, tensors: bool | None = None, **keywords: Any) -> None:
    """Raises AssertionError, with the worst input, unless the function passes a gate.

    Give `max_ulp`, for rows `max_scaled`, or `atol` and `rtol`, or any other of the gate's terms.
    It also takes what `measure_all` does.
    """
    __tracebackhide__ = True
    gate = _report("gate", function, tensors, keywords).gate
    lines = list(gate.faults)
    for cell in gate.cells:
        if cell.note:
            warn(f"ulpscope: {cell.state.replace('_', ' ')} {_label_of(cell)}: {cell.note}")
        for failure in cell.failures if cell.state == "failed" else []:
            lines.append(f"{_label_of(cell)}: {failure.what}")
            if "description" in failure:
                lines.append("  " + failure.description)
    if not gate.passed:
        raise AssertionError("\n".join(lines))


def fuzz(function: Function | Mapping[str, Any], *, tensors: bool | None = None, **keywords: Any) -> list[Record]:
    """Hunts gross faults at odd inputs, in batches of several lengths unless `batch` is given. Gives the findings."""
    findings: list[Record] = _report("fuzz", function, tensors, keywords).findings
    return findings
