"""One model's client. It picks the provider, and learns from errors what the model requires."""

import asyncio
import json
import logging
import time
import uuid
from dataclasses import dataclass, replace

from ..core import HeedbenchError
from ._changes import Change, changed
from ._learning import change_for
from ._local import LocalServer
from ._model import Address, Model
from ._provider import CachePoint, Prompt, Provider
from ._reply import CAP_DEVIATION, SESSION_LOST, Reply, reply_from
from .apis import Access, BatchApi, open_provider
from .faults import Fault, Kind

log = logging.getLogger("heedbench")


@dataclass(slots=True)
class Sent:
    """What was really sent for a request. It is stored with the reply, or with the failure."""

    params: str | None = None  # JSON
    deviation: str | None = None
    attempts: int = 0


class ModelClient:
    """Sends one model's requests.

    Nothing is started before the first request, so a run that reuses every reply needs no server.
    """

    def __init__(self, model: Model) -> None:
        self._model = model
        self._learned: frozenset[Change] = frozenset()
        self._providers: dict[tuple[str, bool], asyncio.Task[tuple[Provider, Access]]] = {}
        self._opened: list[Provider | BatchApi] = []
        self._servers: list[LocalServer] = []
        self._told: set[str] = set()

    async def generate(
        self, prompt: Prompt, sent: Sent, *, cache_points: tuple[CachePoint, ...] = ()
    ) -> Reply:
        """Send the prompt, and again after each change that the server's error asks for. Raises a Fault."""
        prompt = replace(prompt, cache_points=cache_points) if cache_points else prompt
        if self._model.is_application:
            return await self._ask_application(prompt, sent)
        changes, cannot_chat = self._learned, None
        while True:
            adapted = self._adapt(prompt, changes, sent)
            try:
                reply = await self._attempt(adapted)
            except Fault as fault:
                change = change_for(fault, adapted)
                if change and change not in changes:
                    changes |= {change}
                    cannot_chat = fault if fault.kind is Kind.CANNOT_CHAT else cannot_chat
                    continue
                # Changes that did not help are forgotten: the error may only have quoted a parameter's name.
                if fault.may_pass or fault.kind is Kind.FILTERED:
                    self._learned |= changes
                    raise
                if cannot_chat and fault.kind is not Kind.TOO_LONG:
                    raise replace(cannot_chat, may_be_billed=fault.may_be_billed) from None
                raise
            self._learned |= changes
            self._tell(sent.deviation, reply.deviation if CAP_DEVIATION in (reply.deviation or "") else None)
            return reply

    def adapt(self, prompt: Prompt, sent: Sent) -> Prompt:
        """Return the prompt for a batch, with the changes learned so far. `sent` records the attempt."""
        return self._adapt(prompt, self._learned, sent)

    def learn(self, fault: Fault, adapted: Prompt, planned: Prompt) -> bool:
        """Learn from a fault in a batch, and return whether the prompt will now be sent differently."""
        if change := change_for(fault, adapted):
            self._learned |= {change}
        return bool(change) and changed(planned, self._learned)[0] != adapted

    async def check_batches(self) -> None:
        """Raises a Fault if the server has no Batch API. It costs nothing."""
        await (await asyncio.to_thread(self.batch_api)).check()

    def batch_api(self) -> BatchApi:
        self._opened.append(api := BatchApi(self._access(self._model.address)))
        return api

    async def close(self) -> None:
        opened, self._opened, self._providers = self._opened, [], {}
        for provider in opened:
            await provider.close()
        servers, self._servers = self._servers, []
        await asyncio.gather(*(asyncio.to_thread(server.stop) for server in servers))

    async def _ask_application(self, prompt: Prompt, sent: Sent) -> Reply:
        """Send one turn to the team's own function or service.

        If it keeps sessions, each attempt at a first turn opens a new one. A later turn that may have arrived
        is never sent again in its session.
        """
        is_first_turn = prompt.conversation_id is None
        if self._model.keeps_sessions and is_first_turn:
            prompt = replace(prompt, conversation_id=str(uuid.uuid4()))
        try:
            reply = await self._attempt(self._adapt(prompt, frozenset(), sent))
        except Fault as fault:
            was_turned_away = fault.kind in (Kind.RATE_LIMIT, Kind.UNREACHABLE)
            if is_first_turn or was_turned_away or not fault.may_pass:
                raise
            raise replace(fault, kind=Kind.REJECTED, advice=SESSION_LOST) from None
        reply.conversation_id = prompt.conversation_id
        return reply

    def _adapt(self, prompt: Prompt, changes: frozenset[Change], sent: Sent) -> Prompt:
        adapted, sent.deviation = changed(prompt, changes)
        sent.params = json.dumps(adapted.params)
        sent.attempts += 1
        return adapted

    async def _attempt(self, prompt: Prompt) -> Reply:
        # A local model's greedy requests get a server of their own, which is quicker but cannot sample.
        which = prompt.api, self._model.address.is_local and prompt.params.get("temperature") == 0
        if which not in self._providers:
            self._providers[which] = asyncio.create_task(self._open(*which))
        provider, access = await self._providers[which]
        started = time.monotonic()
        reply = reply_from(await provider.generate(prompt), prompt.model, prompt.messages, access.secrets)
        reply.latency = time.monotonic() - started
        return reply

    async def _open(self, api: str, greedy: bool) -> tuple[Provider, Access]:
        model, address = self._model, self._model.address
        try:
            if address.is_local:
                log.info(f"Starting {model.id} on this machine. Its first start downloads it.")
                self._servers.append(server := LocalServer(model, greedy=greedy))
                address = replace(address, base_url=await asyncio.to_thread(server.wait))
            access = self._access(address)
            self._opened.append(provider := await open_provider(api, model, access))
        except HeedbenchError as error:
            raise Fault(Kind.FATAL, str(error)) from None
        return provider, access

    def _access(self, address: Address) -> Access:
        return Access.to(address, self._model.traits.headers, self._model.secrets)

    def _tell(self, *learned: str | None) -> None:
        for sentence in filter(None, learned):
            if sentence not in self._told:
                self._told.add(sentence)
                log.info(f"{self._model.name}: {sentence}")
