"""`warm_client.py FOLDER PYTHON SCRIPT` stands in for `PYTHON SCRIPT`, which a warm server runs.

It starts once for each job, so it imports little, and nothing of cxrgen.
"""

import json
import os
import signal
import socket
import sys


def main(folder: str, command: list[str]) -> int:
    server = socket.socket(socket.AF_UNIX)
    address = f"{folder}/{os.environ.get('OMP_NUM_THREADS')}"
    is_script = command[:-1] == [sys.executable]
    if not is_script or server.connect_ex(address):
        os.execvp(command[0], command)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the job itself.
    socket.send_fds(server, [b"."], [sys.stdout.fileno(), sys.stderr.fileno()])
    request = {"script": command[-1], "environment": dict(os.environ)}
    server.sendall(json.dumps(request).encode() + b"\n")
    status = int(server.makefile().readline() or 1)
    if status < 0:
        print(f"Error: the job was ended by {signal.Signals(-status).name}.", file=sys.stderr)
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
