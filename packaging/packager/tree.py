"""Lays out what both packages hold: the program in bin/, and its tools and libraries in libexec/ulpscope/."""

import re
import shutil
from pathlib import Path

from . import elf
from .elf import run

ROOT = Path(__file__).parents[2]
#: conda-forge's C++ run time, which needs no newer glibc than ours.
RUNTIME_PREFIX = ROOT / ".deps" / "runtime"

_OF_GLIBC = re.compile(r"(ld-linux.*|lib(c|m|mvec|dl|rt|pthread))\.so\.\d")
_OF_GCC = ["libstdc++.so.6", "libgcc_s.so.1"]
_SYSTEM_FOLDERS = ["/usr/lib/x86_64-linux-gnu", "/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib"]
#: Large, and never called: LLVM's SMT solver and its reader of Windows manifests, and FLINT's bridge to NTL.
_STUBBED = re.compile(r"lib(z3|xml2|ntl)\.so.*")
_STOCK_TOOLS = ["mlir-opt", "mlir-runner", "FileCheck", "ld.lld"]
_MLIR_LIBRARIES = ["float16_utils", "apfloat_wrappers", "c_runner_utils"]


def _own_name(library: str) -> str:
    """Under its usual name, the loader would give our copy to a user's library that asks for theirs."""
    return "libulpscope-" + library.removeprefix("lib")


def _is_bundled(library: str) -> bool:
    return library not in _OF_GCC and not _OF_GLIBC.fullmatch(library)


def _llvm_folder(build: Path) -> Path:
    found = re.search(r"^MLIR_DIR:\w+=(.*)$", (build / "CMakeCache.txt").read_text(), re.MULTILINE)
    assert found is not None
    return Path(found[1]).parents[2]


def _libraries_for(files: list[Path]) -> dict[str, Path]:
    """All that these need, but for what only a stubbed library does."""
    libraries: dict[str, Path] = {}
    waiting = list(files)
    while waiting:
        file = waiting.pop()
        places = elf.where_loader_finds(file)
        for name in filter(_is_bundled, elf.needed_by(file)):
            if name not in libraries and not _STUBBED.fullmatch(name):
                waiting.append(places[name])
            libraries[name] = places[name]
    return libraries


def _add_runtime(folder: Path) -> Path:
    """A process can have only one C++ run time, and a user's library or driver may need the system's. So this library
    takes the system's if there is one, and ours if not. On ulpscope.so, that path would apply to `--library`."""
    if not RUNTIME_PREFIX.exists():
        raise SystemExit("the packages need conda-forge's libstdcxx: install micromamba, mamba or conda")
    (folder / "fallback").mkdir()
    for name in _OF_GCC:
        run("strip", RUNTIME_PREFIX / "lib" / name, "-o", folder / "fallback" / name)
    runtime = folder / _own_name("runtime.so")
    search = ":".join([*_SYSTEM_FOLDERS, "$ORIGIN/fallback"])
    flags = [f"-Wl,-soname,{runtime.name}", f"-Wl,--enable-new-dtags,-rpath,{search}", "-Wl,--no-as-needed"]
    source = ROOT / "packaging" / "runtime.c"
    run("cc", "-shared", "-fPIC", "-O2", "-s", source, "-o", runtime, *flags, *(f"-l:{name}" for name in _OF_GCC))
    return runtime


def _rewire(file: Path, search: str) -> None:
    elf.fit_oldest_system(file)
    bundled = filter(_is_bundled, elf.needed_by(file))
    if changes := [word for name in bundled for word in ("--replace-needed", name, _own_name(name))]:
        run("patchelf", *changes, file)
    run("patchelf", "--set-rpath", search, file)


def lay_out(build: Path, tree: Path) -> list[Path]:
    """Returns the files of the system that it has copied."""
    run("cmake", "--install", build, "--prefix", tree, "--strip")
    folder = tree / "libexec" / "ulpscope"
    launcher = tree / "bin" / "ulpscope"
    program = folder / "ulpscope.so"
    helper = (tree / "bin" / "ulpscope-opencl").rename(folder / "ulpscope-opencl")
    llvm = _llvm_folder(build)
    tools = [llvm / "bin" / name for name in _STOCK_TOOLS]
    loaded = [(llvm / "lib" / f"libmlir_{name}.so").resolve() for name in _MLIR_LIBRARIES]
    libraries = {path.name: path for path in loaded} | _libraries_for([program, helper, *tools, *loaded])
    copied = {name: path for name, path in libraries.items() if not _STUBBED.fullmatch(name)}

    imports = {symbol for file in [program, *tools, *copied.values()] for symbol in elf.imports_of(file)}
    for name in libraries.keys() - copied.keys():
        elf.write_stub(folder / _own_name(name), imports & set(elf.exports_of(libraries[name])))
    for name, path in copied.items():
        copy = Path(shutil.copy(path, folder / _own_name(name)))
        run("patchelf", "--set-soname", copy.name, copy)
        _rewire(copy, "$ORIGIN")

    _rewire(program, "$ORIGIN")

    runtime = _add_runtime(folder)
    for file in [launcher, helper, *(Path(shutil.copy(tool, folder)) for tool in tools)]:
        _rewire(file, "$ORIGIN/../libexec/ulpscope" if file == launcher else "$ORIGIN")
        run("patchelf", *(word for name in _OF_GCC for word in ("--remove-needed", name)), file)
        run("patchelf", "--add-needed", runtime.name, file)
    return [*tools, *copied.values()]
