"""Starts Python scripts as forks of a process that has imported the SDK and other libraries, which
spares each of hundreds of bots a second. Run as a script, this is that process."""

import functools
import gc
import importlib
import json
import os
import runpy
import select
import signal
import socket
import subprocess
import sys

PRELOADED = (
    *("copilot", "requests", "markdown_it", "yaml", "psutil", "regex", "Stemmer", "sqlite3"),
    *("cryptography.hazmat.primitives.serialization", "cryptography.hazmat.primitives.ciphers"),
    *("opentelemetry.trace", "opentelemetry.propagate", "pydantic.fields", "pydantic.json_schema"),
    *("http.server", "html.parser", "logging.handlers", "multiprocessing", "difflib", "optparse"),
)


class Fork:
    """As much of subprocess.Popen as the harness uses."""

    def __init__(self, script, arguments, directory, env):
        self.returncode = None
        self._line, theirs = socket.socketpair()
        order = json.dumps([[str(script), *map(str, arguments)], str(directory), env])
        with theirs:
            socket.send_fds(_parent(env["PYTHONPATH"]), [order.encode()], [theirs.fileno()])
        self.pid = self._number()

    def poll(self, timeout=0):
        if self.returncode is None and select.select([self._line], [], [], timeout)[0]:
            self.returncode = self._number()
            self._line.close()
        return self.returncode

    def wait(self, timeout=None):
        if self.poll(timeout) is None:
            raise subprocess.TimeoutExpired(str(self.pid), timeout)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def _number(self):
        return int(self._line.recv(16, socket.MSG_WAITALL))


@functools.cache
def _parent(python_path):
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    theirs.setblocking(True)
    with theirs:
        subprocess.Popen(
            [sys.executable, "-P", __file__],
            stdin=theirs,
            stdout=subprocess.DEVNULL,
            env={"PYTHONPATH": python_path},
        )
    return ours


def _next_order():
    """Returns only in a fork. The parent ends when the tests do."""
    orders = socket.socket(fileno=os.dup(0))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while (order := socket.recv_fds(orders, 2**16, 1))[0]:
        (line,) = order[1]
        if not os.fork():
            orders.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            if pid := os.fork():
                os.write(line, b"%16d" % pid)
                os.write(line, b"%16d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
                os._exit(0)
            os.close(line)
            return json.loads(order[0])
        os.close(line)
    os._exit(0)


if __name__ == "__main__":
    for name in PRELOADED:
        importlib.import_module(name)
    gc.freeze()
    sys.argv, directory, env = _next_order()
    os.chdir(directory)
    os.environ.update(env)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with open(os.devnull) as nothing, open("console.log", "a") as console:
        for file, number in ((nothing, 0), (console, 1), (console, 2)):
            os.dup2(file.fileno(), number)
    runpy.run_path(sys.argv[0], run_name="__main__")
