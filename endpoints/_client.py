"""One attempt at a request, through the openai SDK. Retrying is the engine's job."""

import asyncio
import json
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any, cast

import aiohttp
import httpx2
import openai

from ._faults import Fault, Kind, classify, redact
from ._model import OPENAI_KEY, Address
from ._reply import Reply, read_completion

MAX_REPLY_BYTES = 16 * 2**20
CONNECT_SECONDS = 10


class _Sdk(openai.AsyncOpenAI):
    """With only the headers that it is given: the SDK's own cost CPU time in every request."""

    own_headers: dict[str, Any]

    @property
    def default_headers(self) -> dict[str, Any]:
        return self.own_headers


class Client:
    def __init__(self, address: Address, base_url: str, headers: Mapping[str, str]) -> None:
        key = address.key()
        self._timeout = address.timeout
        self._url = base_url
        self.secrets = tuple(secret for secret in (key, *headers.values()) if len(secret) > 3)
        self.sdk = _Sdk(
            base_url=base_url,
            api_key=key or "none",  # left empty, the SDK would send OPENAI_API_KEY
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
            http_client=openai.DefaultAioHttpClient(
                limits=httpx2.Limits(max_connections=address.concurrency + 8)
            ),
        )
        self.sdk.admin_api_key = None
        account = {"OpenAI-Organization": self.sdk.organization, "OpenAI-Project": self.sdk.project}
        self.sdk.own_headers = {
            "Content-Type": "application/json",
            "User-Agent": self.sdk.user_agent,
            **{name: value for name, value in account.items() if value and address.key_env == OPENAI_KEY},
            **headers,
        }
        # The SDK would make a deep copy of its default for each of these, in every request.
        self._options: Any = {
            "params": {},
            "headers": {},
            "security": {"bearer_auth": True},
            "max_retries": 0,
        }
        self._options |= {"timeout": self.sdk.timeout, "post_parser": lambda reply: reply}

    async def complete(self, body: bytes) -> Reply:
        async with self.as_faults():
            # Unparsed, since the SDK's models are slow; streamed, since a reply has a size limit.
            url = f"{self._url}/chat/completions"
            sent = await self.sdk.post(
                url, content=body, options=self._options, cast_to=httpx2.Response, stream=True
            )
            response, content = cast(httpx2.Response, sent), bytearray()
            try:
                async for chunk in response.aiter_bytes():
                    content += chunk
                    if len(content) > MAX_REPLY_BYTES:
                        raise Fault(
                            Kind.REJECTED, f"The reply is over the limit of {MAX_REPLY_BYTES >> 20} MB."
                        )
            finally:
                await response.aclose()
            return read_completion(json.loads(content.decode(errors="replace"), strict=False), self.secrets)

    async def model_ids(self) -> list[str]:
        async with self.as_faults():
            listing: Any = await self.sdk.get("/models", cast_to=object)
        entries = listing.get("data") if isinstance(listing, dict) else listing
        if not isinstance(entries, list):
            raise Fault(Kind.PASSING, "The server's reply is not a list of models.")
        ids = (entry.get("id") for entry in entries if isinstance(entry, dict))
        return sorted({name for name in ids if isinstance(name, str) and name and name.isprintable()})

    async def close(self) -> None:
        await self.sdk.close()

    @asynccontextmanager
    async def as_faults(self) -> AsyncIterator[None]:
        """Limit the time of a call, and turn whatever goes wrong into a Fault that holds no key."""
        try:
            async with asyncio.timeout(self._timeout):
                yield
        except openai.APIStatusError as error:
            raise classify(error.status_code, error.body, error.response.headers, self.secrets) from None
        except TimeoutError:
            raise Fault(Kind.LOST, f"No reply came within {self._timeout:g} s.") from None
        except (ValueError, RecursionError):
            raise Fault(Kind.LOST, "The server's reply is not JSON.") from None
        except (openai.APIError, httpx2.HTTPError, aiohttp.ClientError) as error:
            raise self._connection_fault(error) from None

    def _connection_fault(self, error: BaseException) -> Fault:
        while error.__cause__ and not isinstance(error, aiohttp.ClientError):
            error = error.__cause__
        cause = redact(str(error), self.secrets)
        if isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
            return Fault(Kind.UNREACHABLE, f"Nothing answers at {self._url}: {cause}")
        return Fault(Kind.LOST, f"The connection broke: {cause}")
