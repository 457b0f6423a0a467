import functools
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest

import ulpscope

FEW = {"samples": 64, "range": (0.5, 2)}


def program(*arguments):
    return subprocess.run([os.environ["ULPSCOPE"], *arguments], capture_output=True, text=True, check=False)


def test_many_functions_names_and_types_are_one_run():
    good = {"tanh": np.tanh, "sin.d0": np.cos, "x * y + 1": lambda x, y: x * y + 1}
    bad = {"math.tanh": np.sin, "sin.d0": np.sin}
    cells = ulpscope.measure_all({"good": good, "bad": bad}, type=["f16", "f32"], db="all.db", **FEW)
    errors = {(cell.device, cell.op, cell.type): cell.max_ulp for cell in cells}
    assert len(errors) == 10
    assert all((error < 3) == (device == "outside:good") for (device, op, _), error in errors.items() if op[0] != "@")
    assert {cell.options.get("spec") for cell in cells} == {None, "x * y + 1"}
    records = ulpscope.load(db="all.db").records
    assert [(record.run, record.derivative) for record in records if record.op == "sin"] == [(1, 0)] * 4
    assert "| good | bad |" in program("report", "--db", "all.db", "--markdown", "-").stdout


def test_one_gate_and_one_baseline_hold_them_all():
    functions = {"exp": np.exp, "sin.d0": np.cos}
    ulpscope.assert_accurate(functions, name="mine", max_ulp=4, write_baseline="all.baseline", **FEW)
    ulpscope.assert_accurate(functions, name="mine", baseline="all.baseline", **FEW)
    with pytest.raises(AssertionError, match="^mine sin.d0 f32: "):
        ulpscope.assert_accurate(functions | {"sin.d0": np.sin}, name="mine", baseline="all.baseline", **FEW)


def test_two_libraries_pair_up_in_compare_which_names_what_has_no_partner():
    ulpscope.measure_all({"exp": np.exp, "log": np.log}, name="first", db="two.db", **FEW)
    ulpscope.measure_all({"exp": np.exp2, "sqrt": np.sqrt}, name="second", db="two.db", **FEW)
    for flags in ([], ["--against", "first"]):
        compared = json.loads(program("compare", "1", "2", "--db", "two.db", "--json", "-", *flags).stdout)
        assert [(change["op"], change["verdict"], change["note"]) for change in compared["changes"]] == [
            ("exp", "regressed", None),
            ("sqrt", "added", "no partner in the old run"),
            ("log", "removed", "no partner in the new run"),
        ]


def of_this_module(x):
    return np.sin(x)


# The third has the title of another function.
@pytest.mark.parametrize(
    "given",
    [
        np.sin,
        of_this_module,
        functools.wraps(np.sinc)(lambda x: np.sin(x)),
        {"tanh": lambda x: np.sin(x), "exp": np.exp},
    ],
)
def test_the_command_that_is_printed_for_a_cell_works_by_itself(given):
    meaning = {} if isinstance(given, dict) else {"op": "tanh"}
    Path("lr=0.1").mkdir()
    with pytest.raises(AssertionError):
        ulpscope.assert_accurate(given, max_ulp=4, json="lr=0.1/gate.json", **meaning, **FEW)
    failure = json.loads(Path("lr=0.1/gate.json").read_text())["gate"]["cells"][0]["failures"][0]
    path = f"{os.path.dirname(os.environ['ULPSCOPE'])}:{os.environ['PATH']}"
    again = subprocess.run(failure["command"] + " --json -", shell=True, capture_output=True, env={"PATH": path})
    assert json.loads(again.stdout)["results"][0]["got"] == failure["got"], again


def test_a_function_of_which_no_copy_was_kept_is_not_taken_for_another():
    wrapper = functools.wraps(np.sinc)(lambda x: np.sin(x))
    command = ulpscope.measure(wrapper, op="tanh", **FEW).options.command
    assert "No copy of numpy.sinc" in program("eval", "tanh", "1", "--command", command).stdout


def test_a_config_wins_over_the_defaults_and_none_is_no_value():
    Path("team").mkdir()
    Path("team/gate.toml").write_text('type = "f64"\ndb = "team.db"\nmax_ulp = 4\nop = "exp"\n')
    with pytest.raises(AssertionError, match="exp f64"):
        ulpscope.assert_accurate(lambda x: np.exp(np.float32(x)).astype(x.dtype), config="team/gate.toml", **FEW)
    assert ulpscope.load(db="team/team.db").records[0].type == "f64"
    assert ulpscope.measure(np.exp, op="exp", db=None, json=None, type=None, **FEW).type == "f32"
    assert not Path("ulpscope.db").exists()


def test_a_function_for_sincos_gives_both_results():
    cells = ulpscope.measure_all({"sincos": lambda x: (np.sin(x), np.cos(x))}, **FEW)
    assert [(cell.result, cell.max_ulp < 2) for cell in cells] == [("sin", True), ("cos", True)]


def test_a_changed_lambda_is_still_held_to_its_last_pass():
    ulpscope.assert_accurate(lambda x: np.exp(x), op="exp", max_ulp=4, db="kept.db", **FEW)
    with pytest.raises(AssertionError, match="regressed"):
        ulpscope.assert_accurate(lambda x: np.exp2(x), op="exp", baseline="last-passed", db="kept.db", **FEW)


def test_a_function_runs_in_the_rounding_mode_that_is_asked_for():
    cells = ulpscope.measure_all({"sqrt": np.sqrt, "subf": np.subtract}, rounding="all", samples=256)
    assert [(cell.wrong, cell.special.zero_sign) for cell in cells] == [(0, 0)] * 8
    assert np.float32(1) + np.float32(1e-10) == np.float32(1) - np.float32(1e-10)


def test_keys_that_say_nothing_are_refused():
    with pytest.raises(TypeError, match="under what it computes"):
        ulpscope.measure_all({np.exp: "exp"})
    with pytest.raises(TypeError, match="no op="):
        ulpscope.measure_all({"exp": np.exp}, op="exp")
    with pytest.raises(ulpscope.UlpscopeError, match="did you mean 'gelu'"):
        ulpscope.measure_all({"gleu": np.exp})


def test_a_temporary_folder_may_be_too_long_for_a_socket(tmp_path, monkeypatch):
    folder = tmp_path / ("long" * 40)
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    assert ulpscope.measure(np.sqrt, op="sqrt", **FEW).wrong == 0


@pytest.mark.parametrize(("second", "merges"), [("np.tanh(x)", True), ("np.sin(x)", False), ("np.tanh(x) * 2", False)])
def test_shards_merge_only_if_their_functions_have_the_same_code(second, merges):
    for shard, body in enumerate(["np.tanh(x)", second]):
        keywords = f"op='tanh', samples=64, shard='{shard}/2', db='{shard}.db'"
        script = f"import numpy as np, ulpscope; ulpscope.measure(lambda x: {body}, {keywords})"
        environment = os.environ | {"PYTHONPATH": str(Path(ulpscope.__file__).parents[1])}
        subprocess.run([sys.executable, "-B", "-c", script], check=True, env=environment)
    merged = program("merge", "0.db", "1.db", "--db", "whole.db")
    assert (merged.returncode == 0) == merges, merged.stderr
    assert merges or "differ in plan" in merged.stderr
