"""Pointing a flow at the configured Prefect server, or else at our own."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import ParamSpec, TypeVar
from urllib.parse import urlsplit
from urllib.request import getproxies

import httpx
from prefect import Flow, get_client
from prefect.concurrency.asyncio import ConcurrencySlotAcquisitionError
from prefect.context import FlowRunContext
from prefect.exceptions import PrefectHTTPStatusError
from prefect.settings import (
    PREFECT_API_AUTH_STRING,
    PREFECT_API_URL,
    get_current_settings,
    temporary_settings,
)

from ..core import HeedbenchError, InputError
from ._logging import log
from ._own_server import own_server, password

P = ParamSpec("P")
R = TypeVar("R")
_changing_proxies = threading.RLock()


@contextmanager
def prefect_server(*, lasting: bool = False) -> Iterator[str]:
    """Yield the configured API's address, or else start our own server and point this block alone at it."""
    settings = get_current_settings()
    if url := settings.api.url:
        check_reachable(url)
        yield url
        return
    address = own_server(lasting, lambda: settings.to_environment_variables(exclude_unset=True))
    if not address.done():
        log.info("Starting a Prefect server, since PREFECT_API_URL names none.")
    with pointed_at_own_server(url := address.result(), password(lasting)):
        yield url


@contextmanager
def pointed_at_own_server(url: str, its_password: str) -> Iterator[None]:
    with (
        temporary_settings({PREFECT_API_URL: url, PREFECT_API_AUTH_STRING: its_password}),
        _with_no_proxy(url),
    ):
        yield


@contextmanager
def _with_no_proxy(url: str) -> Iterator[None]:
    """Exempt only this host and port from HTTP_PROXY, which Prefect's clients obey even on loopback."""
    if not getproxies():
        yield
        return
    with _changing_proxies:
        before = os.environ.get("no_proxy")
        os.environ["no_proxy"] = ",".join(filter(None, [getproxies().get("no"), urlsplit(url).netloc]))
        try:
            yield
        finally:
            if before is None:
                del os.environ["no_proxy"]
            else:
                os.environ["no_proxy"] = before


def check_reachable(url: str) -> None:
    with get_client(sync_client=True) as client:
        if error := client.api_healthcheck():
            raise InputError(f"No Prefect server answers at {url} ({error}). Check PREFECT_API_URL.")


class SelfServingFlow(Flow[P, R]):
    """A flow that starts our own Prefect server when it is called with none configured.

    Prefect would start one too, but gives up on a slow first start, and leaves it running after a kill.
    """

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:  # pyright: ignore[reportIncompatibleMethodOverride]
        in_a_flow = FlowRunContext.get()  # a user's flow that calls this one has a server already
        with nullcontext() if in_a_flow else prefect_server():
            try:
                return super().__call__(*args, **kwargs)
            except (ConcurrencySlotAcquisitionError, PrefectHTTPStatusError, httpx.TransportError) as error:
                cause = str(error.__cause__ or error).partition("\n")[0] or type(error).__name__
                advice = "The replies so far are stored, and the same command goes on from there."
                raise HeedbenchError(
                    f"The Prefect server failed during the run: {cause}. {advice}"
                ) from error


def self_serving_flow(name: str) -> Callable[[Callable[P, R]], SelfServingFlow[P, R]]:
    return lambda function: SelfServingFlow(
        function, name=name, persist_result=False, validate_parameters=False
    )
