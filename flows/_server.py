"""A Prefect server of our own, for users who have configured none."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import ParamSpec, TypeVar

from filelock import FileLock
from prefect import Flow, get_client
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings

from ..core import ChildServer, InputError, free_port

LASTING_PORT = 4200
STARTUP_SECONDS = 300  # the first start also builds its database

P = ParamSpec("P")
R = TypeVar("R")


@contextmanager
def prefect_server(*, lasting: bool = False) -> Iterator[str]:
    """The API's address, while it is in force. A lasting server has the UI, and runs schedules."""
    settings = get_current_settings()
    if settings.api.url:
        check_reachable(settings.api.url)
        yield settings.api.url
        return
    port = free_port(LASTING_PORT if lasting else 0)
    url = f"http://127.0.0.1:{port}/api"
    env = os.environ | settings.to_environment_variables(exclude_unset=True)
    env |= {"PREFECT_SERVER_ANALYTICS_ENABLED": "false", "DO_NOT_TRACK": "1", "PREFECT__SERVER_FINAL": "1"}
    env |= {"PREFECT_API_URL": url} if lasting else {"PREFECT__SERVER_EPHEMERAL": "1"}
    env |= {"PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "ERROR"}
    command = [sys.executable, "-P", "-m", "uvicorn", "--factory", "prefect.server.api.server:create_app"]
    command += ["--host=127.0.0.1", f"--port={port}", "--log-level=error"]
    settings.home.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        with FileLock(settings.home / "heedbench.lock"):  # two first starts would both build the database
            server = ChildServer("The Prefect server", command, env)
            stack.callback(server.stop)
            server.wait_until_up(f"{url}/health", STARTUP_SECONDS)
        stack.enter_context(temporary_settings({PREFECT_API_URL: url}))
        stack.callback(EventsWorker.drain_all, timeout=10)
        stack.callback(APILogWorker.drain_all, timeout=10)
        yield url


def check_reachable(url: str) -> None:
    with get_client(sync_client=True) as client:
        if error := client.api_healthcheck():
            raise InputError(
                f"No Prefect server answers at {url}: {error}. Start it, or unset PREFECT_API_URL."
            )


class SelfServingFlow(Flow[P, R]):
    """A flow that brings a server when it is called with none configured.

    Prefect would start one too, but gives up on a slow first start, and leaves it running after a kill.
    """

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:  # pyright: ignore[reportIncompatibleMethodOverride]
        with prefect_server():
            return super().__call__(*args, **kwargs)


def self_serving_flow(name: str) -> Callable[[Callable[P, R]], SelfServingFlow[P, R]]:
    return lambda function: SelfServingFlow(function, name=name, persist_result=False)
