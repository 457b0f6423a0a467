"""Runs a command of the program, and answers its batches with functions in this process."""

import copy
import functools
import json
import mmap
import os
import re
import selectors
import shlex
import socket
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np

from ._arrays import Array, Shape, call, call_on_host, dtype_of, is_of_torch
from ._cards import OnCard
from ._functions import Functions, found_again
from ._program import UlpscopeError, check_status, find_program
from ._rounding import is_directed, require_no_jax, rounding_in

_COUNT = struct.Struct("<Q")
_MOST_MESSAGE_BYTES = 1 << 16
# As drivers/external/shared_batch.h has them.
_SHARED_FLAG = 1 << 63
_SHARED_HEADER_BYTES = 64


def _take_shared(path: str) -> mmap.mmap | None:
    """None where this process cannot reach the worker's memory, as from another container."""
    with suppress(OSError), open(path, "r+b") as file:
        memory = mmap.mmap(file.fileno(), 0)
        memory[0] = 1
        return memory
    return None


class _Client:
    """One cell in one worker, by the protocol of --command. `pipes` are for its requests and its answers."""

    def __init__(self, functions: Functions, variables: Mapping[str, str], pipes: Sequence[int], resources: ExitStack):
        self.resources = resources
        self.requests = resources.enter_context(os.fdopen(pipes[0], "rb"))
        self.answers = resources.enter_context(os.fdopen(pipes[1], "wb", buffering=0))
        self.shared = _take_shared(variables.get("ULPSCOPE_SHARED", ""))
        self.function = functions.for_cell(variables)
        tensors = True if functions.tensors is None and is_of_torch(self.function) else functions.tensors
        self.operand_types = variables["ULPSCOPE_OPERAND_TYPES"].split(",")
        self.result_type = variables["ULPSCOPE_RESULT_TYPE"]
        self.operand_dtypes = [dtype_of(name) for name in self.operand_types]
        self.result_dtype = dtype_of(self.result_type)
        # A function for sincos may give both results.
        self.result = {"sincos.sin": 0, "sincos.cos": 1}.get(variables["ULPSCOPE_OP"][: len("sincos.sin")])
        self.rounding = variables["ULPSCOPE_ROUNDING"]
        # A narrowing is told its mode, and may round by itself.
        self.needs_mode = is_directed(self.rounding) and "truncf." not in variables["ULPSCOPE_OP"]
        self.caller: Callable[[list[Array]], object] = functools.partial(call_on_host, self._in_mode, tensors)
        if functions.card is not None:
            if self.needs_mode:
                raise UlpscopeError(
                    f"a card does not follow the CPU's rounding mode, so it cannot round {self.rounding}"
                )
            self.caller = OnCard(self._in_mode, functions.card, tensors)

    def _in_mode(self, *operands: object) -> object:
        with rounding_in(self.rounding):
            given = self.function(*operands)
        if self.needs_mode:
            require_no_jax(lambda: self.function(*map(copy.copy, operands)))
        return given[self.result] if isinstance(given, tuple) and self.result is not None else given

    def _read_shapes(self, count: int) -> tuple[list[Shape], Shape]:
        """Those of the operands and of the result. A request for rows gives their length next."""
        if not any(name.startswith("row<") for name in self.operand_types):
            return [(count,)] * len(self.operand_types), (count,)
        length = int.from_bytes(self.requests.read(_COUNT.size), "little")
        by_role: dict[str, Shape] = {"row": (count, length), "weights": (length,)}
        shapes = [by_role.get(name.partition("<")[0], ()) for name in self.operand_types]
        return shapes, by_role.get(self.result_type.partition("<")[0], (count,))

    def _send(self, *pieces: memoryview) -> None:
        # If the worker has gone, the program says why.
        with suppress(BrokenPipeError):
            for piece in pieces:
                while piece:
                    piece = piece[self.answers.write(piece) :]

    def _answer_shared(self, memory: mmap.mmap, count: int) -> None:
        arrays: list[Array] = []
        offset = _SHARED_HEADER_BYTES
        for dtype in [*self.operand_dtypes, self.result_dtype]:
            arrays.append(np.frombuffer(memory, np.uint8, count * dtype.itemsize, offset).view(dtype))
            offset += arrays[-1].nbytes
        # The function may keep what it is given.
        operands = [array.copy() for array in arrays[:-1]]
        results = call(self.caller, operands, self.result_dtype, (count,))
        arrays[-1].view(np.uint8)[:] = results.view(np.uint8)
        self._send(memoryview(_COUNT.pack(count) + b"done"))

    def answer(self) -> bool:
        """False when there are no more batches."""
        header = self.requests.read(_COUNT.size)
        if len(header) < _COUNT.size:
            return False
        (count,) = _COUNT.unpack(header)
        if self.shared is not None and count & _SHARED_FLAG:
            self._answer_shared(self.shared, count ^ _SHARED_FLAG)
            return True
        shapes, result_shape = self._read_shapes(count)
        operands = list(map(np.empty, shapes, self.operand_dtypes))
        for operand in operands:
            if self.requests.readinto(operand.reshape(-1).view(np.uint8).data) < operand.nbytes:
                return False
        results = call(self.caller, operands, self.result_dtype, result_shape).reshape(-1)
        self._send(memoryview(header), results.view(np.uint8).data, memoryview(b"done"))
        return True


def _accept(listener: socket.socket, functions: Functions, resources: ExitStack) -> _Client:
    own = resources.enter_context(ExitStack())
    relay = own.enter_context(listener.accept()[0])
    message, pipes, _, _ = socket.recv_fds(relay, _MOST_MESSAGE_BYTES, 2)
    return _Client(functions, json.loads(message), pipes, own)


def _serve(process: subprocess.Popen[bytes], listener: socket.socket, functions: Functions) -> None:
    # Once glibc has freed so large a block, it keeps those of a batch, which it would map afresh each time.
    np.empty(1 << 23, np.uint8)
    with ExitStack() as resources, selectors.DefaultSelector() as selector:
        selector.register(listener, selectors.EVENT_READ)
        while process.poll() is None:
            for key, _ in selector.select(timeout=0.05):
                if key.data is None:
                    client = _accept(listener, functions, resources)
                    selector.register(client.requests, selectors.EVENT_READ, client)
                elif not key.data.answer():
                    selector.unregister(key.fileobj)
                    key.data.resources.close()


def serve_alone() -> None:
    """Answers for the function that the arguments name, when no Python process has started the program."""
    pipes = [os.dup(0), os.dup(1)]
    # What the function prints must not get among its answers.
    os.dup2(2, 1)
    if re.search("64|index", os.environ["ULPSCOPE_OPERAND_TYPES"] + os.environ["ULPSCOPE_RESULT_TYPE"]):
        os.environ.setdefault("JAX_ENABLE_X64", "1")
    functions = found_again(sys.argv[1], sys.argv[2] if len(sys.argv) > 2 else None)
    with ExitStack() as resources:
        client = _Client(functions, os.environ, pipes, resources)
        while client.answer():
            pass


def run_with(functions: Functions, arguments: list[str], address: str | None) -> str:
    """Returns the program's output. An exception of a function ends the program, and goes on to the caller."""
    relay = [sys.executable, "-I", "-S", str(Path(__file__).with_name("_relay.py")), functions.title()]
    command = [find_program(), *arguments, "--command", shlex.join([*relay, address] if address else relay)]
    with ExitStack() as resources:
        folder = Path(resources.enter_context(tempfile.TemporaryDirectory()))
        listener = resources.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET))
        # A socket's path may have only 107 bytes, and a batch system's TMPDIR is often longer.
        descriptor = os.open(folder, os.O_PATH)
        resources.callback(os.close, descriptor)
        listener.bind(f"/proc/self/fd/{descriptor}/caller")
        listener.listen()
        output, errors = (resources.enter_context((folder / name).open("wb")) for name in ("output", "errors"))
        environment = os.environ | {"ULPSCOPE_CALLER": str(folder)}
        process = resources.enter_context(subprocess.Popen(command, stdout=output, stderr=errors, env=environment))
        resources.callback(process.kill)
        _serve(process, listener, functions)
        check_status(process.returncode, (folder / "errors").read_text("utf-8", "replace"))
        return (folder / "output").read_text("utf-8")
