"""OpenAI's Batch API. Each call is one attempt, and raises a Fault."""

import json
from typing import TYPE_CHECKING, Any

import orjson

from ._faults import Fault, Kind, classify, redact
from ._reply import Reply, read_completion

if TYPE_CHECKING:
    from openai.types import Batch

    from ._client import Client

MAX_BATCH_REQUESTS = 50_000
MAX_BATCH_BYTES = 190 * 10**6  # the API takes 200 MB
BATCH_DISCOUNT = 0.5
_URL = "/v1/chat/completions"
_ENDED = ("completed", "failed", "expired", "cancelled")


def batch_line(key: str, body: bytes) -> bytes:
    return (
        orjson.dumps({"custom_id": key, "method": "POST", "url": _URL, "body": orjson.Fragment(body)}) + b"\n"
    )


class BatchApi:
    def __init__(self, client: "Client") -> None:
        self._client, self._sdk = client, client.sdk

    async def upload(self, lines: bytes) -> str:
        async with self._client.as_faults():
            return (await self._sdk.files.create(file=("requests.jsonl", lines), purpose="batch")).id

    async def create(self, file_id: str) -> str:
        async with self._client.as_faults():
            batch = await self._sdk.batches.create(
                input_file_id=file_id, endpoint=_URL, completion_window="24h"
            )
            return batch.id

    async def find(self, file_id: str) -> str | None:
        """The batch that was made from a file, for when its id never reached us."""
        async with self._client.as_faults():
            async for batch in self._sdk.batches.list(limit=100):
                if batch.input_file_id == file_id:
                    return batch.id
        return None

    async def outcomes(self, batch_id: str, keys: list[str]) -> dict[str, Reply | Fault] | None:
        """What became of each request, or None while the batch is still running."""
        try:
            return await self._outcomes(batch_id, keys)
        except Fault as fault:
            if fault.status != 404:
                raise
            return dict.fromkeys(keys, Fault(Kind.LOST, f"The provider no longer has the batch {batch_id}."))

    async def _outcomes(self, batch_id: str, keys: list[str]) -> dict[str, Reply | Fault] | None:
        async with self._client.as_faults():
            batch = await self._sdk.batches.retrieve(batch_id)
            if batch.status not in _ENDED:
                return None
            outcomes: dict[str, Reply | Fault] = dict.fromkeys(keys, self._left_out(batch))
            for file_id in filter(None, (batch.error_file_id, batch.output_file_id)):
                content = (await self._sdk.files.content(file_id)).content.decode(errors="replace")
                for line in map(json.loads, filter(str.strip, content.split("\n"))):
                    if line.get("custom_id") in outcomes and (outcome := self._outcome(line)):
                        outcomes[line["custom_id"]] = outcome
            return outcomes

    def _outcome(self, line: dict[str, Any]) -> Reply | Fault | None:
        response, secrets = line.get("response"), self._client.secrets
        if not response:  # it was never run
            return None
        if response.get("status_code", 200) != 200:
            return classify(response["status_code"], response.get("body"), {}, secrets)
        try:
            return read_completion(response.get("body"), secrets)
        except Fault as fault:
            return fault

    def _left_out(self, batch: "Batch") -> Fault:
        causes = " ".join(error.message or "" for error in (batch.errors and batch.errors.data) or [])
        message = redact(f"The batch {batch.id} ended as {batch.status}. {causes}", self._client.secrets)
        return Fault(Kind.FATAL if batch.status in ("failed", "cancelled") else Kind.PASSING, message)
