"""A Prefect server of our own, for users who have configured none. It imports no Prefect, to start early."""

import atexit
import os
import secrets
import sys
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from pathlib import Path
from urllib.request import getproxies

from filelock import FileLock

from ..core import ChildServer, cache_folder, free_port

LASTING_PORT = 4200
STARTUP_SECONDS = 300  # the first start also builds its database
_RUNS_PASSWORD = f"heedbench:{secrets.token_hex(16)}"
# By default the server writes each change of a task's state by itself. A task with tags that starts meanwhile
# finds SQLite locked, and waits two seconds or more.
IN_BATCHES = {
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "500",
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_BATCH_SIZE": "500",
}
_servers: dict[bool, Future[str]] = {}  # by whether it is lasting


def start_server_early() -> None:
    """Start our server while Prefect is still being imported, unless Prefect's settings name another."""
    if not os.environ.get("PREFECT_API_URL"):
        own_server(False, dict, "--unless-configured")


def own_server(lasting: bool, settings: Callable[[], Mapping[str, str]], *options: str) -> Future[str]:
    """Start our server if it is not running, and return a future of its API's address, set once it answers.

    The server ends with this process. A lasting one also runs schedules.
    `settings` gives Prefect's settings as environment variables, and `options` are for _server_main.py.
    """

    def start(address: Future[str]) -> None:
        try:
            address.set_result(_start(lasting, settings(), *options))
        except Exception as error:
            address.set_exception(error)

    if lasting not in _servers or (_servers[lasting].done() and _servers[lasting].exception()):
        _servers[lasting] = Future()
        threading.Thread(target=start, args=[_servers[lasting]], daemon=True).start()
    return _servers[lasting]


def password(lasting: bool) -> str:
    """Our server's USER:PASSWORD. Without one, any user of the machine could read logs and start flow runs.

    A lasting server keeps its password, in a file that only its owner can read, since others send it events.
    """
    if not lasting:
        return _RUNS_PASSWORD
    file = password_file()
    file.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(file.with_suffix(".lock")):
        file.touch(mode=0o600)
        if not file.read_text().strip():
            file.write_text(f"heedbench:{secrets.token_hex(16)}")
        return file.read_text().strip()


def password_file() -> Path:
    return cache_folder() / "serve" / "password"


def _start(lasting: bool, settings: Mapping[str, str], *options: str) -> str:
    port = free_port(LASTING_PORT if lasting else 0)
    url = f"http://127.0.0.1:{port}/api"
    # By default a run that waits for its turn asks only every 30 seconds.
    env = {"PREFECT_SERVER_DEPLOYMENTS_CONCURRENCY_SLOT_WAIT_SECONDS": "5", **IN_BATCHES}
    env |= {**os.environ, **settings}
    env |= {"PREFECT_SERVER_ANALYTICS_ENABLED": "false", "DO_NOT_TRACK": "1"}
    env |= dict.fromkeys(("PREFECT_SERVER_API_AUTH_STRING", "PREFECT_API_AUTH_STRING"), password(lasting))
    env |= {"PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "ERROR"}
    env |= {"no_proxy": "127.0.0.1," + getproxies().get("no", "")}
    if lasting:
        env, options = env | {"PREFECT_API_URL": url}, (*options, "--lasting")
    else:
        env |= {"PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false"}  # a run uses none
    command = [sys.executable, "-P", str(Path(__file__).with_name("_server_main.py")), str(port)]
    server = ChildServer("The Prefect server", [*command, *options], env)
    atexit.register(server.stop)
    server.wait_until_up(f"{url}/health", STARTUP_SECONDS)
    return url
