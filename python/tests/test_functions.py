import os
import subprocess

import numpy as np
import pytest

import ulpscope


def program(*arguments):
    return subprocess.run([os.environ["ULPSCOPE"], *arguments], capture_output=True, text=True, check=False)


def test_a_correctly_rounded_function_has_half_an_ulp():
    result = ulpscope.measure(np.sqrt, op="sqrt", type="f32", samples=4096)
    assert (result.lowering, result.wrong, result.special.spurious_nan) == ("external", 0, 0)
    assert 0.49 < result.max_ulp <= 0.5
    assert os.listdir() == []


def test_warnings_and_the_notes_of_a_pass_reach_the_caller(capsys, tmp_path):
    ulpscope.assert_accurate(np.sqrt, op="sqrt", samples=100, max_ulp=1)
    assert capsys.readouterr().err == ""
    budgets = tmp_path / "budgets.toml"
    budgets.write_text('[[budget]]\nrange = "1:2"\nmax_ulp = 1\n')
    ulpscope.assert_accurate(np.sqrt, op="sqrt", type="f16", samples=100, budgets=budgets)
    errors = capsys.readouterr().err
    assert "--samples has no effect" in errors
    assert f"passed sqrt f16: {2**16 - 1025} inputs under no rule" in errors
    ulpscope.assert_accurate(np.sqrt, op="sqrt", type="f16", write_budgets=tmp_path / "drafted.toml")
    assert "Wrote" in capsys.readouterr().err


def test_operands_arrive_in_their_types_and_order():
    result = ulpscope.measure(np.copysign, op="copysign", type="f16", inputs=(np.array([1.5, -2]), [-1.0, 3.0]))
    assert (result.inputs, result.wrong) == (2, 0)
    assert ulpscope.measure(np.isnan, op="isnan", type="f64", samples=256).wrong == 0
    assert ulpscope.measure(np.abs, op="absi", type="i16", range=(-5, 5)).inputs == 11


@pytest.mark.parametrize("bits", [8, 16, 32, 64])
def test_unsigned_integers_are_unsigned(bits):
    widens = {"op": "uitofp", "type": f"i{bits}", "to": "f64"}
    assert ulpscope.measure(lambda x: x.astype(np.float64), **widens, samples=256).wrong == 0
    result = ulpscope.measure(lambda x: np.zeros(x.size), **widens, inputs=[0, 2**bits - 1])
    assert result.worst.operands == [str(2**bits - 1)]
    for kind in "iu":
        cuts = {"op": "fptoui", "to": f"i{bits}", "inputs": [1.5 * 2 ** (bits - 1)]}
        dtype = f"{kind}{bits // 8}"
        assert ulpscope.measure(lambda x, dtype=dtype: x.astype(np.uint64).astype(dtype), **cuts).wrong == 0


def test_the_padding_of_a_record_is_no_operand():
    record = np.array([(1.5, 3)], np.dtype([("x", "f2"), ("n", "i4")], align=True))
    np.save("x.npy", record)
    assert program("inputs", "--op", "fpowi", "--type", "f16", "--inputs-file", "x.npy").stdout == "0x1.8p+0 3\n"


def test_one_wrong_result_among_all_of_f32_is_found():
    def planted(x):
        bits = x.view(np.uint32)
        place = 0x9ABCDEF1 - int(bits[0])
        bits &= 0x7FFFFFFF
        if 0 <= place < bits.size:
            bits[place] += 1
        return x

    result = ulpscope.measure(planted, op="absf", inputs="exhaustive", jobs=2)
    assert (result.inputs, result.wrong, result.worst.operands) == (2**32, 1, ["-0x1.79bde2p-74"])


def test_the_exception_of_a_function_reaches_the_caller_as_itself():
    mine = KeyError("mine")

    def broken(x):
        raise mine

    with pytest.raises(KeyError) as caught:
        ulpscope.measure(broken, op="exp")
    assert caught.value is mine


def test_a_result_of_another_type_or_length_is_never_converted():
    with pytest.raises(TypeError, match="gave float64, and the op gives float32"):
        ulpscope.measure(lambda x: np.exp(x.astype(np.float64)), op="exp", inputs=[1.0])
    with pytest.raises(ValueError, match="shape"):
        ulpscope.measure(lambda x: x[1:], op="exp")
    with pytest.raises(ulpscope.UlpscopeError, match="did you mean 'tanh'"):
        ulpscope.measure(np.tanh, op="tahn")


def test_a_missing_program_says_what_to_do(monkeypatch):
    monkeypatch.delenv("ULPSCOPE")
    monkeypatch.setenv("PATH", "/nowhere")
    with pytest.raises(ulpscope.UlpscopeError, match="on the PATH"):
        ulpscope.measure(np.tanh, op="tanh")


def test_the_assertion_gives_the_worst_input():
    ulpscope.assert_accurate(np.expm1, op="expm1", max_ulp=4, samples=4096)
    ulpscope.assert_accurate(lambda x: np.exp(x) - 1, op="expm1", atol=1e-6, range=(1e-9, 1), samples=4096)
    with pytest.raises(AssertionError, match=r"--max-ulp 4(.|\n)*0x1p-30\): got 0x0p\+0, want 0x1p-30"):
        ulpscope.assert_accurate(lambda x: np.exp(x) - 1, op="expm1", max_ulp=4, inputs=[2.0**-30, 1])


@pytest.mark.parametrize(("atol", "rtol"), [(0, 1e-3), (1e-4, 0), (3e-4, 3e-4), (1e-8, 1e-5), (0.5, 0.25)])
def test_tolerances_are_those_of_isclose(atol, rtol):
    # A product of two f16 values is exact in a double.
    x, y = np.random.default_rng(1).uniform(-3, 3, (2, 20000)).astype(np.float16)
    x, y = np.unique(np.stack([x, y]), axis=1)

    def rough(x, y):
        return x * y * np.float16(1.001)

    apart = np.count_nonzero(~np.isclose(rough(x, y).astype(float), x.astype(float) * y, atol=atol, rtol=rtol))
    terms = {"op": "mulf", "type": "f16", "inputs": (x, y), "atol": atol, "rtol": rtol}
    if apart == 0:
        ulpscope.assert_accurate(rough, **terms)
    else:
        with pytest.raises(AssertionError, match=f": {apart} inputs break"):
            ulpscope.assert_accurate(rough, **terms)


def test_the_largest_absolute_error_is_that_of_a_brute_force_search():
    x = np.arange(0x7C00, dtype=np.uint16).view(np.float16)
    errors = np.abs(np.sin(x).astype(float) - np.sin(x.astype(float)))
    result = ulpscope.measure(np.sin, op="sin", type="f16", inputs=x)
    assert result.max_abs == pytest.approx(errors.max(), rel=1e-9)
    assert float.fromhex(result.worst_abs.operands[0]) == x[errors.argmax()]


def test_fuzz_finds_a_fault_of_long_arrays_alone():
    def long_fault(x):
        return np.ceil(x) + 0.0 if x.size > 30000 else np.ceil(x)

    assert ulpscope.fuzz(long_fault, op="ceil", batch=64, samples=64) == []
    (finding,) = ulpscope.fuzz(long_fault, op="ceil", samples=64, range=(-0.9, -0.1))
    assert (finding.kind, finding.options.batch) == ("zero_sign", 32769)
    assert ulpscope.measure(long_fault, op="ceil", inputs=[-0.5], batch=32769).special.zero_sign == 1


def test_a_stored_run_loads_as_records_and_arrays():
    result = ulpscope.measure(np.tanh, op="tanh", type="f16", db="my runs.db", label="=mine")
    run = ulpscope.load(db="my runs.db")
    ulpscope.measure(np.exp, op="exp", type="f16", db="my runs.db")
    (record,) = run.records
    assert (record["max_ulp"], record.inputs, record.label) == (result.max_ulp, 65536, "=mine")
    profile = run.profile(op="tanh")
    assert (profile["inputs"].sum(), np.nanmax(profile["max_ulp"])) == (65536, result.max_ulp)
    assert profile["high"][profile["low"] == 1].tolist() == [2 - 2**-10]


@pytest.mark.parametrize(("op", "function"), [("sqrt", np.sqrt), ("copysign", lambda x: np.copysign(*x.T))])
def test_inputs_go_to_numpy_and_results_come_back(op, function):
    cell = ["--op", op, "--type", "f32"]
    assert program("inputs", *cell, "--samples", "1000", "-o", "x.npy").returncode == 0
    with np.errstate(all="ignore"):
        np.save("y.npy", np.asfortranarray(function(np.load("x.npy"))).astype(">f4"))
    gate = ["gate", *cell, "--contract", "correctly-rounded", "--inputs-file", "x.npy", "--results", "y.npy"]
    assert program(*gate).returncode == 0
    np.save("y.npy", np.load("y.npy").astype(np.float64))
    assert f"y.npy holds f64, and {op} gives f32" in program(*gate).stderr
    np.save("x.npy", np.array([1, "a"], dtype=object))
    assert "Python objects" in program(*gate).stderr


def test_mixed_operands_are_the_fields_of_one_array():
    program("inputs", "--op", "fpowi", "--inputs", "edge", "-o", "x.npy")
    assert np.load("x.npy").dtype == np.dtype([("x0", "<f4"), ("x1", "<i4")])
    edge, replayed = (
        program("inputs", "--op", "fpowi", *flags).stdout
        for flags in (["--inputs", "edge"], ["--inputs-file", "x.npy"])
    )
    assert replayed == edge != ""


def test_later_batches_give_the_figures_of_the_first():
    # Only the first goes through the pipes.
    terms = {"op": "divf", "type": "f32", "samples": 2**20, "tensors": False}
    kept = []

    def divide(x, y):
        kept.append((x, x.tobytes()))
        return x / y

    result = ulpscope.measure(divide, **terms)
    assert (result.wrong, sum(result.special.values())) == (0, 0)
    assert len(kept) > 4
    assert all(array.tobytes() == before for array, before in kept)
