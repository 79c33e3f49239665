"""Processes that heedbench starts for itself. None outlives the process that started it."""

import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from urllib.parse import urlsplit

from ._errors import HeedbenchError


def free_port(preferred: int = 0) -> int:
    try:
        with socket.create_server(("127.0.0.1", preferred)) as listener:
            return listener.getsockname()[1]
    except OSError:
        if not preferred:
            raise
        return free_port()


def when_orphaned(parent: int, action: Callable[[], object]) -> None:
    """Act, in the background, once the given process is no longer this one's parent."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        action()

    threading.Thread(target=watch, daemon=True).start()


class ChildServer:
    """A server in a session of its own, so that Ctrl-C reaches only us and we choose when it stops."""

    def __init__(self, title: str, command: list[str], env: Mapping[str, str]) -> None:
        self._title = title
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - closed by stop()
        self._process = subprocess.Popen(
            [sys.executable, "-IS", str(Path(__file__).with_name("_end_with_parent.py")), *command],
            stdin=subprocess.PIPE,
            stdout=self._log,
            stderr=subprocess.STDOUT,
            env=env,
            start_new_session=True,
        )

    def wait_until_up(self, health_url: str, seconds: float) -> None:
        """Wait until the URL answers 200. Raises HeedbenchError if the server exits or time runs out.

        It asks with http.client, which needs no certificates and knows no proxy.
        """
        deadline, url = time.monotonic() + seconds, urlsplit(health_url)
        while self._process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError, HTTPException), closing(HTTPConnection(url.netloc, timeout=5)) as server:
                server.request("GET", url.path)
                if server.getresponse().status == 200:
                    return
            time.sleep(0.1)
        self._log.seek(0)
        lines = self._log.read().decode(errors="replace").strip().splitlines()
        cause = next((line for line in reversed(lines) if "Error" in line), " ".join(lines[-3:]))
        raise HeedbenchError(f"{self._title} did not start: {cause[:500]}")

    def stop(self) -> None:
        self._process.communicate()  # closes its input, and waits
        self._log.close()
