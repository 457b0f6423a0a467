"""Between ulpscope's types and arrays."""

import importlib
import re
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._program import UlpscopeError

Array = NDArray[Any]
Function = Callable[..., Any]
Shape = tuple[int, ...]

X64_IS_OFF = (
    'JAX narrows 64-bit operands to 32 bits while x64 is off: call jax.config.update("jax_enable_x64", True) first'
)

_OF_NUMPY = {"f16": "float16", "f32": "float32", "f64": "float64", "i1": "bool", "index": "int64"}
_OF_NUMPY |= {f"i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)}
_OF_NUMPY |= {f"ui{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)}
_OF_NUMPY |= {"complex<f32>": "complex64", "complex<f64>": "complex128"}


def dtype_of(label: str) -> np.dtype[Any]:
    name = re.sub(r"^(?:row|weights)<(.*)>$", r"\1", label)
    if name in _OF_NUMPY:
        return np.dtype(_OF_NUMPY[name])
    if name.startswith("complex"):
        raise UlpscopeError(f"NumPy has no {name}: a complex function is measured in f32 or f64")
    try:
        small_formats = importlib.import_module("ml_dtypes")
    except ImportError:
        raise UlpscopeError(f"NumPy has no {name}: install ml_dtypes") from None
    # f8E4M3FN is float8_e4m3fn.
    own_name = "bfloat16" if name == "bf16" else re.sub(r"^f(\d)", r"float\1_", name).lower()
    dtype: np.dtype[Any] = np.dtype(getattr(small_formats, own_name))
    return dtype


def is_of_torch(function: Function) -> bool:
    owners = [function, getattr(function, "__objclass__", None), *type(function).__mro__]
    return any(str(getattr(owner, "__module__", "")).partition(".")[0] == "torch" for owner in owners)


def _is_tensor(value: Any) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def _on_host(values: Any) -> Array:
    """CuPy's arrays leave the card only when they are told to."""
    is_of_cupy = "cupy" in sys.modules and isinstance(values, sys.modules["cupy"].ndarray)
    return np.asarray(values.get() if is_of_cupy else values)


def _bits_like(array: Array) -> Array:
    return array.view(f"i{array.itemsize}")


def to_tensor(array: Array) -> Any:
    torch = importlib.import_module("torch")
    if array.dtype.kind == "c":
        return torch.from_numpy(array)
    return torch.from_numpy(_bits_like(array)).view(getattr(torch, array.dtype.name))


def _plain(tensor: Any) -> Any:
    """PyTorch may only note that a tensor is conjugated or negated, and leave its bits as they were."""
    return tensor.detach().cpu().resolve_conj().resolve_neg().contiguous()


def _from_tensor(tensor: Any, dtype: np.dtype[Any]) -> Array:
    torch = sys.modules["torch"]
    names = [dtype.name]
    # Integers have no sign in MLIR.
    if dtype.kind in "iu":
        names = [f"int{8 * dtype.itemsize}", f"uint{8 * dtype.itemsize}"]
    if str(tensor.dtype).removeprefix("torch.") not in names:
        raise TypeError(f"the function gave {tensor.dtype}, and the op gives {dtype}")
    bits: Array = _plain(tensor).reshape(-1).view(torch.uint8).numpy()
    return bits.view(dtype).reshape(tensor.shape)


def _typed_bits(bits: Array, dtype_name: str) -> Array:
    """A .npy file keeps no type that NumPy lacks, so the program takes it from the name of a field of raw bytes."""
    return bits.view([(dtype_name, f"V{bits.itemsize}")])


def _savable(values: Any) -> Array:
    if _is_tensor(values):
        tensor = _plain(values)
        name = str(tensor.dtype).removeprefix("torch.")
        if not name.startswith(("bfloat16", "float8_")):
            return np.asarray(tensor)
        bits = tensor.view(getattr(sys.modules["torch"], f"int{8 * tensor.element_size()}"))
        return _typed_bits(bits.numpy(), name)
    array = _on_host(values)
    # NumPy makes floats of a list with both small integers and those of 2**63 and more.
    if isinstance(values, list) and array.dtype.kind == "f" and values and all(type(x) is int for x in values):
        return np.array(values, np.uint64) if min(values) >= 0 else array
    if array.dtype.type.__module__ != "ml_dtypes":
        return array
    return array.astype(np.int8) if "int" in array.dtype.name else _typed_bits(array, array.dtype.name)


def savable(inputs: Any) -> list[Array]:
    """Arrays whose .npy files keep the values and types of `inputs`. A tuple or a record has one for each operand."""
    if isinstance(inputs, np.ndarray) and inputs.dtype.names:
        inputs = tuple(inputs[name] for name in inputs.dtype.names)
    return [_savable(values) for values in (inputs if isinstance(inputs, tuple) else (inputs,))]


def narrow_type_of(array: Array) -> str | None:
    """The type of an array from `savable`, if it is a float of under 32 bits, which nobody has by default."""
    name = array.dtype.names[0] if array.dtype.names else array.dtype.name
    small = re.fullmatch(r"float(\d)_(\w+)", name)
    return f"f{small[1]}{small[2].upper()}" if small else {"float16": "f16", "bfloat16": "bf16"}.get(name)


def _require_whole_operands(given: Any, again: Callable[[], Any]) -> None:
    """With x64 off, JAX narrows 64-bit operands and says nothing. `again` calls the function once more."""
    jax = sys.modules.get("jax")
    if jax is None or jax.config.jax_enable_x64:
        return
    # A function may use JAX and give a NumPy array. Then it shows in that x64 changes its results.
    if not isinstance(given, jax.Array):
        plain = _on_host(given).tobytes()
        switches = jax if hasattr(jax, "enable_x64") else importlib.import_module("jax.experimental")
        with switches.enable_x64(True):
            if _on_host(again()).tobytes() == plain:
                return
    raise UlpscopeError(X64_IS_OFF)


def _on_arrays(function: Function, operands: list[Array]) -> Any:
    may_narrow = any(operand.real.itemsize == 8 for operand in operands)
    # The function may write over what it is given.
    given = function(*([operand.copy() for operand in operands] if may_narrow else operands))
    if may_narrow and not _is_tensor(given):
        _require_whole_operands(given, lambda: function(*operands))
    return given


def _on_either(function: Function, operands: list[Array]) -> Any:
    """Nothing shows that a lambda needs tensors until it refuses arrays."""
    try:
        return _on_arrays(function, [operand.copy() for operand in operands])
    except (TypeError, AttributeError, ValueError) as refusal:
        try:
            return function(*map(to_tensor, operands))
        except Exception as with_tensors:
            raise refusal from with_tensors


def call_on_host(function: Function, tensors: bool | None, operands: list[Array]) -> Any:
    if tensors:
        return function(*map(to_tensor, operands))
    if tensors is None and "torch" in sys.modules:
        return _on_either(function, operands)
    return _on_arrays(function, operands)


def call(caller: Callable[[list[Array]], Any], operands: list[Array], dtype: np.dtype[Any], shape: Shape) -> Array:
    """Its result is never cast: a wider one would hide what rounding it does to the caller."""
    with np.errstate(all="ignore"):
        given = caller(operands)
    results = _from_tensor(given, dtype) if _is_tensor(given) else _on_host(given)
    # Integers have no sign in MLIR.
    if {results.dtype.kind, dtype.kind} == {"i", "u"} and results.itemsize == dtype.itemsize:
        results = results.view(dtype)
    if results.dtype != dtype:
        raise TypeError(f"the function gave {results.dtype}, and the op gives {dtype}")
    # A reduction may keep its axis.
    reduces = len(shape) < max(operand.ndim for operand in operands)
    if results.shape != shape and not (reduces and results.shape == (*shape, 1)):
        advice = ", where each row lies along the last axis" if reduces or len(shape) > 1 else ""
        raise ValueError(f"the function gave the shape {results.shape} for {operands[0].shape}{advice}")
    return np.ascontiguousarray(results)
