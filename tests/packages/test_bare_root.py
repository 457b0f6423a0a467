"""The wheel and the tarball, for a user who is not root, on a system that has glibc 2.34 and nothing else."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BUILT = Path(os.environ.get("ULPSCOPE", ROOT / "build/bin/ulpscope"))
GLIBC = ROOT / ".deps/glibc/x86_64-conda-linux-gnu/sysroot/lib64"
PYTHON = ROOT / ".deps/python"
NOBODY = 65534
PROGRAM = "/opt/a folder/bin/ulpscope"

pytestmark = pytest.mark.skipif(
    not GLIBC.exists() and not os.environ.get("ULPSCOPE_REQUIRE_DEVICES"), reason="the packages need conda-forge"
)


def run(*command, status=0, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + (done.stderr if status else "")


@pytest.fixture(scope="module")
def work():
    # pytest's own folders are closed to other users.
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        Path(name).chmod(0o755)
        yield Path(name)


@pytest.fixture(scope="module")
def dist(work):
    if given := os.environ.get("ULPSCOPE_DIST"):
        return Path(shutil.copytree(given, work / "dist"))
    flags = [] if os.environ.get("ULPSCOPE_FULL_COMPRESSION") else ["--quick"]
    run(sys.executable, "-B", "-m", "packager", BUILT.parents[1], work / "dist", *flags, cwd=ROOT / "packaging")
    return work / "dist"


@pytest.fixture(scope="module")
def tree(work, dist):
    (work / "tree").mkdir()
    run("tar", "xf", *dist.glob("*.tar.xz"), "--strip-components=1", "-C", work / "tree")
    return work / "tree"


@pytest.fixture
def home(work):
    folder = Path(tempfile.mkdtemp(dir=work))
    folder.chmod(0o777)
    return folder


def bare(home, mounts, *command, status=0):
    """`mounts` is all that there is beside glibc, by its place inside."""
    flags = ["--unshare-user", "--clearenv", "--setenv", "PATH", "/home/bin", "--proc", "/proc", "--dev", "/dev"]
    flags += ["--tmpfs", "/tmp", "--bind", home, "/home", "--chdir", "/home", "--setenv", "HOME", "/home"]
    # The checkout may be closed to the other user, so each folder is first mounted where they can reach it.
    opened = ["bwrap", "--dev-bind", "/", "/"]
    for number, (inside, outside) in enumerate(({"/lib64": GLIBC} | mounts).items()):
        reachable = home.parent / f"mount-{number}"
        opened += ["--ro-bind", outside, reachable]
        flags += ["--ro-bind", reachable, inside]
    user = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"] if os.geteuid() == 0 else []
    return run(*opened, *user, "bwrap", *flags, *command, status=status, cwd="/")


def figures(report):
    return [(cell["op"], cell["type"], cell["status"], cell.get("digest")) for cell in json.loads(report)["results"]]


def test_the_tarball_gives_the_figures_of_the_build(tree, home):
    for selection in [
        "--op exp,tanh,erf --type f16,bf16,f32 --lowering f32-widened",
        "--op addf --type f8E4M3FN --lowering apfloat",
        "--op truncf --type f64 --to f16 --lowering llvm --cpu x86-64",
        "--op complex.mul --type f32 --lowering standard",
    ]:
        words = ["run", *selection.split(), "--samples", "2^10", "--json", "-"]
        got = figures(bare(home, {"/opt/a folder": tree}, PROGRAM, *words))
        assert got == figures(run(BUILT, *words, "--db", home / "built.db"))
        assert "measured" in [status for _, _, status, _ in got]


def test_the_tarball_measures_the_libm_of_the_system(tree, home):
    words = ["run", "--op", "exp", "--type", "f32", "--lowering", "libm", "--inputs", "edge", "--json", "-"]
    report = json.loads(bare(home, {"/opt/a folder": tree}, PROGRAM, *words))
    assert (report["run"]["environment"]["libc"], report["results"][0]["status"]) == ("glibc 2.34", "measured")
    assert not [file for file in tree.rglob("*") if re.match(r"lib(ulpscope-)?(c|m|mvec)\.so", file.name)]


def test_the_tarball_has_the_stock_tools(tree, home):
    mounts = {"/opt/a folder": tree}
    assert "RUN: mlir-opt" in bare(home, mounts, PROGRAM, "repro", "ceil", "-0.5", "--lowering", "expand")
    example = "/opt/a folder/share/doc/ulpscope/examples/sine-test.mlir"
    bare(home, mounts, PROGRAM, "check", example, "--lowering", "llvm")
    for tool in ("mlir-opt", "mlir-runner", "FileCheck", "ld.lld"):
        assert "22." in bare(home, mounts, f"/opt/a folder/libexec/ulpscope/{tool}", "--version")


def test_doctor_says_how_to_get_what_is_optional(tree, home):
    table = bare(home, {"/opt/a folder": tree}, PROGRAM, "doctor")
    for row in ["host +missing .*pip install", "riscv64 +missing .*apt install qemu-user", "pocl +missing .*pocl-cpu"]:
        assert re.search(row, table), table
    assert "/usr/lib" not in table
    assert "ran nothing" in bare(home, {"/opt/a folder": tree}, PROGRAM, "qualify", status=2)


def test_what_is_optional_is_found_where_it_is_installed(tree, home):
    words = [
        "run",
        "--op",
        "sqrt",
        "--type",
        "f32",
        "--inputs",
        "edge",
        "--lowering",
        "llvm,libdevice,spirv,spirv-opencl",
    ]
    words += ["--device", "aarch64,host,swiftshader,lavapipe,pocl", "--json", "-"]
    variables = os.environ | {"ULPSCOPE_PREFIX": str(ROOT / ".deps/conda")}
    got = figures(run(tree / "bin/ulpscope", *words, cwd=home, env=variables))
    assert [status for _, _, status, _ in got] == ["measured"] * 5


def test_a_users_code_gets_none_of_the_bundled_libraries(tree, home):
    (home / "zlib.c").write_text("float compress(float x) { return -x; }")
    (home / "mine.c").write_text("float compress(float); float mine(float x) { return compress(x); }")
    run("cc", "-shared", "-fPIC", "zlib.c", "-Wl,-soname,libz.so.1", "-o", "libz.so.1", cwd=home)
    run("cc", "-shared", "-fPIC", "mine.c", "./libz.so.1", "-Wl,-rpath,$ORIGIN", "-o", "mine.so", cwd=home)
    words = ["run", "--op", "negf", "--type", "f32", "--inputs", "edge", "--json", "-"]
    report = bare(home, {"/opt/a folder": tree}, PROGRAM, *words, "--library", "./mine.so", "--symbol", "mine")
    assert json.loads(report)["results"][0]["wrong"] == 0
    sleef = ["--library", "libsleef.so.3", "--symbol", "Sleef_fabsf"]
    assert "cannot open shared object" in bare(home, {"/opt/a folder": tree}, PROGRAM, *words, *sleef, status=2)

    (home / "maps.sh").write_text("cat /proc/self/maps /proc/self/environ > own; cat /proc/$PPID/maps > parent")
    run(tree / "bin/ulpscope", *words, "--command", "sh maps.sh", cwd=home)
    assert str(tree) not in (home / "own").read_text()
    assert re.search(r" /usr/lib/\S*libstdc\+\+", (home / "parent").read_text())


def test_each_library_has_its_licence(tree):
    licences = tree / "share/doc/ulpscope/licences"
    listed = re.findall(r"^(\S+): \S+=\S+$", (licences / "README").read_text(), re.MULTILINE)
    assert {"libllvm22", "libmlir-22", "libmpfr6", "libgmp10", "libflint-arb2", "libjs-chart.js"} <= set(listed)
    assert all("opyright" in (licences / package).read_text() for package in listed)


@pytest.mark.parametrize("place", ["venv", "target"])
def test_pip_installs_the_program_and_the_package_finds_it(dist, home, place):
    mounts = {str(PYTHON): PYTHON, "/dist": dist}
    (wheel,) = dist.glob("*-manylinux_2_34_x86_64.whl")
    install = ["-m", "pip", "install", "--no-index", "--no-deps", "--no-compile", f"/dist/{wheel.name}"]
    python = PYTHON / "bin/python"
    if place == "venv":
        bare(home, mounts, python, "-m", "venv", "--system-site-packages", "--without-pip", "/home")
        python = "python"
        bare(home, mounts, python, *install)
        assert bare(home, mounts, "ulpscope", "--version") == run(BUILT, "--version")
    else:
        bare(home, mounts, python, *install, "--target", "/home/site")
    script = "import sys; sys.path.append('site'); import numpy, ulpscope\n"
    script += "print(ulpscope.measure(numpy.abs, op='absf', type='f16').inputs)"
    assert bare(home, mounts, python, "-c", script) == "65536\n"
