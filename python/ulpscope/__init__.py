"""Measures a function from arrays to an array against MPFR, through the `ulpscope` program."""

from ._commands import assert_accurate, fuzz, measure, measure_all
from ._program import UlpscopeError
from ._record import Record
from ._runs import Run, load

__all__ = ["Record", "Run", "UlpscopeError", "assert_accurate", "fuzz", "load", "measure", "measure_all"]
