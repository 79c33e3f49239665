"""What proxies and other origins get to see, and many requests at once."""

import asyncio
import datetime
import ipaddress
import ssl
import subprocess
import sys
import tracemalloc
from contextlib import asynccontextmanager, suppress

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from heedbench.core import ModelTraits
from heedbench.endpoints import Address, Fault, Kind, Model, ModelClient, Prompt, Sent, model_ids
from support.asking import HELLO, reply_of
from support.model_server import completion, model_server
from support.other_apis import Messages, image

KEY = "sk-lab-0123456789"
PRIVATE = {"api_key_env": "LAB_KEY", "api_key_header": "api-key", "headers": {"X-Team": "blue-team"}}
EACH_SDK = pytest.mark.parametrize("api", ["chat", "anthropic"])
ANSWER = {"chat": completion("Hi"), "anthropic": Messages.reply(completion("Hi"))}
pytestmark = pytest.mark.usefixtures("no_proxies")


@pytest.fixture(autouse=True)
def _key(monkeypatch):
    monkeypatch.setenv("LAB_KEY", KEY)


@pytest.fixture
def tls(tmp_path, monkeypatch):
    """A server's context, with a certificate for 127.0.0.1 that SSL_CERT_FILE names."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=lab"), datetime.timedelta(days=1)
    host = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate, pem = (
        builder.add_extension(host, critical=False).sign(key, hashes.SHA256()),
        serialization.Encoding.PEM,
    )
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (file := tmp_path / "lab.pem").write_bytes(certificate.public_bytes(pem) + private)
    monkeypatch.setenv("SSL_CERT_FILE", str(file))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file)
    return context


@asynccontextmanager
async def serving(handler, tls=None):
    """The base URL of a server that gives every request to the handler."""
    server = RawTestServer(handler)
    await server.start_server(ssl=tls)
    try:
        yield str(server.make_url("/v1"))
    finally:
        await server.close()


@asynccontextmanager
async def client_of(url, **address):
    model = Model("m", "m", Address("lab", url, **address), ModelTraits())
    client = ModelClient(model)
    try:
        yield client, model
    finally:
        await client.close()


async def answers(url, count=1, messages=HELLO, images=None, **address):
    async with client_of(url, **address) as (client, model):
        prompt = Prompt(model, messages, [], {"max_tokens": 9}, images or {})
        replies = await asyncio.gather(*(client.generate(prompt, Sent()) for _ in range(count)))
    return [reply.response for reply in replies]


def redirect(url):
    return web.Response(status=307, headers={"Location": url})


@EACH_SDK
def test_a_proxy_tunnels_https_and_sees_no_key(tls, monkeypatch, api):
    seen, arrived = bytearray(), []

    async def answer(request):
        arrived.append(request.headers["api-key"])
        return web.json_response(ANSWER[api])

    async def relay(reader, writer):
        with suppress(ConnectionError):
            while chunk := await reader.read(2**16):
                seen.extend(chunk)
                writer.write(chunk)
        writer.close()

    async def tunnel(reader, writer):
        seen.extend(opening := await reader.readuntil(b"\r\n\r\n"))
        port = int(opening.split()[1].rpartition(b":")[2])
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await asyncio.gather(relay(reader, far_writer), relay(far_reader, writer))

    async def ask():
        async with serving(answer, tls) as url, await asyncio.start_server(tunnel, "127.0.0.1") as proxy:
            monkeypatch.setenv("HTTPS_PROXY", f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}")
            monkeypatch.setenv(
                "ALL_PROXY", "socks://127.0.0.1:1"
            )  # desktops set both, and this one is unused
            return await answers(url, api=api, **PRIVATE)

    assert (asyncio.run(ask()), arrived) == (["Hi"], [KEY])
    assert seen.startswith(b"CONNECT 127.0.0.1:") and KEY.encode() not in seen and b"blue-team" not in seen


def test_a_socks_proxy_is_refused_before_anything_is_sent(server, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", server.url.replace("http:", "socks5:").removesuffix("/v1"))
    with pytest.raises(Fault, match="through the proxy") as caught:
        asyncio.run(answers(server.url))
    assert (caught.value.kind, server.count) == (Kind.FATAL, 0)
    assert "socks5 proxy is not supported" in caught.value.advice


def test_a_reply_with_long_and_many_headers_is_kept():
    headers = {"Content-Security-Policy": "a" * 20_000} | {f"x-{number}": "1" for number in range(200)}

    async def answer(request):
        return web.json_response(completion("Hi"), headers=headers)

    async def ask():
        async with serving(answer) as url:
            return await answers(url)

    assert asyncio.run(ask()) == ["Hi"]


def test_256_requests_are_in_flight_over_tls_and_certificates_are_loaded_once(tls, monkeypatch):
    loads, load = [], ssl.SSLContext.load_verify_locations
    monkeypatch.setattr(ssl.SSLContext, "load_verify_locations", lambda *args: loads.append(load(*args)))

    async def ask():
        everyone = asyncio.Barrier(256)

        async def answer(request):
            await everyone.wait()
            return web.json_response(completion("Hi"))

        async with serving(answer, tls) as url:
            return await answers(url, 256, timeout=120)

    assert (asyncio.run(ask()), len(loads)) == (["Hi"] * 256, 1)


@pytest.mark.parametrize(("file", "said"), [(None, "is not trusted"), ("missing.pem", "cannot be read")])
def test_a_certificate_that_cannot_be_checked_stops_the_model(tls, monkeypatch, file, said):
    monkeypatch.delenv("SSL_CERT_FILE")
    if file:
        monkeypatch.setenv("SSL_CERT_FILE", file)

    async def ask():
        async with serving(None, tls) as url:
            await answers(url)

    with pytest.raises(Fault, match=f"{said}.*SSL_CERT_FILE") as caught:
        asyncio.run(ask())
    assert (caught.value.kind, caught.value.may_be_billed) == (Kind.FATAL, False)


@EACH_SDK
def test_a_request_is_not_sent_on_to_another_origin(server, api):
    with model_server(lambda body: "Hi") as other:
        server.script = lambda body: redirect(f"{other.url}/chat/completions?sig=hunter22")
        with pytest.raises(Fault, match=f"redirects to {other.url}.*change the base URL") as caught:
            reply_of(server, api=api, **PRIVATE)
    assert (other.count, caught.value.kind) == (0, Kind.FATAL) and "hunter22" not in str(caught.value)


@EACH_SDK
def test_a_request_follows_a_redirect_within_its_origin(server, api):
    server.script = lambda body: "Hi" if "moved" in server.path else redirect(f"{server.path}?moved")
    assert reply_of(server, api=api, **PRIVATE)[0].response == "Hi"
    assert server.headers["api-key"] == KEY


@EACH_SDK
def test_a_download_from_another_origin_carries_no_key_or_header(server, api):
    seen = []
    server.models = lambda request: (
        seen.append(str([request.url, *request.headers.items()])) or {"data": [{"id": "a"}]}
    )

    async def send_on(request):
        return redirect(f"{server.url}/models")

    async def listed():
        async with serving(send_on) as url:
            return await model_ids(Address("lab", url, api=api, query={"sig": "hunter22"}, **PRIVATE), {})

    assert asyncio.run(listed()) == ["a"]
    assert not any(private in seen[0] for private in (KEY, "blue-team", "hunter22"))


def test_requests_in_flight_share_their_images():
    count, encoded = 32, b"A" * 2**21

    async def ask():
        everyone = asyncio.Barrier(count)

        async def answer(request):
            async for _ in request.content.iter_any():
                pass
            await everyone.wait()
            held.append(tracemalloc.get_traced_memory()[0])
            return web.json_response(completion("Hi"))

        async with serving(answer) as url:
            await answers(
                url, count, [{"role": "user", "content": [image("image:a.png")]}], {"a.png": encoded}
            )

    held = []
    asyncio.run(ask())  # so that imports are not counted
    tracemalloc.start()
    try:
        asyncio.run(ask())
    finally:
        tracemalloc.stop()
    assert max(held) < count * len(encoded) / 4


@pytest.mark.parametrize(
    ("statuses", "refused"),
    [({"GET": 200}, False), ({"GET": 404, "POST": 400}, False), ({"GET": 404, "POST": 404}, True)],
)
def test_a_server_that_takes_no_files_has_no_batch_api(statuses, refused):
    async def answer(request):
        assert request.path == "/v1/files"
        return web.json_response({}, status=statuses[request.method])

    async def check():
        async with serving(answer) as url, client_of(url) as (client, _):
            try:
                await client.check_batches()
            except Fault as fault:
                return str(fault)
        return ""

    assert ("Leave out --batch" in asyncio.run(check())) is refused


def test_no_request_can_meet_a_half_imported_httpx():
    program = """
import sys
from heedbench.endpoints import Address
from heedbench.endpoints.apis import Access
assert "openai" not in sys.modules
Access.to(Address("lab", "http://127.0.0.1:1/v1"), {}).connect()
assert sys.modules["httpx"].Timeout
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@EACH_SDK
@pytest.mark.parametrize(
    "said", [b"", b"SSH-2.0\r\n\r\n", b"HTTP/1.1 200 Pass\xe9\r\ncontent-length: 0\r\n\r\n"]
)
def test_a_request_that_reached_a_broken_server_may_have_been_billed(server, api, said):
    async def break_off(request):
        request.transport.write(said)
        request.transport.close()
        return web.Response()

    server.script = lambda _: break_off
    with pytest.raises(Fault) as raised:
        reply_of(server, api=api)
    assert raised.value.kind is Kind.LOST and raised.value.may_be_billed
