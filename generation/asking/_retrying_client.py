"""Buying one model's replies: once each, patiently, and within the budget."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial

from ...endpoints import (
    BATCH_DISCOUNT,
    SESSION_LOST,
    Availability,
    EndpointLimits,
    Fault,
    Kind,
    ModelClient,
    Prompt,
    Reply,
    Tries,
    reply_for,
)
from ...store import Store
from .._requests import Request, image_names
from .._results import Result
from ._batches import Batches
from ._budget import Budget, Charge, NotSent
from ._cache_order import CacheOrder
from ._image_costs import ImageCosts
from ._images import Images
from ._rejections import Rejections
from ._reply_writer import ReplyWriter, SentRequest
from ._stored_replies import KnownReplies

MAX_BATCHES_A_REQUEST = 10
log = logging.getLogger("heedbench")


@dataclass
class SessionParts:
    """What all of a session's models have in common."""

    store: Store
    budget: Budget
    writer: ReplyWriter
    images: Images
    use_batches: bool
    logs_stops: bool = False
    collected: set[str] = field(default_factory=set)  # the folders whose open batches have been picked up


class RetryingClient:
    """Asks for the replies of one model in one snapshot."""

    def __init__(
        self, result: Result, known: KnownReplies, limits: EndpointLimits, shared: SessionParts
    ) -> None:
        self.model, self.known, self._limits, self._shared = result.model, known, limits, shared
        self._client = ModelClient(self.model)
        self.batches = Batches(result, self._client, shared.store, shared.writer)
        self.availability = Availability(self.model.address, limits)
        self.stop: Fault | None = None  # why the model is asked no more
        self._rejections = Rejections()
        self._bought: dict[str, Reply] = {}
        self._under_way: dict[str, asyncio.Event] = {}
        self._own_sessions: set[str | None] = {None}  # the ids of those that this client has opened
        self._image_costs, self._cache_order = ImageCosts(self.model.traits), CacheOrder()
        self._knows_parameters = False
        self._finding_out = asyncio.Lock()

    async def ask(self, request: Request) -> Reply:
        shared_key = request.shared_key()
        if stored := self.known.find(request, shared_key):
            return stored
        if request.session and request.session.conversation_id not in self._own_sessions:
            return Reply("unasked", error=SESSION_LOST)  # a run that was stopped may have sent this turn
        key = request.key(shared_key)
        while equal_request := self._under_way.get(key):
            await equal_request.wait()
        if key not in self._bought:
            self._under_way[key] = asyncio.Event()
            try:
                reply = await self.batches.sent_earlier(key, shared_key) or await self._send(request, key)
            except (NotSent, Fault) as stop:
                reply = Reply("unasked", error=str(stop))
            finally:
                self._under_way.pop(key).set()
            self._bought[key] = reply
            self._own_sessions.add(reply.conversation_id)
        return self._bought[key]

    async def close(self) -> None:
        self.batches.close()
        await self._client.close()

    async def _send(self, request: Request, key: str) -> Reply:
        self._check_may_send(request)
        self._shared.budget.count_request()
        if self._shared.use_batches:
            return await self._first_of_the_batches(request, key) or await self._in_batches(request, key)
        if self.model.is_application or self.model.address.is_local:  # these have no prompt cache
            return await self._directly(request, key)
        async with self._cache_order.turn(request):
            return await self._directly(request, key)

    async def _first_of_the_batches(self, request: Request, key: str) -> Reply | None:
        """Send the first request live, to learn what the model requires before a day is spent on a batch.

        Returns None for every later request, and for a first one that got no answer.
        """
        async with self._finding_out:
            if self._knows_parameters:
                return None
            self._check_may_send(request)
            try:
                await self._client.check_batches()
            except Fault as fault:
                self._stop(fault)
                raise
            reply = await self._directly(request, key)
            self._knows_parameters = True
            return reply if reply.answered else None

    async def _directly(self, request: Request, key: str) -> Reply:
        tries = Tries()
        attempt = partial(self._attempt, request, SentRequest(request.result, key), tries)
        while not isinstance(
            outcome := await self.availability.in_turn(attempt, tries, request.urgency), Reply
        ):
            await asyncio.sleep(outcome)
        return outcome

    async def _attempt(self, request: Request, record: SentRequest, tries: Tries) -> Reply | float:
        """Try once. Return the reply, which may record a failure, or the seconds until the next attempt."""
        self._check_may_send(request)
        tokens = request.text_tokens() + request.token_cap() if self._limits.counts_tokens else 0
        sent_at = await self._limits.wait_to_send(tokens)
        try:
            prompt = await self._prompt(request)
            async with self._paying(request) as charge:
                reply = await self._client.generate(prompt, record.sent)
                charge.cost = reply.cost
                self._image_costs.learn(request, reply)
                self._shared.writer.add(record, reply)
        except Fault as fault:
            self._limits.give_back(tokens)
            outcome = self._wait_or_failure(fault, tries, sent_at)
            return self._give_up(request, record, outcome) if isinstance(outcome, Fault) else outcome
        if tokens and reply.prompt_tokens is not None:
            self._limits.give_back(tokens - reply.prompt_tokens - (reply.completion_tokens or 0))
        self.availability.responded()
        self._rejections.answered(request)
        return reply

    def _wait_or_failure(self, fault: Fault, tries: Tries, sent_at: float) -> float | Fault:
        if not fault.may_pass:
            self.availability.responded()
            return fault
        try:
            wait = None if self.stop else self.availability.wait_after(fault, tries, sent_at)
        except Fault as hopeless:
            self._stop(hopeless)
            return hopeless
        return fault if wait is None else wait

    async def _in_batches(self, request: Request, key: str) -> Reply:
        record, failures = SentRequest(request.result, key), 0
        while True:
            planned = await self._prompt(request)
            adapted = self._client.adapt(planned, record.sent)
            try:
                async with self._paying(request, BATCH_DISCOUNT) as charge:
                    charge.cost = None  # if we lose sight of the batch, it still runs
                    outcome = await self.batches.send(record, adapted)
                    charge.cost = outcome.cost if isinstance(outcome, Reply) else 0
                    if isinstance(outcome, Fault):
                        raise outcome
                self._image_costs.learn(request, outcome)
                self._rejections.answered(request)
                return outcome
            except Fault as fault:
                failures += 1
                worth_it = self._client.learn(fault, adapted, planned) or fault.may_pass
                if not worth_it or failures >= MAX_BATCHES_A_REQUEST:
                    return self._give_up(request, record, fault)

    async def _prompt(self, request: Request) -> Prompt:
        return request.prompt(await self._shared.images.in_base64(image_names(request.messages)))

    @asynccontextmanager
    async def _paying(self, request: Request, discount: float = 1) -> AsyncIterator[Charge]:
        def worst() -> float:
            return request.worst_cost(self._image_costs.most_tokens(request)) * discount

        async with self._shared.budget.attempt(worst) as charge:
            self._check_may_send(request)
            try:
                yield charge
            except Fault as fault:
                charge.cost = None if fault.may_be_billed else charge.cost
                raise

    def _give_up(self, request: Request, record: SentRequest, fault: Fault) -> Reply:
        if fault.may_pass_in_a_batch and self._shared.use_batches and not self._knows_parameters:
            return reply_for(fault)  # Azure's batch deployments take no live request, so it goes into a batch
        if fault.kind in (Kind.FATAL, Kind.CANNOT_CHAT):
            self._stop(fault)
        elif fault.kind is Kind.FILTERED:
            self._rejections.answered(request)
        elif stop := self._rejections.failed(request, fault):
            self._stop(stop)
        return self._shared.writer.add(record, reply_for(fault))

    def _stop(self, fault: Fault) -> None:
        if not self.stop and self._shared.logs_stops:
            log.warning(f"{self.model.name} is asked no more. {fault}")
        self.stop = self.stop or fault
        self.availability.reset()

    def _check_may_send(self, request: Request) -> None:
        if reason := self.stop or self._rejections.of_its_like(request):
            raise NotSent(str(reason))
        if failure := self._shared.writer.failure:
            raise NotSent(failure)
