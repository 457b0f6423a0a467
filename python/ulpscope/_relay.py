"""The program that ulpscope starts for a Python function. It hands its pipes to the process that has the function."""

import json
import os
import socket
import sys


def main() -> None:
    if "ULPSCOPE_CALLER" not in os.environ:
        # A printed command has been run by itself. This Python was started without its packages.
        parent = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
        start = f"import sys; sys.path.append({parent!r}); from ulpscope._serving import serve_alone; serve_alone()"
        os.execv(sys.executable, [sys.executable, "-c", start, *sys.argv[1:]])
    variables = {name: value for name, value in os.environ.items() if name.startswith("ULPSCOPE_")}
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as caller:
        os.chdir(os.environ["ULPSCOPE_CALLER"])
        caller.connect("caller")
        socket.send_fds(caller, [json.dumps(variables).encode()], [0, 1])
        caller.recv(1)


if __name__ == "__main__":
    main()
