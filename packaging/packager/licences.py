"""The licence of each thing that the packages hold, and where its source is."""

import shutil
import subprocess
from pathlib import Path

from .elf import run
from .tree import RUNTIME_PREFIX

#: Headers, static libraries and scripts that are compiled into the programs.
_COMPILED_IN = [
    "libboost1.74-dev",
    "libcereal-dev",
    "nlohmann-json3-dev",
    "libsqlitecpp-dev",
    "libjs-chart.js",
    "libhwy-dev",
    "libvulkan-dev",
    "spirv-tools",
    "opencl-clhpp-headers",
    "opencl-c-headers",
    "libstdc++-12-dev",
]

_PREFACE = """\
ulpscope's own licence is ../LICENSE. It comes with the following, each of which has its licence in this folder.
The texts that those refer to are in common-licenses/.

The libraries in libexec/ulpscope/ are Debian 12's, with their names, search paths and symbol versions changed.
You may replace any of them. `apt-get source NAME=VERSION` on Debian 12 gives the source of each.
libexec/ulpscope/fallback/ has conda-forge's build of GCC 15's libstdc++ and libgcc_s, under the GPL 3 with the
exception in RUNTIME.LIBRARY.EXCEPTION.

"""


def _package_of(file: Path) -> str:
    # dpkg knows a file by one of its two paths.
    real = str(file.resolve())
    found = subprocess.run(["dpkg-query", "--search", real, real.removeprefix("/usr")], capture_output=True, text=True)
    if not found.stdout:
        raise SystemExit(f"{file} is of no Debian package, so its licence is not known")
    return found.stdout.partition(":")[0]


def write_licences(files: list[Path], folder: Path) -> None:
    folder.mkdir()
    lines = []
    for package in sorted({*map(_package_of, files), *_COMPILED_IN}):
        shutil.copyfile(f"/usr/share/doc/{package}/copyright", folder / package)
        lines.append(run("dpkg-query", "--show", "-f", "${Package}: ${source:Package}=${source:Version}\n", package))
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")
    shutil.copy(RUNTIME_PREFIX / "share/licenses/libstdc++/RUNTIME.LIBRARY.EXCEPTION", folder)
    (folder / "README").write_text(_PREFACE + "".join(lines))
