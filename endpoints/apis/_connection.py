"""Calls to one server, through OpenAI's SDK or Anthropic's.

Replies are taken unparsed, since they have a size limit, and since other makers' servers stray from the
shapes that the SDKs expect. Retrying is left to the caller, who knows the budget.
"""

import asyncio
import os
import ssl
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import AbstractAsyncContextManager, aclosing, asynccontextmanager
from functools import cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import TYPE_CHECKING, Any, cast

import aiohttp
import httpx2
from httpx_aiohttp.httpx2 import AiohttpTransport

from ..faults import Fault, Kind
from ._access import Access
from ._bodies import RequestBody, bounded_content, parsed_body
from ._sdks import import_sdk

if TYPE_CHECKING:
    from anthropic import AsyncAnthropic
    from openai import AsyncOpenAI

CONNECT_SECONDS = 10
IDLE_SECONDS = 5  # for which an unused connection is kept
# Limits on a response's headers. Under aiohttp's own, a long security policy would lose a paid-for reply.
MAX_HEADER_BYTES, MAX_HEADERS = 2**17, 1000
_NO_KEY = "none"  # given no key, an SDK looks for the user's own. The real one is in each call's headers
_NEVER_SENT = (
    *(aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.ClientHttpProxyError),
    *(aiohttp.InvalidUrlClientError, aiohttp.NonHttpUrlClientError),
)
# A status line that is not UTF-8 raises UnicodeEncodeError.
_OF_THE_CONNECTION = (httpx2.HTTPError, aiohttp.ClientError, OSError, UnicodeEncodeError)
_FOR_ANY_ORIGIN = ("host", "accept", "accept-encoding", "connection")
_SDK_NOTES = "x-stainless-"  # the prefix of an SDK's own headers. Some tell it how to hand over the response

# A method of an SDK's `with_streaming_response`, such as that for creating a file.
Resource = Callable[..., AbstractAsyncContextManager[Any]]


class Connection:
    """Calls one server, making one attempt each time. Failures are Faults. Creating one imports an SDK."""

    def __init__(self, access: Access) -> None:
        self.access = access
        try:
            import_sdk(access.address)
            self._origin = httpx2.URL(access.address.base_url).origin
            client = _anthropic_client if access.address.api == "anthropic" else _openai_client
            self.sdk, left_out = client(access, self._http_client())
        except (ImportError, ValueError, httpx2.InvalidURL) as error:  # as for a proxy of an unknown kind
            raise Fault(
                Kind.FATAL, access.unreachable(error).message, access.secrets.out_of_error(str(error))
            ) from None
        own = {name: value for name, value in access.headers.items() if value.isascii()}
        self._headers: Any = left_out | own
        self._base_url = str(self.sdk.base_url).rstrip("/")

    async def post(self, path: str, pieces: list[bytes], own_headers: dict[str, str] | None = None) -> Any:
        """Post a JSON body, and return the reply's JSON, or its Events if streamed. `path` may be a URL."""
        url = self._base_url + path if path.startswith("/") else path  # the SDK is slow to join them
        body = RequestBody(pieces) if pieces[1:] else pieces[0]
        headers = self._headers | (own_headers or {}) | {"content-length": str(sum(map(len, pieces)))}
        async with self._attempt():
            sent = await self.sdk.post(
                url, content=body, options={"headers": headers}, cast_to=httpx2.Response, stream=True
            )
            async with aclosing(cast(httpx2.Response, sent)) as response:
                content = await bounded_content(response)
        return parsed_body(response, content)

    async def call(self, resource: Resource, *arguments: Any, **keywords: Any) -> Any:
        """Call a method of the SDK, and return the reply's JSON."""
        async with self._attempt(), resource(*arguments, extra_headers=self._headers, **keywords) as reply:
            content = await bounded_content(reply.http_response)
        return parsed_body(reply.http_response, content)

    async def download(self, resource: Resource, file_id: str) -> bytes:
        """Download a file. Unlike a reply, it has no size limit."""
        async with self._attempt(), resource(file_id, extra_headers=self._headers) as reply:
            return await reply.read()

    async def close(self) -> None:
        await self.sdk.close()

    @asynccontextmanager
    async def _attempt(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(self.access.address.timeout):
                yield
        except TimeoutError:
            raise self.access.timed_out() from None
        except Exception as error:
            raise self._fault(error) from None

    def _fault(self, error: Exception) -> Exception:
        """Return the Fault for an SDK's error, going by its causes. A bug is returned as it is."""
        causes = _causes(error)
        if fault := next((cause for cause in causes if isinstance(cause, Fault)), None):
            return fault
        # Go by aiohttp's own error, since httpx's ConnectError can also come after the request was sent.
        if any(isinstance(cause, _NEVER_SENT) for cause in causes):
            refused = any(isinstance(cause, ConnectionRefusedError) for cause in causes)
            return self.access.unreachable("connection refused" if refused else _described(causes))
        if any(isinstance(cause, httpx2.TooManyRedirects) for cause in causes):
            return Fault(Kind.FATAL, "The server redirects without end.", "Check the base URL.")
        if any(isinstance(cause, _OF_THE_CONNECTION) for cause in causes):
            return self.access.broken(_described(causes))
        return error

    def _http_client(self) -> httpx2.AsyncClient:
        """Make the SDK's HTTP client. It runs on aiohttp, which takes half the time for a request."""
        return httpx2.AsyncClient(
            transport=_transport(self.access),
            trust_env=False,  # or an ALL_PROXY of an unknown kind would be an error, even if unused
            # OpenAI's SDK takes only ASCII in a header, so the HTTP client adds the others.
            headers=[(n.encode(), v.encode()) for n, v in self.access.headers.items() if not v.isascii()],
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),  # one could join two conversations
            follow_redirects=True,
            event_hooks={"request": [self._keep_headers_home], "response": [self._raise_for_status]},
        )

    async def _keep_headers_home(self, request: httpx2.Request) -> None:
        """Strip the key and configured headers from a request that was redirected to another origin."""
        if request.url.origin != self._origin:
            for name in list(request.headers):
                if name not in _FOR_ANY_ORIGIN and not name.startswith(_SDK_NOTES):
                    del request.headers[name]

    async def _raise_for_status(self, response: httpx2.Response) -> None:
        """Raise a Fault for an error's status, or for a POST that is redirected to another origin.

        This is not left to the SDK, which would read an error's body of any size.
        """
        if response.has_redirect_location:
            target = response.url.join(response.headers["location"])
            if response.request.method == "POST" and target.origin != self._origin:
                raise self.access.redirected(str(target.copy_with(userinfo=b"", query=None, fragment=None)))
        elif not response.is_success:
            try:
                body = parsed_body(response, await bounded_content(response))
            except (Fault, httpx2.HTTPError):  # too large, or cut off: the status still says what happened
                body = response.reason_phrase
            raise self.access.rejected(response.status_code, body, response.headers)


def _transport(access: Access) -> AiohttpTransport:
    proxy = httpx2.Proxy(access.proxy) if access.proxy else None
    if proxy and proxy.url.scheme not in ("http", "https"):
        raise ValueError(f"A {proxy.url.scheme} proxy is not supported. Name an HTTP proxy.")
    uses_tls = any(url.lower().startswith("https:") for url in (access.address.base_url, access.proxy or ""))
    certificates = _certificates() if uses_tls else _loaded_certificates(trust_env=False)

    def session() -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            # No limit on connections, since the endpoint's slots already limit them.
            connector=aiohttp.TCPConnector(ssl=certificates, limit=0, keepalive_timeout=IDLE_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
            max_field_size=MAX_HEADER_BYTES,
            max_headers=MAX_HEADERS,
        )

    return AiohttpTransport(verify=certificates, proxy=proxy, client=session)


def _openai_client(access: Access, http: httpx2.AsyncClient) -> tuple["AsyncOpenAI", dict[str, Any]]:
    """Return OpenAI's client, and the headers that it must leave out."""
    import openai

    client = openai.AsyncOpenAI(
        base_url=access.address.base_url, http_client=http, **_client_settings(access)
    )
    own = ["authorization", "openai-organization", "openai-project", *_header_names("OPENAI_CUSTOM_HEADERS")]
    return client, dict.fromkeys([*own, *_about_this_machine(client.default_headers)], openai.omit)


def _anthropic_client(access: Access, http: httpx2.AsyncClient) -> tuple["AsyncAnthropic", dict[str, Any]]:
    import anthropic

    client = anthropic.AsyncAnthropic(
        base_url=access.address.base_url.removesuffix("/v1"),  # this SDK's paths begin with it
        http_client=http,
        open_telemetry=False,
        **_client_settings(access),
    )
    own = ["authorization", "x-api-key", *_header_names("ANTHROPIC_CUSTOM_HEADERS")]
    return client, dict.fromkeys([*own, *_about_this_machine(client.default_headers)], anthropic.omit)


def _about_this_machine(headers: Iterable[str]) -> list[str]:
    """The headers in which an SDK tells every server of the system, the processor and Python's version."""
    return [name.lower() for name in headers if name.lower().startswith(_SDK_NOTES)]


def _client_settings(access: Access) -> dict[str, Any]:
    return {
        "api_key": _NO_KEY,
        "max_retries": 0,
        "default_query": access.address.query,
        "timeout": httpx2.Timeout(None, connect=CONNECT_SECONDS),
    }


def _header_names(variable: str) -> list[str]:
    """The names of the headers in an environment variable, which an SDK would send to any address."""
    lines = os.environ.get(variable, "").split("\n")
    return [line.partition(":")[0].strip().lower() for line in lines if ":" in line]


def _certificates() -> ssl.SSLContext:
    try:
        return _loaded_certificates(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))
    except OSError as error:
        raise Fault(Kind.FATAL, f"The certificates cannot be read: {error}", "Check SSL_CERT_FILE.") from None


@cache
def _loaded_certificates(*_variables: str | None, trust_env: bool = True) -> ssl.SSLContext:
    """Load the certificates. That is slow, so it is cached by the variables that the library reads."""
    return httpx2.create_ssl_context(trust_env=trust_env)


def _causes(error: BaseException) -> list[BaseException]:
    """The error, and all that led to it."""
    earlier = (
        error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__ or error.__context__
    )
    return [error, *(_causes(earlier) if earlier else [])]


def _described(causes: list[BaseException]) -> str:
    """The HTTP library's or the system's words for a failure. The SDKs say only "Connection error"."""
    errors = [cause for cause in causes if isinstance(cause, _OF_THE_CONNECTION)]
    return next(filter(None, map(str, errors)), type(errors[0]).__name__)
