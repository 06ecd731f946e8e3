"""A process that imports libraries once, and runs each job in a fork of itself.

Its arguments are a listening socket and the libraries. It ends when its input closes. It never
imports cxrgen's stages: a job must run the code that is on disk, of which it takes a digest.
"""

import gc
import json
import multiprocessing
import os
import runpy
import signal
import socket
import sys
import tempfile
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess


def load(libraries: list[str]) -> None:
    gc.disable()
    for name in libraries:
        with suppress(Exception):  # It is no module, or a job that needs it will report the fault.
            import_module(name)
    gc.freeze()  # Or each fork's collector would walk, and so copy, all that is loaded.
    gc.enable()


def serve(listener: socket.socket) -> None:
    jobs: dict[socket.socket, BaseProcess] = {}
    while True:
        ready = wait([sys.stdin.fileno(), listener, *jobs, *(j.sentinel for j in jobs.values())])
        closing = sys.stdin.fileno() in ready
        for client, job in list(jobs.items()):
            if closing or client in ready:  # Nobody waits for the job any more.
                job.kill()
            elif job.sentinel not in ready:
                continue
            job.join()
            with client, suppress(OSError):
                client.sendall(b"%d\n" % job.exitcode)  # type: ignore[str-format]
            del jobs[client]
        if closing:
            return
        if listener in ready:
            client = listener.accept()[0]
            with suppress(ConnectionError, ValueError):  # The client was killed while it waited.
                jobs[client] = _start(client, [listener, client, *jobs])


def _start(client: socket.socket, sockets: list[socket.socket]) -> BaseProcess:
    streams = socket.recv_fds(client, 1, 2)[1]
    try:
        with client.makefile("rb") as lines:
            request = json.loads(lines.readline())
        fork = multiprocessing.get_context("fork")
        job = fork.Process(target=_run, args=(streams, sockets), kwargs=request)
        job.start()
        return job
    finally:
        for stream in streams:
            os.close(stream)


def _run(
    streams: list[int], sockets: list[socket.socket], script: str, environment: dict[str, str]
) -> None:
    for inherited in sockets:
        inherited.close()
    for number, stream in enumerate(streams, start=1):
        os.dup2(stream, number)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.environ.update(environment)
    tempfile.tempdir = None  # The job's TMPDIR.
    sys.argv = [script]
    runpy.run_path(script, run_name="__main__")


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    load(sys.argv[2:])
    serve(socket.socket(fileno=int(sys.argv[1])))
    os._exit(0)  # Unloading torch takes a second, for which the run would wait.
