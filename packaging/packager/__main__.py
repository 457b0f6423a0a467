"""Writes the wheel and the tarball. `scripts/package` runs it."""

import argparse
import platform
import re
import shutil
import sys
import tempfile
from pathlib import Path

from .elf import NEWEST_VERSIONS, run
from .licences import write_licences
from .tree import ROOT, lay_out

_MOST_WHEEL_BYTES = 100_000_000
_MOST_TARBALL_BYTES = 60_000_000


def _copy_python(destination: Path) -> Path:
    leftovers = shutil.ignore_patterns(".*", "__pycache__", "build", "*.egg-info", "tests")
    return Path(shutil.copytree(ROOT / "python", destination, ignore=leftovers))


def _write_wheel(tree: Path, work: Path) -> Path:
    """The Python package's own wheel, with the tree added. pip installs that under its prefix."""
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--disable-pip-version-check"]
    run(sys.executable, "-m", "pip", "wheel", *offline, "--wheel-dir", work / "plain", _copy_python(work / "python"))
    run(sys.executable, "-m", "wheel", "unpack", "--dest", work / "unpacked", *(work / "plain").iterdir())
    (content,) = (work / "unpacked").iterdir()
    (content / "ulpscope" / "bundled").touch()
    data = content / f"{content.name}.data"
    shutil.copytree(tree, data / "data")
    (data / "data" / "bin").rename(data / "scripts")
    facts = content / f"{content.name}.dist-info" / "WHEEL"
    tag = "Tag: py3-none-manylinux_{}_{}_{}".format(*NEWEST_VERSIONS["GLIBC"], platform.machine())
    facts.write_text(re.sub("Tag: .*", tag, facts.read_text()).replace("Purelib: true", "Purelib: false"))
    run(sys.executable, "-m", "wheel", "pack", "--dest-dir", work, content)
    return next(work.glob("*.whl"))


def _write_tarball(tree: Path, is_quick: bool) -> Path:
    _copy_python(tree / "python")
    tarball = tree.with_name(f"{tree.name}.tar.xz")
    compressor = "xz --threads=0 " + ("-0" if is_quick else "--x86 --lzma2=preset=9")
    ownership = ["--owner=0", "--group=0", "--mode=u+w,go=rX"]
    run("tar", "--create", "--sort=name", *ownership, "-I", compressor, "-f", tarball, "-C", tree.parent, tree.name)
    return tarball


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("dist", type=Path)
    parser.add_argument("--quick", action="store_true", help="hardly compress the tarball, for the tests")
    arguments = parser.parse_args()
    version = run(arguments.build / "bin" / "ulpscope", "--version").split()[1]
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        tree = work / f"ulpscope-{version}-linux-{platform.machine()}"
        write_licences(lay_out(arguments.build, tree), tree / "share" / "doc" / "ulpscope" / "licences")
        wheel = _write_wheel(tree, work)
        tarball = _write_tarball(tree, arguments.quick)
        if wheel.stat().st_size >= _MOST_WHEEL_BYTES:
            raise SystemExit(f"the wheel has {wheel.stat().st_size} bytes, and PyPI takes {_MOST_WHEEL_BYTES}")
        if tarball.stat().st_size >= _MOST_TARBALL_BYTES and not arguments.quick:
            raise SystemExit(f"the tarball has {tarball.stat().st_size} bytes, and may have {_MOST_TARBALL_BYTES}")
        arguments.dist.mkdir(exist_ok=True)
        for package in (wheel, tarball):
            print(f"{shutil.copy(package, arguments.dist)}: {package.stat().st_size / 1e6:.1f} MB")


main()
