"""Functions of rows: their figures against mpmath, and NumPy's, PyTorch's and JAX's under a modest limit."""

import mpmath
import numpy as np
import pytest

import ulpscope

LENGTHS = [1, 3, 8, 33, 257]


def _variance(x):
    mean = sum(x) / len(x)
    return sum((value - mean) ** 2 for value in x) / len(x)


def _logsumexp(x):
    return mpmath.log(sum(map(mpmath.exp, x)))


DEFINITIONS = {
    "sum": lambda x: [sum(x)],
    "mean": lambda x: [sum(x) / len(x)],
    "variance": lambda x: [_variance(x)],
    "max": lambda x: [max(x)],
    "logsumexp": lambda x: [_logsumexp(x)],
    "softmax": lambda x: [mpmath.exp(value - _logsumexp(x)) for value in x],
    "log_softmax": lambda x: [value - _logsumexp(x) for value in x],
    "rms_norm": lambda x: [value / mpmath.sqrt(sum(v * v for v in x) / len(x)) for value in x],
    "layer_norm": lambda x: [(value - sum(x) / len(x)) / mpmath.sqrt(_variance(x)) for value in x],
}


NAMES = ["sum", "mean", "variance", "dot", "max", "min", *list(DEFINITIONS)[4:]]


def _ulp_of(value, dtype):
    return mpmath.ldexp(1, int(mpmath.floor(mpmath.log(abs(value), 2))) - np.finfo(dtype).nmant)


def _scales(definition, row):
    """By moving each value in turn, by a share of itself."""
    share = mpmath.ldexp(1, -100)
    exact = definition(row)
    moved = [definition([*row[:i], row[i] * (1 + share), *row[i + 1 :]]) for i in range(len(row))]
    return [max(abs(value), sum(abs(other[j] - value) for other in moved) / share) for j, value in enumerate(exact)]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("op", DEFINITIONS)
def test_the_figures_are_those_of_the_definitions(op, dtype):
    random = np.random.default_rng(5)
    for length, mean in [(2, 0), (5, 3), (12, 0), (13, 20)]:
        row = (mean + 2 * random.standard_normal(length)).astype(dtype)
        if op == "layer_norm" and length == 2:
            continue
        with mpmath.workprec(400):
            values = [mpmath.mpf(float(value)) for value in row]
            exact = DEFINITIONS[op](values)
            noise = 1 + 50 * np.finfo(dtype).eps * random.standard_normal(len(exact))
            got = (np.array(exact, float) * noise).astype(dtype)
            errors = [abs(float(own) - value) for own, value in zip(got, exact, strict=True)]
            ulp, scaled = (
                float(max(error / _ulp_of(size, dtype) for error, size in zip(errors, sizes, strict=True)))
                for sizes in (exact, _scales(DEFINITIONS[op], values))
            )
        result = ulpscope.measure(
            lambda x, got=got: np.tile(got, (len(x), 1)), op=op, type=f"f{np.finfo(dtype).bits}", inputs=row[None]
        )
        assert (result.max_ulp, result.max_scaled) == pytest.approx((ulp, scaled), rel=1e-6, abs=1e-6)


def _numpy_softmax(x):
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def _of_numpy():
    epsilon = np.float32(1e-5)
    return {
        "sum": lambda x: x.sum(-1),
        "mean": lambda x: x.mean(-1),
        "variance": lambda x: x.var(-1),
        "dot": lambda x, y: np.einsum("ij,ij->i", x, y),
        "max": lambda x: x.max(-1),
        "min": lambda x: x.min(-1),
        "softmax": _numpy_softmax,
        "rms_norm": lambda x: x / np.sqrt((x * x).mean(-1, keepdims=True) + epsilon),
        "layer_norm": lambda x: (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + epsilon),
    }


def _of_torch():
    torch = pytest.importorskip("torch")
    return {
        "sum": lambda x: torch.sum(x, -1),
        "mean": lambda x: torch.mean(x, -1),
        "variance": lambda x: torch.var(x, -1, correction=0),
        "dot": torch.linalg.vecdot,
        "max": lambda x: torch.amax(x, -1),
        "logsumexp": lambda x: torch.logsumexp(x, -1),
        "softmax": lambda x: torch.softmax(x, -1),
        "rms_norm": lambda x: torch.nn.functional.rms_norm(x, x.shape[-1:], eps=1e-5),
        "layer_norm": lambda x: torch.nn.functional.layer_norm(x, x.shape[-1:], eps=1e-5),
    }


def _of_jax():
    jax = pytest.importorskip("jax")
    return {
        "sum": lambda x: jax.numpy.sum(x, -1),
        "mean": lambda x: jax.numpy.mean(x, -1),
        "variance": lambda x: jax.numpy.var(x, -1),
        "dot": jax.numpy.vecdot,
        "logsumexp": lambda x: jax.nn.logsumexp(x, -1),
        "softmax": jax.nn.softmax,
        "layer_norm": lambda x: jax.nn.standardize(x, algorithm="stable", epsilon=1e-5),
    }


@pytest.mark.parametrize("library", [_of_numpy, _of_torch, _of_jax])
def test_a_library_passes_a_modest_limit(library):
    ulpscope.assert_accurate(library(), max_scaled=64, epsilon=1e-5, length=LENGTHS, samples=1200)


def test_log_softmax_passes_with_a_floor():
    torch = pytest.importorskip("torch")
    terms = {"op": "log_softmax", "max_scaled": 64, "length": LENGTHS}
    ulpscope.assert_accurate(lambda x: torch.log_softmax(x, -1), atol=1e-6, **terms)
    with pytest.raises(AssertionError, match="got 0, want -"):
        ulpscope.assert_accurate(lambda x: torch.log_softmax(x, -1), **terms)


def test_a_half_type_needs_a_tight_limit():
    terms = {"op": "sum", "type": "f16", "max_scaled": 2}
    ulpscope.assert_accurate(lambda x: x.sum(-1, dtype=np.float32).astype(np.float16), **terms)
    with pytest.raises(AssertionError):
        ulpscope.assert_accurate(lambda x: np.cumsum(x, -1)[:, -1], **terms)


def test_a_row_that_fails_only_beside_others_is_said_to():
    with pytest.raises(AssertionError, match="only beside other rows"):
        ulpscope.assert_accurate(lambda x: np.full(len(x), x.max()), op="max", max_scaled=0, length=3)


@pytest.mark.parametrize("order", [np.sort, np.flip, lambda x, axis: x])
def test_a_sum_passes_in_any_order(order):
    ulpscope.assert_accurate(lambda x: np.cumsum(order(x, axis=-1), -1)[:, -1], op="sum", max_scaled=64)


def test_a_failure_shows_a_short_row():
    with pytest.raises(AssertionError, match=r"x = \[[^],]*\], shrunk from"):
        ulpscope.assert_accurate(lambda x: np.exp(x) / np.exp(x).sum(-1, keepdims=True), op="softmax", max_scaled=64)


def test_weights_and_a_bias_are_operands():
    def norm(x, weights, bias):
        return _of_numpy()["layer_norm"](x) * weights + bias

    given = (np.linspace(1, 2, 16, dtype=np.float32), np.linspace(-1, 1, 16, dtype=np.float32))
    terms = {"op": "layer_norm", "epsilon": 1e-5, "weights": given, "max_scaled": 64}
    ulpscope.assert_accurate(norm, **terms)
    with pytest.raises(AssertionError):
        ulpscope.assert_accurate(lambda x, weights, bias: norm(x, bias, weights), **terms)


def test_a_reduction_along_the_wrong_axis_is_refused():
    with pytest.raises(ValueError, match="last axis"):
        ulpscope.measure(np.sum, op="sum")
