"""Finds and runs the program."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

_PROGRESS_LINE = re.compile(r" *\d+%  about ")


class UlpscopeError(Exception):
    """The program is missing, has refused a request, or could not measure a cell."""


def _bundled_program() -> Path | None:
    """pip puts the wheel's program in the `bin` of a folder above the package, which may not be on the PATH."""
    package = Path(__file__).absolute().parent
    if not (package / "bundled").exists():
        return None
    prefixes = (folder for folder in package.parents if (folder / "libexec" / "ulpscope").is_dir())
    return next((prefix / "bin" / "ulpscope" for prefix in prefixes), None)


def find_program() -> str:
    name = os.environ.get("ULPSCOPE") or str(_bundled_program() or "ulpscope")
    path = shutil.which(name)
    if path is None:
        raise UlpscopeError(
            f"the program '{name}' was not found. Install ulpscope's wheel, which has it; or put the bin folder of "
            "its tarball or of a build on the PATH; or set ULPSCOPE to its path."
        )
    return path


def flags_of(keywords: Mapping[str, Any]) -> list[str]:
    """A list gives its flag once for each item, and True gives a switch. `range=(lo, hi)` is one range."""
    flags = []
    for keyword, given in keywords.items():
        flag = "--" + keyword.replace("_", "-")
        is_one_range = keyword == "range" and isinstance(given, tuple) and not isinstance(given[0], (tuple, str))
        for value in given if isinstance(given, (list, tuple)) and not is_one_range else [given]:
            if value is True:
                flags.append(flag)
            elif isinstance(value, tuple):
                flags.append(f"{flag}={':'.join(map(str, value))}")
            elif value is not None and value is not False:
                flags.append(f"{flag}={value}")
    return flags


def warn(message: str) -> None:
    """Not through `warnings`, whose filters would show it only once, or make it an error."""
    print(message, file=sys.stderr)


def check_status(status: int, errors: str) -> None:
    """Passes the program's warnings on. 1 is a failed gate or a finding, which the output describes."""
    if status not in (0, 1):
        raise UlpscopeError(errors.strip() or f"ulpscope ended with status {status}")
    for line in errors.splitlines():
        if not _PROGRESS_LINE.match(line):
            warn(line)


def output_of(arguments: list[str]) -> str:
    done = subprocess.run([find_program(), *arguments], capture_output=True, encoding="utf-8", check=False)
    check_status(done.returncode, done.stderr)
    return done.stdout
