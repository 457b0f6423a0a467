"""Reads and changes what a program or a library needs of others."""

import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from elftools.elf.elffile import ELFFile

#: RHEL 9 has these, with the C++ library of GCC 11. Ubuntu 22.04 and Debian 12 have newer ones.
NEWEST_VERSIONS = {"GLIBC": (2, 34), "GLIBCXX": (3, 4, 29), "CXXABI": (1, 3, 13), "GCC": (7, 0, 0)}
#: Any version of these will do: runtime.c has the first, and GCC 12 only let the second be cancelled.
_OF_ANY_VERSION = {"arc4random", "_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE"}


def run(*command: str | Path, text: str | None = None) -> str:
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


class Symbol(NamedTuple):
    name: str
    #: Empty if it has none.
    version: str
    is_thread_local: bool


def _symbols(file: Path, which: str) -> list[Symbol]:
    symbols = []
    for line in run("nm", "--dynamic", "--format=sysv", which, file).splitlines():
        if "|" in line:
            label, _, _, kind, *_ = map(str.strip, line.split("|"))
            name, _, version = label.partition("@")
            symbols.append(Symbol(name, version.lstrip("@"), kind == "TLS"))
    return symbols


def imports_of(file: Path) -> list[Symbol]:
    return _symbols(file, "--undefined-only")


def exports_of(file: Path) -> list[Symbol]:
    return _symbols(file, "--defined-only")


def needed_by(file: Path) -> list[str]:
    return run("patchelf", "--print-needed", file).split()


def where_loader_finds(file: Path) -> dict[str, Path]:
    """Each library that it needs, itself or through another."""
    return {name: Path(path) for name, path in re.findall(r"(\S+) => (.+) \(0x", run("ldd", file))}


def _is_too_new(version: str) -> bool:
    family, _, number = version.rpartition("_")
    if version == "GLIBC_ABI_DT_RELR":
        return True
    return family in NEWEST_VERSIONS and tuple(map(int, number.split("."))) > NEWEST_VERSIONS[family]


def _forget_new_versions(file: Path) -> None:
    """The loader demands each version that a file lists, though no symbol has it, and patchelf removes none."""
    with file.open("r+b") as stream:
        section = ELFFile(stream).get_section_by_name(".gnu.version_r")
        changes = []
        library_at = section["sh_offset"]
        for library, versions in section.iter_versions():
            places = {}
            version_at = library_at + library["vn_aux"]
            for version in versions:
                places[version_at] = version
                version_at += version["vna_next"]
            for place, version in places.items():
                if _is_too_new(version.name):
                    changes.append((place, next(old for old in places.values() if not _is_too_new(old.name))))
            library_at += library["vn_next"]
        # An Elf64_Vernaux has its name's hash at 0, and its name at 8.
        for place, old in changes:
            stream.seek(place)
            stream.write(old["vna_hash"].to_bytes(4, "little"))
            stream.seek(place + 8)
            stream.write(old["vna_name"].to_bytes(4, "little"))


def fit_oldest_system(file: Path) -> None:
    too_new = {symbol.name for symbol in imports_of(file) if _is_too_new(symbol.version)}
    if too_new - _OF_ANY_VERSION:
        raise SystemExit(f"{file.name} needs a newer system for {', '.join(sorted(too_new - _OF_ANY_VERSION))}")
    for name in too_new:
        run("patchelf", "--clear-symbol-version", name, file)
    if too_new:
        _forget_new_versions(file)


def write_stub(file: Path, symbols: set[Symbol]) -> None:
    """A library with these symbols, each of whose functions ends the program."""
    source = ["#include <stdio.h>", "#include <stdlib.h>"]
    versions: dict[str, str] = {}
    for name, version, is_thread_local in sorted(symbols):
        complaint = f'fputs("this package of ulpscope leaves out {name}\\n", stderr); abort();'
        source.append(f"__thread void *{name};" if is_thread_local else f"void {name}(void) {{ {complaint} }}")
        if version:
            versions[version] = versions.get(version, "") + f"{name}; "
    script = file.with_name("versions")
    script.write_text("".join(f"{version} {{ {names}}};" for version, names in versions.items()) or "{ *; };")
    flags = [f"-Wl,-soname,{file.name}", f"-Wl,--version-script={script}"]
    run("cc", "-shared", "-fPIC", "-s", *flags, "-x", "c", "-", "-o", file, text="\n".join(source))
    script.unlink()
