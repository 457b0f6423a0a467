"""Which function answers for which cell, and how a later command finds it again."""

import functools
import hashlib
import importlib.util
import os
import pickle
import pkgutil
import re
import shlex
import sys
import urllib.parse
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from types import CodeType
from typing import Any, NamedTuple

from ._arrays import Function
from ._cards import FRAMEWORK_NAMES
from ._program import UlpscopeError

#: The program leaves a word that has this out of what identifies a cell.
_FOLDER = "ulpscope-functions/"
_INSTALLED = _FOLDER + "installed"
#: What follows it tells functions apart, and finds none.
_NOT_KEPT = _FOLDER + "code-"
#: A larger one holds a model's weights, which nobody has asked to copy.
_MOST_KEPT_BYTES = 1 << 20


class Key(NamedTuple):
    """A cell, as the program's variables describe it. Each part may be empty."""

    name: str
    op: str
    spec: str
    derivative: str

    @staticmethod
    def of_text(text: str, name: str) -> "Key":
        """`text` is an op, a named function or a spec, and ends in `.d0` for its derivative by operand 0."""
        parts = re.fullmatch(r"(.*?)(?:\.d(\d+))?", text, re.DOTALL)
        assert parts is not None
        meaning, derivative = parts[1], str(int(parts[2])) if parts[2] else ""
        op = re.fullmatch(r"(?:math\.|arith\.)?((?:complex\.)?[A-Za-z]\w+)", meaning)
        return Key(name, op[1], "", derivative) if op else Key(name, "", meaning, derivative)

    @staticmethod
    def of_variables(variables: Mapping[str, str]) -> "Key":
        spec = variables["ULPSCOPE_SPEC"]
        words = variables["ULPSCOPE_OP"].split(".")
        op = "" if spec else ".".join(words[: 2 if words[0] == "complex" else 1])
        return Key(variables["ULPSCOPE_NAME"], op, spec, variables["ULPSCOPE_DERIVATIVE"])

    def flags(self) -> str:
        return shlex.join(f"--{flag}={value}" for flag, value in self._asdict().items() if value)


def _code_of(value: object) -> str:
    """A text that is the same in every process. It leaves out the data that a function refers to."""
    if isinstance(value, functools.partial):
        return _code_of(value.func)
    code = getattr(value, "__code__", value)
    if isinstance(code, CodeType):
        return repr((code.co_code, code.co_names, [_code_of(constant) for constant in code.co_consts]))
    if callable(value):
        return getattr(value, "__name__", type(value).__name__)
    return repr(sorted(map(repr, value)) if isinstance(value, frozenset) else value)


@dataclass
class Functions:
    """One function for every cell, or one for each key."""

    given: Function | dict[Key, Function]
    tensors: bool | None
    #: The GPU that gets the operands.
    card: int | None = None

    def for_cell(self, variables: Mapping[str, str]) -> Function:
        if not isinstance(self.given, dict):
            return self.given
        key = Key.of_variables(variables)
        if key not in self.given:
            raise UlpscopeError(f"no function was given for the cell {key.flags()}")
        return self.given[key]

    def title(self) -> str:
        """It tells these cells from those of other code in a store."""
        return self._name() if self.card is None else f"{self._name()}@cuda:{self.card}"

    def _name(self) -> str:
        if isinstance(self.given, dict):
            return "ulpscope.measure_all"
        function = self.given
        name = getattr(function, "__qualname__", getattr(function, "__name__", type(function).__name__))
        return f"{getattr(function, '__module__', None) or type(function).__module__}.{name}"

    def is_installed(self) -> bool:
        """Whether its title names this very function in any process. A wrapper has the title of what it wraps."""
        package = sys.modules.get(self.title().partition(".")[0])
        folders = Path(getattr(package, "__file__", None) or "").parts
        if self.tensors is not None or self.card is not None or not {"site-packages", "dist-packages"} & set(folders):
            return False
        try:
            return pkgutil.resolve_name(self.title()) is self.given
        except (ImportError, AttributeError, ValueError):
            return False

    def address_in_shard(self) -> str:
        """Shards merge only if their commands are the same, and two copies of one function may differ."""
        if self.is_installed():
            return _INSTALLED
        functions = self.given.values() if isinstance(self.given, dict) else [self.given]
        code = "".join(map(_code_of, functions))
        return _NOT_KEPT + hashlib.sha256(code.encode()).hexdigest()[:16]

    def _frameworks(self) -> bool | list[str]:
        """Those whose arrays the function may be given. On the host, that is only whether PyTorch's are."""
        if self.card is None:
            return "torch" in sys.modules
        return [name for name in FRAMEWORK_NAMES if name in sys.modules]

    def address(self, beside: Path) -> str | None:
        """The word by which a command finds the functions again. For any but an installed one, it keeps a copy."""
        if self.is_installed():
            return _INSTALLED
        pickler = importlib.import_module("cloudpickle") if importlib.util.find_spec("cloudpickle") else pickle
        try:
            content = pickle.dumps((sys.path, self._frameworks(), pickler.dumps(self)))
        except Exception:
            # Pickling runs the function's own code, and a measurement must not fail for want of a copy.
            return None
        if len(content) > _MOST_KEPT_BYTES or not os.access(beside, os.W_OK):
            return None
        # By its content, so that the command of an old run never runs a newer lambda.
        path = beside / _FOLDER / f"{hashlib.sha256(content).hexdigest()[:16]}.pickle"
        if not path.exists():
            path.parent.mkdir(mode=0o700, exist_ok=True)
            draft = path.with_suffix(f".{os.getpid()}")
            draft.write_bytes(content)
            draft.replace(path)
        # The program would hide what follows a `=`.
        return urllib.parse.quote(os.fsencode(path))


def keyed(functions: Mapping[str, Any], name: str) -> dict[Key, Function]:
    """A value that is itself a mapping holds the functions of one name."""
    table: dict[Key, Function] = {}
    for text, value in functions.items():
        if not isinstance(text, str) or not (callable(value) or isinstance(value, Mapping)):
            raise TypeError(f"give each function under what it computes, as in {{'tanh': np.tanh}}, and not {text!r}")
        if name and isinstance(value, Mapping):
            raise TypeError(f"the functions under {text!r} would have two names: that one, and {name!r}")
        more = keyed(value, text) if isinstance(value, Mapping) else {Key.of_text(text, name): value}
        if table.keys() & more.keys():
            raise ValueError(f"{text!r} is given twice")
        table |= more
    if not table:
        raise ValueError("there is no function to measure")
    return table


def found_again(title: str, address: str | None) -> Functions:
    advice = "Install cloudpickle and measure it again with db=, or give the input to ulpscope.measure as inputs=."
    if address is None or address.startswith(_NOT_KEPT):
        raise SystemExit(f"No copy of {title} was kept. {advice}")
    try:
        if address == _INSTALLED:
            return Functions(pkgutil.resolve_name(title), None)
        kept = Path(os.fsdecode(urllib.parse.unquote_to_bytes(address)))
        sys.path[:], frameworks, content = pickle.loads(kept.read_bytes())
        for name in ["torch"] if frameworks is True else frameworks or []:
            importlib.import_module(name)
        functions: Functions = pickle.loads(content)
    except (OSError, ImportError, AttributeError) as error:
        raise SystemExit(f"{title} cannot be loaded: {error}. {advice}") from None
    return functions
