"""The subject's process: its lines in and out, what went wrong with it, and its end."""

import atexit
import os
import signal
import subprocess
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from os import PathLike
from tempfile import TemporaryFile

from pydantic import BaseModel, ValidationError

from swarm_tck._util.errors import KitError
from swarm_tck._util.text import first_problem, short
from swarm_tck.harness.command.protocol import SAID, Ask, Said
from swarm_tck.model.http import MOST_REQUEST_BYTES

_GRACE_SECONDS = 1.0
_STDERR_TAIL = 1500


def parse_line(line: bytes) -> Said:
    try:
        return SAID.validate_json(line)
    except ValidationError as error:
        shown = short(line[:2000].decode(errors="replace").strip(), 200)
        if not line.lstrip().startswith(b"{"):
            raise KitError(f"printed a line that is not a message: `{shown}`. Send logs to standard error") from None
        raise KitError(f"sent a message that breaks the protocol, at {first_problem(error)}: `{shown}`") from None


class Process:
    def __init__(self, command: Sequence[str | PathLike[str]], cwd: str | PathLike[str] | None) -> None:
        self.listeners: dict[int, Callable[[Said | None], object]] = {}
        """By id. Each is called on the reader's thread, with None once the process can say no more."""
        self.fault = ""
        self._name = subprocess.list2cmdline(command)
        # A file, not a pipe: whatever was written before a reply can be read once that reply is in.
        self._stderr = TemporaryFile("a+b")  # noqa: SIM115 (closed with the process)
        self._stderr_read = 0
        self._stderr_tail = ""
        try:
            self._child = subprocess.Popen(
                command,
                cwd=cwd,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._stderr,
                start_new_session=True,
            )
        except OSError as error:
            self._stderr.close()
            raise KitError(f"the command `{self._name}` can't be started: {error}") from None
        atexit.register(self.close)
        threading.Thread(target=self._read, name="swarm-tck-command", daemon=True).start()
        threading.Thread(target=self._await_exit, name="swarm-tck-command", daemon=True).start()

    def send(self, message: BaseModel) -> None:
        assert self._child.stdin
        line = message.line() if isinstance(message, Ask) else message.model_dump_json()
        with suppress(OSError, ValueError):  # it has died, which the reader reports
            self._child.stdin.write(line.encode() + b"\n")
            self._child.stdin.flush()

    def new_stderr(self) -> str:
        self._stderr.seek(self._stderr_read)
        data = self._stderr.read()
        self._stderr_read += len(data)
        text = data.decode(errors="replace")
        self._stderr_tail = (self._stderr_tail + text)[-_STDERR_TAIL:]
        return text

    def check(self) -> None:
        if self.fault:
            self.new_stderr()
            lines = "".join(f"\n  {short(line)}" for line in self._stderr_tail.splitlines())
            tail = f" Its standard error ends:{lines}" if lines else ""
            raise KitError(f"the command `{self._name}` {self.fault}.{tail}")

    def close(self) -> None:
        atexit.unregister(self.close)
        self._kill()
        self._child.wait()
        assert self._child.stdin
        with suppress(OSError):
            self._child.stdin.close()
        self._stderr.close()

    def _kill(self) -> None:
        """End the whole group, where the system has groups, since commands such as npx start children."""
        with suppress(OSError):
            if hasattr(os, "killpg"):
                os.killpg(self._child.pid, signal.SIGKILL)
        self._child.kill()

    def _await_exit(self) -> None:
        self._child.wait()
        self._kill()  # a child that it left behind would hold the pipe open

    def _read(self) -> None:
        assert self._child.stdout
        with self._child.stdout as output:
            try:
                while line := output.readline(MOST_REQUEST_BYTES):
                    if line.strip() and (listener := self.listeners.get((said := parse_line(line)).id)):
                        listener(said)
                fault = f"exited with code {self._child.wait(_GRACE_SECONDS)}"
            except subprocess.TimeoutExpired:
                fault = "closed its standard output"
            except KitError as error:
                fault = str(error)
        self.fault = self.fault or fault
        for listener in list(self.listeners.values()):
            listener(None)
