"""Runs a function in one of C's rounding modes."""

import ctypes
import platform
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from ._program import UlpscopeError

# The values of fenv.h.
_MODES = {
    "x86_64": {"downward": 0x400, "upward": 0x800, "toward_zero": 0xC00},
    "aarch64": {"downward": 0x800000, "upward": 0x400000, "toward_zero": 0xC00000},
}


def is_directed(mode: str) -> bool:
    return mode in _MODES["x86_64"]


def require_no_jax(again: Callable[[], object]) -> None:
    """`again` calls the function once more. It may use JAX inside and give a NumPy array, so JAX is asked to object."""
    jax = sys.modules.get("jax")
    if jax is None:
        return
    try:
        with jax.transfer_guard("disallow_explicit"):
            again()
    except Exception as error:
        raise UlpscopeError("JAX computes on threads of its own, which rounding= cannot reach") from error


@contextmanager
def rounding_in(mode: str) -> Iterator[None]:
    """A mode belongs to a thread, so PyTorch is held to this one."""
    with ExitStack() as undo:
        if is_directed(mode):
            if platform.machine() not in _MODES:
                raise UlpscopeError(f"ulpscope cannot set a rounding mode on {platform.machine()}")
            if torch := sys.modules.get("torch"):
                undo.callback(torch.set_num_threads, torch.get_num_threads())
                torch.set_num_threads(1)
            libm = ctypes.CDLL("libm.so.6")
            undo.callback(libm.fesetround, libm.fegetround())
            libm.fesetround(_MODES[platform.machine()][mode])
        yield
