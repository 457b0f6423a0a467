"""These run where JAX or PyTorch is installed, but for the first, which has a model of JAX's x64 switch."""

import os
import runpy
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from conftest import ROOT

import ulpscope

# Through f32 this becomes 1.
NARROWED = {"op": "fptosi", "type": "f64", "to": "i32", "inputs": [1 - 2.0**-40]}


def test_a_function_that_x64_would_change_is_refused(monkeypatch):
    config = SimpleNamespace(jax_enable_x64=False)

    @contextmanager
    def enable_x64(is_on):
        config.jax_enable_x64 = is_on
        yield
        config.jax_enable_x64 = False

    def truncate(x):
        return (x if config.jax_enable_x64 else x.astype(np.float32)).astype(np.int32)

    monkeypatch.setitem(sys.modules, "jax", SimpleNamespace(config=config, enable_x64=enable_x64, Array=()))
    with pytest.raises(ulpscope.UlpscopeError, match="jax_enable_x64"):
        ulpscope.measure(truncate, **NARROWED)
    assert ulpscope.measure(lambda x: np.negative(x, out=x), op="negf", type="f64", samples=64).wrong == 0


def test_jax_gets_whole_operands_or_is_refused():
    jax = pytest.importorskip("jax")

    def truncate(x):
        return jax.numpy.asarray(x).astype("int32")

    for function in (truncate, jax.jit(truncate), lambda x: np.asarray(truncate(x))):
        with pytest.raises(ulpscope.UlpscopeError, match="jax_enable_x64"):
            ulpscope.measure(function, **NARROWED)
        with jax.enable_x64(True):
            assert ulpscope.measure(function, **NARROWED).wrong == 0
    with pytest.raises(ulpscope.UlpscopeError, match="jax_enable_x64"):
        ulpscope.measure(jax.jit(lambda x: x.astype("float32")), op="sitofp", type="i64", to="f32", inputs=[2**40])


def test_pytorch_gets_and_gives_tensors():
    torch = pytest.importorskip("torch")
    for name in ("f16", "bf16", "f32", "f64"):
        assert ulpscope.measure(torch.tanh, op="tanh", type=name, samples=4096).max_ulp < 2
    assert ulpscope.measure(torch.nn.Tanh(), op="tanh", samples=64).max_ulp < 2
    assert ulpscope.measure(torch.isnan, op="isnan", samples=64).wrong == 0
    for name in ("i8", "i16", "i32", "i64"):
        assert ulpscope.measure(torch.Tensor.double, op="uitofp", type=name, to="f64", samples=64).wrong == 0
    assert ulpscope.measure(torch.Tensor.byte, op="fptoui", to="i8", inputs=[200.5]).wrong == 0
    for dtype in (torch.float32, torch.bfloat16, torch.float8_e4m3fn):
        inputs = torch.tensor([-1.5], requires_grad=True).to(dtype)
        assert ulpscope.measure(torch.exp, op="exp", type="f32", inputs=inputs).worst.operands == ["-0x1.8p+0"]


def test_a_lambda_that_needs_tensors_gets_them():
    torch = pytest.importorskip("torch")
    inputs = torch.linspace(-4, 4, 50)
    for function in (lambda x: x * torch.sigmoid(x), lambda x: x * x.sigmoid()):
        assert ulpscope.measure(function, op="silu", inputs=inputs).max_ulp < 4
    assert ulpscope.measure(torch.div, op="divf", rounding="upward").wrong == 0


def test_jax_is_refused_a_rounding_mode():
    jax = pytest.importorskip("jax")
    for function in (jax.numpy.sqrt, lambda x: np.asarray(jax.jit(jax.numpy.sqrt)(x))):
        with pytest.raises(ulpscope.UlpscopeError, match="threads"):
            ulpscope.measure(function, op="sqrt", rounding="upward", samples=64)
    assert ulpscope.measure(np.sqrt, op="sqrt", rounding="upward", samples=64).wrong == 0


def test_the_printed_command_of_a_lambda_gives_it_tensors_too():
    pytest.importorskip("torch")
    cell = ulpscope.measure(lambda x: x.sigmoid(), op="sigmoid", inputs=[0.0], db="kept.db")
    command = [os.environ["ULPSCOPE"], "eval", "sigmoid", "0", "--command", cell.options.command]
    assert "0 ULP" in subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_the_audit_finds_the_known_faults_of_both_frameworks():
    pytest.importorskip("torch")
    pytest.importorskip("jax")
    audit = runpy.run_path(str(ROOT / "examples/audit.py"))
    assert "outside:torch" in Path("audit.html").read_text()
    cells = {(cell.device, cell.op, cell.type): cell for cell in audit["results"] if "derivative" in cell}
    assert not any(cell.undecided for cell in audit["results"])
    for name, factor in (("torch", 2.8), ("jax", 4.1)):
        assert cells[f"outside:{name}", "gelu_tanh", "f32"].special.spurious_nan > 1000
        assert cells[f"outside:{name}", "sinc", "f32"].normal.max_ulp > 2**23
        worst = ulpscope.measure(audit[f"of_{name}"]["sinc.d0"], op="sinc", derivative=0, inputs=[1e-4]).worst
        assert float.fromhex(worst.got) / float.fromhex(worst.want) == pytest.approx(factor, abs=0.05)
