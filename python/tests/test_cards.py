"""`device=`, with a stand-in for CuPy; and PyTorch and JAX with CPU devices in the place of cards."""

import contextlib
import os
import subprocess
import sys
import types

import numpy as np
import pytest
from conftest import ROOT

import ulpscope

EDGES = {"op": "sqrt", "inputs": "edge"}


class OnCard:
    def __init__(self, values, card):
        self.values, self.card = np.array(values), card

    def __array__(self, *_, **__):
        raise TypeError("Implicit conversion to a NumPy array is not allowed")

    def __dlpack_device__(self):
        return 2, self.card

    def get(self):
        return self.values


def sqrt(x):
    return OnCard(np.sqrt(x.values), x.card)


@pytest.fixture
def cupy(monkeypatch):
    current = [0]

    @contextlib.contextmanager
    def device(card):
        current.append(card)
        yield
        current.pop()

    module = types.SimpleNamespace(
        ndarray=OnCard, asarray=lambda x: OnCard(x, current[-1]), cuda=types.SimpleNamespace(Device=device)
    )
    monkeypatch.setitem(sys.modules, "cupy", module)
    return module


def test_a_function_gets_its_operands_on_the_card_that_is_named(cupy):
    cards = set()

    def noting(x):
        cards.add(x.card)
        return sqrt(x)

    result = ulpscope.measure(noting, op="sqrt", type="f16", device="cuda:3")
    assert (result.inputs, result.wrong, cards) == (65536, 0, {3})


def test_each_card_has_cells_of_its_own(cupy):
    commands = {str(ulpscope.measure(sqrt, device=device, **EDGES).options) for device in ("cuda", "cuda:0", "cuda:1")}
    assert len(commands) == 2


def test_results_and_inputs_may_live_on_a_card_that_is_not_named(cupy):
    inputs = cupy.asarray(np.float32([4, 9, 2]))
    result = ulpscope.measure(lambda x: sqrt(cupy.asarray(x)), op="sqrt", inputs=inputs)
    assert (result.inputs, result.wrong) == (3, 0)


@pytest.mark.parametrize("function", [lambda x: np.sqrt(x.get()), lambda x: OnCard(np.sqrt(x.get()), 0)])
def test_a_result_from_elsewhere_is_refused(cupy, function):
    with pytest.raises(ulpscope.UlpscopeError, match="result is not on cuda:1"):
        ulpscope.measure(function, device="cuda:1", **EDGES)


def test_what_cannot_be_done_on_a_card_is_refused(cupy, monkeypatch):
    with pytest.raises(ulpscope.UlpscopeError, match="rounding mode"):
        ulpscope.measure(sqrt, device="cuda", rounding="upward", **EDGES)
    with pytest.raises(ValueError, match="not one card"):
        ulpscope.measure(sqrt, device="cuda:0,cuda:1", **EDGES)
    for name in ("torch", "jax", "cupy"):
        monkeypatch.delitem(sys.modules, name, raising=False)
    with pytest.raises(ulpscope.UlpscopeError, match="import torch or jax or cupy"):
        ulpscope.measure(np.sqrt, device="cuda", **EDGES)


FRAMEWORKS_ON_CPU = """
import jax, numpy as np, pytest, torch, ulpscope
from ulpscope import _cards

with pytest.raises(ulpscope.UlpscopeError, match="does not run on cuda:9: with torch.*with jax"):
    ulpscope.measure(lambda x: abs(x), op="absf", inputs="edge", device="cuda:9")

_cards._PLATFORM = "cpu"
def on_second_device(given, card):
    assert given.devices() == {jax.devices()[card]} if isinstance(given, jax.Array) else given.is_cpu
_cards._require_on_card = on_second_device
for function in (lambda x: torch.abs(x), lambda x: jax.numpy.abs(x) if isinstance(x, jax.Array) else 1 / 0):
    assert ulpscope.measure(function, op="absf", type="bf16", device="cuda:1").wrong == 0
with pytest.raises(ulpscope.UlpscopeError, match="x64"):
    ulpscope.measure(jax.numpy.abs, op="absf", type="f64", inputs="edge", device="cuda:1", tensors=False)
"""


def test_pytorch_and_jax_each_get_their_own_arrays():
    pytest.importorskip("torch")
    pytest.importorskip("jax")
    variables = {"JAX_NUM_CPU_DEVICES": "2", "JAX_PLATFORMS": "cpu", "PYTHONPATH": str(ROOT / "python")}
    subprocess.run([sys.executable, "-c", FRAMEWORKS_ON_CPU], env=os.environ | variables, check=True)
