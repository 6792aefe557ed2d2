"""A redis-server of one's own, on a free loopback port, for tests and benchmarks."""

import atexit
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from tempfile import TemporaryDirectory

import redis

_STARTUP_SECONDS = 20


class PrivateRedis:
    def __init__(self) -> None:
        if not (program := shutil.which("redis-server")):
            raise FileNotFoundError("redis-server is not on PATH: install Redis 6.2 or newer")
        self._folder = TemporaryDirectory()
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self.url = f"redis://127.0.0.1:{port}"
        self._command = [program, "--bind", "127.0.0.1", "--port", str(port), "--dir", self._folder.name]
        # With the default, `everysec`, Redis answers before it writes while the disk is busy, and a kill loses that.
        self._command += ["--appendonly", "yes", "--appendfsync", "no", "--save", ""]
        atexit.register(self.close)
        self.start()

    def start(self) -> None:
        self._process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL)
        deadline = time.monotonic() + _STARTUP_SECONDS
        while time.monotonic() < deadline and self._process.poll() is None:
            with suppress(redis.ConnectionError), redis.Redis.from_url(self.url, retry=None) as client:
                client.ping()
                return
            time.sleep(0.01)
        raise RuntimeError("redis-server did not start")

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        atexit.unregister(self.close)
        self.kill()
        self._folder.cleanup()
