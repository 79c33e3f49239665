"""HTTP with bare aiohttp, which takes a quarter of an SDK's CPU time for each request."""

import asyncio
import errno
import io
from collections.abc import Mapping
from typing import Any

import aiohttp
from aiohttp.abc import AbstractStreamWriter

from ...core import Json
from ..faults import Fault
from ._access import CONNECT_SECONDS, Access, check_size


class _Pieces(aiohttp.Payload):
    """A body that is written piece by piece, so that its images are never joined to it."""

    def __init__(self, pieces: list[bytes]) -> None:
        super().__init__(pieces, content_type="application/json")
        self._size = sum(map(len, pieces))

    async def write(self, writer: AbstractStreamWriter) -> None:
        for piece in self._value:
            await writer.write(piece)

    def decode(self, encoding: str = "utf-8", errors: str = "strict") -> str:
        return b"".join(self._value).decode(encoding, errors)


class HttpClient:
    """Each call is one attempt, and whatever goes wrong is raised as a Fault."""

    def __init__(self, access: Access) -> None:
        self._access = access
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=access.tls()),
            headers={"user-agent": "heedbench"} | access.headers,
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(connect=CONNECT_SECONDS),
            proxy=access.proxy,
        )

    async def post(self, path: str, body: list[bytes]) -> Any:
        whole = len(body) == 1
        data = aiohttp.BytesPayload(body[0], content_type="application/json") if whole else _Pieces(body)
        return await self._json("POST", path, {}, data)

    async def get(self, path: str, **query: str) -> Any:
        return await self._json("GET", path, query, None)

    async def upload(self, path: str, name: str, content: bytes, fields: Json) -> Any:
        form = aiohttp.FormData(fields)
        form.add_field("file", io.BytesIO(content), filename=name)
        return await self._json("POST", path, {}, form)

    async def download(self, path: str) -> bytes:
        status, headers, content = await self._request("GET", path, {}, None, of_any_size=True)
        if status >= 300:
            self._access.read(status, headers, content)
        return content

    async def close(self) -> None:
        await self._session.close()

    async def _json(self, method: str, path: str, query: dict[str, str], data: Any) -> Any:
        return self._access.read(*await self._request(method, path, query, data))

    async def _request(
        self, method: str, path: str, query: dict[str, str], data: Any, *, of_any_size: bool = False
    ) -> tuple[int, Mapping[str, str], bytes]:
        address, content = self._access.address, bytearray()
        try:
            async with (
                asyncio.timeout(address.timeout),
                self._session.request(
                    method, address.base_url + path, params=address.query | query, data=data
                ) as response,
            ):
                async for chunk in response.content.iter_any():
                    content += chunk
                    if not of_any_size:
                        check_size(content)
        except (aiohttp.ClientError, OSError) as error:
            raise self._fault(error) from None
        return response.status, response.headers, bytes(content)

    def _fault(self, error: Exception) -> Fault:
        never_sent = (
            aiohttp.ClientConnectorError,
            aiohttp.ConnectionTimeoutError,
            aiohttp.ClientHttpProxyError,
        )
        if isinstance(error, never_sent):
            code = getattr(error, "errno", None)  # aiohttp's own words repeat the address twice
            return self._access.unreachable("connection refused" if code == errno.ECONNREFUSED else error)
        return self._access.timed_out() if isinstance(error, TimeoutError) else self._access.broken(error)
