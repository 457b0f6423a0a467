"""Complex functions: the reference against mpmath's values, and NumPy's functions as outside code."""

import math
import os
import subprocess

import mpmath as m
import numpy as np
import pytest
from test_against_mpmath import MOST_INPUTS, rounded

import ulpscope

DEFINITIONS = {
    name: getattr(m, name)
    for name in [
        "cos",
        "exp",
        "expm1",
        "log",
        "log1p",
        "sign",
        "sin",
        "sqrt",
        "tan",
        "tanh",
        "acos",
        "acosh",
        "asin",
        "asinh",
        "atan",
        "atanh",
        "cosh",
        "sinh",
        "conj",
    ]
} | {
    "abs": abs,
    "angle": m.arg,
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "mul": lambda a, b: a * b,
    "div": lambda a, b: a / b,
    "neg": lambda a: -a,
    "rsqrt": lambda a: 1 / m.sqrt(a),
    "pow": lambda a, b: m.exp(b * m.log(a)),
    "powi": lambda a, n: m.exp(n * m.log(a)),
    "atan2": lambda a, b: -1j * m.log((b + 1j * a) / m.sqrt(a * a + b * b)),
}


def inputs_of(name, type_name):
    """Some of the program's own, with no part that is zero or not finite."""
    flags = ["--op", f"complex.{name}", "--type", type_name, "--samples", "20000", "-o", "z.npy"]
    subprocess.run([os.environ["ULPSCOPE"], "inputs", *flags], check=True, capture_output=True)
    saved = np.load("z.npy")
    rows = saved.tolist() if saved.dtype.names else saved.reshape(len(saved), -1).tolist()

    def is_ordinary(value):
        return (
            value != 0 if isinstance(value, int) else all(0 < abs(part) < math.inf for part in (value.real, value.imag))
        )

    ordinary = [tuple(rows[place]) for place in np.random.default_rng(1).permutation(len(rows))]
    return list({row for row in ordinary[: 2 * MOST_INPUTS] if all(map(is_ordinary, row))})


@pytest.mark.parametrize("type_name", ["f32", "f64"])
@pytest.mark.parametrize("name", DEFINITIONS)
def test_each_part_is_that_of_mpmath(name, type_name):
    info = np.finfo(f"float{type_name[1:]}")
    dtype = np.dtype(info.dtype if name in ("abs", "angle") else f"complex{2 * info.bits}")
    answers = {}
    with m.workprec(10 * info.maxexp):
        for row in inputs_of(name, type_name):
            if name == "atan2" and row[0] in (1j * row[1], -1j * row[1]):
                continue  # A pole, where the definition divides by zero.
            exact = m.mpc(DEFINITIONS[name](*map(m.mpmathify, row)))
            # Below this, a part may be only what mpmath's roundings have left of a zero.
            is_sure = min(abs(exact.real), abs(exact.imag)) > m.ldexp(abs(exact), -7 * info.maxexp) or dtype.kind == "f"
            if is_sure:
                answers[row] = [rounded(part, info) for part in (exact.real, exact.imag)]

    def look_up(*columns):
        parts = [answers[row] for row in zip(*(column.tolist() for column in columns), strict=True)]
        return np.array([re[0] if dtype.kind == "f" else complex(re[0], im[0]) for re, im in parts], dtype)

    assert len(answers) > MOST_INPUTS / 3
    columns = tuple(np.array(column) for column in zip(*answers, strict=True))
    cell = ulpscope.measure(look_up, op=f"complex.{name}", type=type_name, inputs=columns)
    for place, entry in enumerate([cell] if dtype.kind == "f" else [cell.re, cell.im]):
        assert (entry.wrong, sum(entry.special.values()), entry.undecided) == (0, 0, 0), entry
        assert entry.max_ulp == pytest.approx(max(parts[place][1] for parts in answers.values()), abs=1e-5)


@pytest.mark.parametrize(("type_name", "dtype"), [("f32", np.complex64), ("complex<f64>", np.complex128)])
def test_a_function_gets_complex_arrays(type_name, dtype):
    seen = set()

    def root(z):
        seen.add(z.dtype)
        return np.sqrt(z)

    cell = ulpscope.measure(root, op="complex.sqrt", type=type_name, samples=2000)
    assert seen == {np.dtype(dtype)}
    assert max(cell.re.max_ulp, cell.im.max_ulp, cell.norm.max_ulp) < 3
    assert ulpscope.measure(np.sqrt, op="complex.sqrt", type=type_name, part="im", samples=2000).result == "im"


def test_a_gate_names_the_part_that_is_lost():
    inputs = np.array([1e-10 + 1e-10j], np.complex64)
    with pytest.raises(AssertionError, match=r"complex\.log1p\.re f32") as failure:
        ulpscope.assert_accurate({"complex.log1p": lambda z: np.log(1 + z)}, inputs=inputs, max_ulp=4)
    assert "log1p.im" not in str(failure.value)


def test_a_wider_or_a_real_result_is_refused():
    for function in (lambda z: np.sqrt(z.astype(np.complex128)), np.abs):
        with pytest.raises(TypeError, match="the op gives complex64"):
            ulpscope.measure(function, op="complex.sqrt", samples=10)
