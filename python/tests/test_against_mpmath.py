"""Holds each named function, and each derivative, to mpmath's value of its plain definition."""

import functools
import itertools
import math
import os
import subprocess

import mpmath as m
import numpy as np
import pytest
import test_rows

import ulpscope

# The slow test takes more.
MOST_INPUTS = int(os.environ.get("ULPSCOPE_MPMATH_INPUTS", "60"))
HALF = m.mpf(1) / 2


def sigmoid(x):
    return 1 / (1 + m.exp(-x))


def softplus(x):
    return m.log1p(m.exp(x))


def erfc(x):
    # mpmath's own overflows a float on the way.
    return m.erfc(x) if abs(x) < 1e9 else (2 if x < 0 else m.exp(-x * x) * m.hyperu(HALF, HALF, x * x) / m.sqrt(m.pi))


def erfcinv(x):
    if x > 1:
        return -erfcinv(2 - x)
    if x > 0.01:
        return m.erfinv(1 - x)
    # At the precision of a tiny operand the search takes seconds. Only a numerical derivative needs more bits.
    with m.workprec(200 if x < 2**-60 else m.mp.prec):
        return m.findroot(lambda t: m.log(m.erfc(t) / x), m.sqrt(-m.log(x)))


def digamma(x):
    return m.digamma(x) if x > 0 else m.digamma(1 - x) - m.pi * m.cospi(x) / m.sinpi(x)


DEFINITIONS = {
    "sigmoid": sigmoid,
    "log_sigmoid": lambda x: -softplus(-x),
    "logit": lambda x: m.log(x / (1 - x)),
    "softplus": softplus,
    "silu": lambda x: x * sigmoid(x),
    "gelu": lambda x: x * erfc(-x / m.sqrt(2)) / 2,
    "gelu_tanh": lambda x: x * sigmoid(2 * m.sqrt(2 / m.pi) * (x + m.mpf("0.044715") * x**3)),
    "mish": lambda x: x * m.tanh(softplus(x)),
    "elu": lambda x: x if x > 0 else m.expm1(x),
    "softsign": lambda x: x / (1 + abs(x)),
    "hardswish": lambda x: x * min(max(x + 3, 0), 6) / 6,
    "reciprocal": lambda x: 1 / x,
    "square": lambda x: x * x,
    "sign": m.sign,
    "hypot": m.hypot,
    "exp10": lambda x: m.exp(x * m.log(10)) if x != int(x) or abs(x) > 400 else m.mpf(10) ** int(x),
    "sinpi": m.sinpi,
    "cospi": m.cospi,
    "sinc": m.sincpi,
    "logaddexp": lambda x, y: max(x, y) + softplus(-abs(x - y)),
    "logaddexp2": lambda x, y: max(x, y) + (softplus(-abs(x - y) * m.ln2) / m.ln2 if x != y else 1),
    "xlogy": lambda x, y: x * m.log(y),
    "deg2rad": m.radians,
    "rad2deg": m.degrees,
    "erfinv": lambda x: m.erfinv(x) if abs(x) < 0.9 else m.sign(x) * erfcinv(1 - abs(x)),
    "erfcinv": erfcinv,
    "erfcx": lambda x: m.exp(x * x) * erfc(x),
    "ndtr": lambda x: erfc(-x / m.sqrt(2)) / 2,
    "ndtri": lambda x: -m.sqrt(2) * erfcinv(2 * x),
    "lgamma": lambda x: m.loggamma(x).real,
    "tgamma": m.gamma,
    "digamma": digamma,
    "i0e": lambda x: m.exp(-abs(x)) * m.besseli(0, abs(x)),
    "i1e": lambda x: m.sign(x) * m.exp(-abs(x)) * m.besseli(1, abs(x)),
}
SAME_NAME = "acos acosh asin asinh atan atanh cos cosh erf erfc exp expm1 log log10 log1p sin sinh sqrt tan tanh"
OPS = {name: getattr(m, name) for name in SAME_NAME.split()} | {
    "atan2": lambda x, y: m.atan2(x, y),
    "cbrt": lambda x: m.sign(x) * m.cbrt(abs(x)),
    "exp2": lambda x: 2**x,
    "log2": lambda x: m.log(x, 2),
    "rsqrt": lambda x: 1 / m.sqrt(x),
    "powf": lambda x, y: x**y,
    "divf": lambda x, y: x / y,
    "fma": lambda x, y, z: x * y + z,
}
# The ends are left to the table of limits.
DOMAINS = {"logit": (0, 1), "ndtri": (0, 1), "erfinv": (-1, 1), "erfcinv": (0, 2), "acosh": (1, math.inf)}
DOMAINS |= dict.fromkeys(["acos", "asin", "atanh"], (-1, 1)) | {"log1p": (-1, math.inf)}
DOMAINS |= dict.fromkeys(["log", "log2", "log10", "sqrt", "rsqrt", "powf"], (0, math.inf))


def is_ordinary(name, operands):
    low, high = DOMAINS.get(name, (-math.inf, math.inf))
    x = operands[0]
    if not all(math.isfinite(value) and value != 0 for value in operands) or not low < x < high:
        return False
    is_pole = "gamma" in name and x < 0 and x == int(x)
    return not is_pole and (name != "xlogy" or operands[1] > 0)


@functools.cache
def all_inputs(name, type_name):
    """The program's own edge cases, and then about as many of its samples."""
    samples = "16000" if type_name == "f64" else "3000"
    command = [os.environ["ULPSCOPE"], "inputs", "--op", name, "--type", type_name, "--samples", samples, "-o", "x.npy"]
    subprocess.run(command, check=True, capture_output=True)
    saved = np.load("x.npy")
    rows = saved.tolist() if saved.dtype.names else saved.reshape(len(saved), -1).tolist()
    return [tuple(rows[place]) for place in np.random.default_rng(1).permutation(len(rows))]


def inputs_of(name, type_name, keep):
    return sorted(set(itertools.islice(filter(keep, all_inputs(name, type_name)), 2 * MOST_INPUTS)))


def rounded(exact, info):
    """The nearest float, and its error in ULP."""
    if exact == 0 or m.mag(exact) < info.minexp - 200:
        return math.copysign(0, m.sign(exact)), 0
    if m.mag(exact) > info.maxexp + 2:
        return math.copysign(math.inf, m.sign(exact)), 0
    unit = max(m.frexp(exact)[1] - 1, info.minexp) - info.nmant
    units = m.ldexp(exact, -unit)
    nearest = m.ldexp(m.nint(units), unit)
    if abs(nearest) > float(info.max):
        return math.copysign(math.inf, m.sign(exact)), 0
    return math.copysign(float(nearest), m.sign(exact)), float(abs(units - m.nint(units)))


def check(name, type_name, inputs, exact_at, **keywords):
    dtype = np.dtype(f"float{type_name[1:]}")
    answers = {operands: rounded(exact_at(operands), np.finfo(dtype)) for operands in inputs}

    def look_up(*columns):
        return np.array([answers[row][0] for row in zip(*(column.tolist() for column in columns), strict=True)], dtype)

    columns = tuple(np.array(column, dtype) for column in zip(*inputs, strict=True))
    cell = ulpscope.measure(look_up, op=name, type=type_name, inputs=columns, **keywords)
    assert (cell.wrong, sum(cell.special.values()), cell.skipped) == (0, 0, 0), cell
    assert cell.max_ulp == pytest.approx(max(error for _, error in answers.values()), abs=1e-5)


def test_every_named_function_has_a_definition_here():
    listed = subprocess.run([os.environ["ULPSCOPE"], "list", "functions"], capture_output=True, text=True, check=True)
    names = [line.partition("(")[0] for line in listed.stdout.splitlines()[1:]]
    assert [name for name in names if not name.startswith("complex.")] == [*DEFINITIONS, *test_rows.NAMES]


@pytest.mark.parametrize("type_name", ["f16", "f32", "f64"] if MOST_INPUTS > 1000 else ["f32", "f64"])
@pytest.mark.parametrize("name", DEFINITIONS)
def test_a_named_function(name, type_name):
    def exact_at(operands):
        # x / 2 + x² / 4 must not round to a tie, and exp(x²) needs every bit of x².
        with m.workprec(200 + 2 * max(abs(math.frexp(value)[1]) for value in operands)):
            value = m.mpf(DEFINITIONS[name](*map(m.mpf, operands)))
            # -1e-400 has a sign, and a zero's own is for the table of limits.
            return value if value != 0 or name != "sinpi" else m.ldexp(operands[0], -5000)

    with m.workprec(2400):
        check(name, type_name, inputs_of(name, type_name, lambda row: is_ordinary(name, row)), exact_at)


@pytest.mark.parametrize("name", DEFINITIONS | OPS)
def test_a_derivative(name):
    function = (DEFINITIONS | OPS)[name]

    def is_smooth(row):
        is_kink = name == "hardswish" and abs(row[0]) == 3
        return is_ordinary(name, row) and all(2**-12 < abs(value) < 40 for value in row) and not is_kink

    inputs = inputs_of(name, "f32", is_smooth)[::3]
    for operand in range(len(inputs[0])):
        orders = [int(place == operand) for place in range(len(inputs[0]))]

        def exact_at(operands, orders=orders):
            with m.workprec(200):
                slope = m.diff(function, list(map(m.mpf, operands)), orders)
            # A difference cannot show that a slope is exactly a float, or exactly a tie.
            with m.workprec(150):
                return +slope

        with m.workprec(400):
            check(name, "f32", inputs, exact_at, derivative=operand)


INF, NAN = math.inf, math.nan
# At -inf, -0, 0 and inf. The signs of zeros count only where IEEE 754 or C's Annex F gives them.
LIMITS = {
    "sigmoid": [0, 0.5, 0.5, 1],
    "log_sigmoid": [-INF, -math.log(2), -math.log(2), 0],
    "logit": [NAN, -INF, -INF, NAN],
    "softplus": [0, math.log(2), math.log(2), INF],
    **{name: [0, 0, 0, INF] for name in ["silu", "gelu", "gelu_tanh", "mish", "hardswish"]},
    "elu": [-1, 0, 0, INF],
    **{name: [-1, 0, 0, 1] for name in ["softsign", "sign"]},
    "reciprocal": [-0.0, -INF, INF, 0],
    "square": [INF, 0, 0, INF],
    "exp10": [0, 1, 1, INF],
    "sinpi": [NAN, -0.0, 0, NAN],
    "cospi": [NAN, 1, 1, NAN],
    **{name: [0, 1, 1, 0] for name in ["sinc", "i0e"]},
    **{name: [-INF, 0, 0, INF] for name in ["deg2rad", "rad2deg"]},
    "erfinv": [NAN, 0, 0, NAN],
    "erfcinv": [NAN, INF, INF, NAN],
    "erfcx": [INF, 1, 1, 0],
    "ndtr": [0, 0.5, 0.5, 1],
    "ndtri": [NAN, -INF, -INF, NAN],
    "lgamma": [INF, INF, INF, INF],
    "tgamma": [NAN, -INF, INF, INF],
    "digamma": [NAN, INF, -INF, INF],
    "i1e": [0, 0, 0, 0],
}
POINTS = {
    "logit": {(1,): INF, (1.5,): NAN},
    "erfinv": {(-1,): -INF, (1,): INF, (1.5,): NAN},
    "erfcinv": {(2,): -INF, (-0.5,): NAN},
    "ndtri": {(1,): INF, (1.5,): NAN},
    "lgamma": {(-3,): INF},
    "tgamma": {(-3,): NAN, (6,): 120},
    "digamma": {(-3,): NAN},
    "hypot": {(NAN, -INF): INF, (NAN, 0): NAN, (-0.0, -0.0): 0},
    "xlogy": {(0, 0): 0, (0, -1): 0, (0, INF): 0, (0, NAN): NAN, (1, 0): -INF, (1, -1): NAN},
    **{
        name: {(INF, INF): INF, (-INF, -INF): -INF, (-INF, 3): 3, (INF, -INF): INF, (NAN, INF): NAN}
        for name in ["logaddexp", "logaddexp2"]
    },
}


@pytest.mark.parametrize("name", DEFINITIONS)
def test_the_limits_of_a_named_function(name):
    points = list(POINTS.get(name, {}).items())
    if name in LIMITS:
        points += zip([(-INF,), (-0.0,), (0,), (INF,), (NAN,)], [*LIMITS[name], NAN], strict=True)
    columns = tuple(np.float32(column) for column in zip(*(operands for operands, _ in points), strict=True))
    values = {np.float32(operands).tobytes(): value for operands, value in points}

    def look_up(*given):
        return np.float32([values[np.float32(row).tobytes()] for row in zip(*given, strict=True)])

    cell = ulpscope.measure(look_up, op=name, inputs=columns)
    assert (cell.wrong, sum(cell.special.values()), cell.skipped) == (0, 0, 0), cell
