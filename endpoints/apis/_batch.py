"""OpenAI's Batch API. Each call is one attempt, and raises a Fault."""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any, cast

from ...core import Json
from .._model import Model
from .._provider import Completion, Prompt
from .._reply import Reply, reply_for, reply_from
from ..faults import Fault, Kind, Secrets, classify
from . import _chat, _responses
from ._access import Access
from ._json import as_object, as_objects, as_text, pieces

if TYPE_CHECKING:
    from openai import AsyncOpenAI

MAX_BATCH_REQUESTS = 50_000
MAX_BATCH_BYTES = 190 * 10**6  # the API takes 200 MB
BATCH_DISCOUNT = 0.5
_URLS = {"chat": f"/v1{_chat.PATH}", "responses": f"/v1{_responses.PATH}"}
_ENDED = ("completed", "failed", "expired", "cancelled")


def batch_line(custom_id: str, prompt: Prompt) -> bytes:
    """A line of a batch's input file."""
    prompt = replace(prompt, stream=False)
    body = _responses.responses_body(prompt) if prompt.api == "responses" else _chat.chat_body(prompt)
    line = {"custom_id": custom_id, "method": "POST", "url": _URLS[prompt.api], "body": body}
    return b"".join([*pieces(line, prompt.images), b"\n"])


def read_batch_line(line: Json, model: Model, messages: list[Json]) -> Reply:
    """The reply in a line of a batch's output file. `messages` are those of its request."""
    secrets = Secrets(of_suites=model.secrets)
    outcome = _outcome(line, secrets) or Fault(Kind.PASSING, "The batch did not run this request.")
    return reply_for(outcome) if isinstance(outcome, Fault) else reply_from(outcome, model, messages, secrets)


class BatchApi:
    def __init__(self, access: Access) -> None:
        self._secrets, self._connection = access.secrets, access.connect()
        sdk = cast("AsyncOpenAI", self._connection.sdk)
        self._files, self._batches = sdk.files.with_streaming_response, sdk.batches.with_streaming_response

    async def check(self) -> None:
        """Raises a Fault if the server takes no files. Any other fault is left for a real request to meet."""
        # Some gateways take files and do not list them. They reject a call with no file in other words.
        for probe in (
            lambda: self._connection.call(self._files.list, limit=1),
            lambda: self._connection.post("/files", [b"{}"]),
        ):
            try:
                await probe()
                return
            except Fault as fault:
                if fault.status not in (404, 501):
                    return
        message = f"{self._connection.access.address.base_url} has no /files, which the Batch API needs."
        raise Fault(Kind.FATAL, message, "Leave out --batch, or check the base URL.")

    async def upload(self, lines: bytes) -> str:
        file = "requests.jsonl", lines
        return _id(await self._connection.call(self._files.create, file=file, purpose="batch"))

    async def create(self, file_id: str, api: str) -> str:
        batch = {"input_file_id": file_id, "endpoint": _URLS[api], "completion_window": "24h"}
        return _id(await self._connection.call(self._batches.create, **batch))

    async def find(self, file_id: str) -> str | None:
        """The id of the batch made from this file, or None. It recovers a batch whose id never reached us."""
        query: Json = {"limit": 100}
        while True:
            page = as_object(await self._connection.call(self._batches.list, **query))
            batches = as_objects(page.get("data"))
            if found := [batch for batch in batches if batch.get("input_file_id") == file_id]:
                return _id(found[0])
            if not (batches and page.get("has_more")) or query.get("after") == _id(batches[-1]):
                return None
            query["after"] = _id(batches[-1])

    async def outcomes(self, batch_id: str, keys: list[str], model: Model) -> dict[str, Reply | Fault] | None:
        """Each request's reply or fault, by its key, or None while the batch is still running."""
        try:
            batch = as_object(await self._connection.call(self._batches.retrieve, batch_id))
            return await self._collect(batch, keys, model) if batch.get("status") in _ENDED else None
        except Fault as fault:
            if fault.status != 404:
                raise
            return dict.fromkeys(keys, Fault(Kind.LOST, f"The provider no longer has the batch {batch_id}."))

    async def close(self) -> None:
        await self._connection.close()

    async def _collect(self, batch: Json, keys: list[str], model: Model) -> dict[str, Reply | Fault]:
        outcomes: dict[str, Reply | Fault] = dict.fromkeys(keys, self._left_out(batch))
        tagged: dict[str, Completion] = {}
        errors = await self._lines_unless_gone(batch.get("error_file_id"))
        replies = await self._lines(batch["output_file_id"]) if batch.get("output_file_id") else ()
        for line in chain(errors, replies):
            if (key := line.get("custom_id")) in outcomes and (outcome := _outcome(line, self._secrets)):
                if isinstance(outcome, Fault):
                    outcomes[key] = outcome
                    continue
                outcomes[key] = reply = reply_from(outcome, model, [], self._secrets)
                if reply.answered and reply.response != outcome.text.strip():
                    tagged[key] = outcome
        # Whether a tag was asked for shows only in the request, which may be an earlier run's.
        for line in await self._lines_unless_gone(batch.get("input_file_id")) if tagged else ():
            if (key := line.get("custom_id")) in tagged:
                messages = as_objects(line["body"].get("messages") or line["body"].get("input"))
                outcomes[key] = reply_from(tagged[key], model, messages, self._secrets)
        return outcomes

    async def _lines_unless_gone(self, file_id: str | None) -> Iterator[Json]:
        try:
            return await self._lines(file_id) if file_id else iter(())
        except Fault as fault:
            if fault.may_pass:
                raise
            return iter(())  # the replies are paid for, and must not be lost with another of the files

    async def _lines(self, file_id: str) -> Iterator[Json]:
        content = await self._connection.download(self._files.content, file_id)
        return map(_parsed, content.split(b"\n"))

    def _left_out(self, batch: Json) -> Fault:
        errors = as_objects(as_object(batch.get("errors")).get("data"))
        causes = " ".join(as_text(error.get("message")) for error in errors)
        message = self._secrets.out_of_error(
            f"The batch {batch.get('id')} ended as {batch['status']}. {causes}"
        )
        if any(error.get("code") == "token_limit_exceeded" for error in errors):
            return Fault(Kind.QUEUE_FULL, message)
        return Fault(Kind.FATAL if batch["status"] in ("failed", "cancelled") else Kind.PASSING, message)


def _outcome(line: Json, secrets: Secrets) -> Completion | Fault | None:
    if not (response := as_object(line.get("response"))):  # it was never run
        return None
    status, body = response.get("status_code") or 200, as_object(response.get("body"))
    for holder in (body, as_object(body.get("choices"))):
        if status != 200 or holder.get("error"):
            return classify(status, holder or line, {}, secrets)
    try:
        return _responses.read_response(body) if "output" in body else _chat.read_chat(body)
    except Fault as fault:
        return fault


def _parsed(line: bytes) -> Json:
    try:
        return as_object(json.loads(line.decode(errors="replace"), strict=False))
    except ValueError:  # a blank or damaged line; its request counts as left out
        return {}


def _id(created: Any) -> str:
    if not (found := as_text(as_object(created).get("id"))):
        raise Fault(Kind.LOST, "The server's reply holds no id.")
    return found
