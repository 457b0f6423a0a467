"""Calls a function on arrays that live on a GPU."""

import re
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from ._arrays import X64_IS_OFF, Array, Function, to_tensor
from ._program import UlpscopeError

_PLATFORM = "cuda"
#: DLPack's kinds of memory on a card: CUDA's, ROCm's, which PyTorch also calls cuda, and CUDA's managed memory.
_ON_CARD = {2, 10, 13}


def card_named(device: object) -> int | None:
    """None for a device that is the program's to read."""
    if "cuda" not in str(device) or str(device).startswith("outside"):
        return None
    parts = re.fullmatch(r"cuda(?::([0-9]+))?", str(device))
    if parts is None:
        raise ValueError(f"device={device!r} is not one card: give 'cuda' or 'cuda:N'")
    return int(parts[1] or 0)


def _with_torch(torch: Any, card: int, function: Function, operands: list[Array]) -> Any:
    tensors = [to_tensor(operand).to(f"{_PLATFORM}:{card}", copy=True) for operand in operands]
    with torch.cuda.device_of(tensors[0]):
        return function(*tensors)


def _with_jax(jax: Any, card: int, function: Function, operands: list[Array]) -> Any:
    device = jax.devices(_PLATFORM)[card]
    arrays = [jax.device_put(operand, device) for operand in operands]
    if [array.dtype for array in arrays] != [operand.dtype for operand in operands]:
        raise UlpscopeError(X64_IS_OFF)
    with jax.default_device(device):
        return function(*arrays)


def _with_cupy(cupy: Any, card: int, function: Function, operands: list[Array]) -> Any:
    with cupy.cuda.Device(card):
        return function(*map(cupy.asarray, operands))


class _Framework(NamedTuple):
    module: str
    call: Callable[[Any, int, Function, list[Array]], Any]


_FRAMEWORKS = [_Framework("torch", _with_torch), _Framework("jax", _with_jax), _Framework("cupy", _with_cupy)]
FRAMEWORK_NAMES = [each.module for each in _FRAMEWORKS]


def _require_on_card(given: Any, card: int) -> None:
    """NumPy copies a JAX array to the host and says nothing, so the result must show where it was computed."""
    kind, index = given.__dlpack_device__() if hasattr(given, "__dlpack_device__") else (None, None)
    if kind not in _ON_CARD or index != card:
        raise UlpscopeError(f"the function's result is not on cuda:{card}, so that card may not have computed it")


class OnCard:
    """The function, on the arrays of the first imported framework that it takes."""

    def __init__(self, function: Function, card: int, tensors: bool | None):
        self.function = function
        self.card = card
        allowed = [each for each in _FRAMEWORKS if tensors is None or tensors == (each.module == "torch")]
        self.frameworks = [each for each in allowed if each.module in sys.modules]
        if not self.frameworks:
            names = " or ".join(each.module for each in allowed)
            raise UlpscopeError(f"to put operands on cuda:{card}, import {names} first")

    def __call__(self, operands: list[Array]) -> Any:
        refusals: list[Exception] = []
        for framework in self.frameworks:
            try:
                given = framework.call(sys.modules[framework.module], self.card, self.function, operands)
                _require_on_card(given, self.card)
            except Exception as refusal:
                refusals.append(refusal)
                continue
            self.frameworks = [framework]
            return given
        if len(refusals) == 1:
            raise refusals[0]
        reasons = [f"with {each.module}, {error!r}" for each, error in zip(self.frameworks, refusals, strict=True)]
        raise UlpscopeError(f"the function does not run on cuda:{self.card}: {'; '.join(reasons)}")
