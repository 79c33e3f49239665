"""Each model's first request, sent before anything slow starts, so that a mistake shows at once."""

import logging
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from ..core import HeedbenchError
from ..endpoints import Fault, Reply, import_sdk
from ..store import Store
from ._blocking import run_blocking
from ._limits import Limits
from ._requests import Request, image_names
from ._results import Result, new_run_id
from .asking import KnownReplies, Session
from .conversations import converse
from .planning import CheckedRun, Selection, results_of, save_image

WAIT_SECONDS = 1.5  # for a server to refuse. A reply that takes longer arrives while the run starts
log = logging.getLogger("heedbench")


@dataclass(frozen=True)
class EarlyStart:
    """A run that has sent its first requests. Its session holds their cost, and the clients they opened."""

    run_id: str
    session: Session
    first_requests: list[Future[Fault | None]]

    def finish(self) -> None:
        """Wait for the first replies and close the session, so that Dask's workers find them in the store."""
        wait(self.first_requests)
        self.session.__exit__(None)


_waiting: ContextVar[list[EarlyStart]] = ContextVar("early_start")


def take_early_start() -> EarlyStart | None:
    """The EarlyStart of the enclosing `first_requests` block, for the first caller only, or else None.

    It is passed in a context variable, since a flow's parameters could not carry it.
    """
    waiting = _waiting.get([])
    return waiting.pop() if waiting else None


@contextmanager
def first_requests(store: Store, checked: CheckedRun) -> Iterator[None]:
    """Send each model's first request, then run the block, which calls the flow.

    Raises if no model can be asked, unless the run allows unanswered requests.
    """
    options, run_id = checked.options, new_run_id()
    results = results_of(checked.waves()[0] if options.stop_early else checked, run_id)
    with Session(store, [], Limits.of(options), options.batch) as session:
        sent: dict[str, Future[Fault | None]] = {}
        for result, selection in results:
            # A model with no URL has no address or key to get wrong.
            if result.model.address.base_url and result.model.name not in sent:
                known = KnownReplies(store, result)
                if request := run_blocking(_first_missing(result, selection, known)):
                    for name in image_names(request.messages):
                        save_image(store, selection.suite, name)
                    import_sdk(result.model.address)  # now, so that the wait below is for the server alone
                    sent[result.model.name] = session.ask_early(request, known)
        wait(sent.values(), WAIT_SECONDS)
        stops = {name: fault for name, future in sent.items() if future.done() and (fault := future.result())}
        if len(stops) == len({result.model.name for result, _ in results}) and not options.allow_unanswered:
            raise HeedbenchError(" ".join(_sentences(stops)))
        for sentence in _sentences(stops):
            log.warning(sentence)
        token = _waiting.set([EarlyStart(run_id, session, list(sent.values()))])
        del results, checked
        try:
            yield
        finally:
            _waiting.reset(token)


async def _first_missing(result: Result, selection: Selection, known: KnownReplies) -> Request | None:
    missing: list[Request] = []

    async def look_up(request: Request) -> Reply:
        if not (reply := known.find(request)):
            missing.append(request)
        return reply or Reply("unasked")

    for cell, examples in selection.examples.items():
        for example in examples:
            await converse(result, cell, example, look_up, tools=known.tool_results)
            if missing:
                return missing[0]
    return None


def _sentences(stops: dict[str, Fault]) -> list[str]:
    """A message for each distinct fault, naming the models that it stops: an endpoint's often fail alike."""
    causes = {
        str(fault): [name for name in stops if str(stops[name]) == str(fault)] for fault in stops.values()
    }
    return [f"{', '.join(names)} cannot be asked. {cause}" for cause, names in causes.items()]
