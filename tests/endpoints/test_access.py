"""Keys, headers, queries and proxies."""

import platform
from dataclasses import replace

import pytest
from aiohttp import web

from heedbench.core import Config, InputError, RunOptions, free_port, parse_form
from heedbench.endpoints import Address, Fault, Prompt, check_model, http_request, resolve_model
from heedbench.endpoints.apis import Access
from support.asking import HELLO, ask, reply_of
from support.model_server import completion, error, model_server
from support.other_apis import call
from support.runs import config_for

KEY = "sk-lab-0123456789"
EACH_API = pytest.mark.parametrize("api", ["chat", "responses", "anthropic"])


@pytest.fixture(autouse=True)
def _environment(monkeypatch, no_proxies):
    monkeypatch.setenv("LAB_KEY", f"{KEY}\n")


@EACH_API
@pytest.mark.parametrize(("variable", "sent"), [("LAB_KEY", f"Bearer {KEY}"), (None, "Bearer none")])
def test_an_endpoint_gets_only_its_own_key(server, monkeypatch, api, variable, sent):
    for name in ("API_KEY", "ADMIN_KEY", "AUTH_TOKEN", "ORG_ID", "PROJECT_ID"):
        for maker in ("OPENAI", "ANTHROPIC"):
            monkeypatch.setenv(f"{maker}_{name}", "meant-for-another")
            monkeypatch.setenv(f"{maker}_CUSTOM_HEADERS", "X-Token: meant-for-another")
    server.script = lambda body: "Hi"
    reply_of(server, api=api, api_key_env=variable)
    assert server.headers.getall("Authorization") == [sent]
    assert "meant-for-another" not in str(list(server.headers.items()))


@EACH_API
def test_a_server_is_not_told_about_this_machine(server, api):
    server.script = lambda body: "Hi"
    reply_of(server, api=api)
    told = " ".join(server.headers.values()).lower()
    assert platform.system().lower() not in told and platform.python_version() not in told


def test_a_model_s_cookie_is_never_sent_back(tmp_path):
    cookies = []

    async def with_a_cookie(request):
        cookies.append(request.headers.get("cookie"))
        return web.json_response(completion("Hi."), headers={"set-cookie": "session=1"})

    with model_server(lambda _: with_a_cookie) as server:
        server.url = server.url.replace("127.0.0.1", "localhost")  # a bare address gets no cookies anyway
        ask(tmp_path, config_for(server, {"concurrency": 1}), limit=1)
    assert len(cookies) > 2 and not any(cookies)


@EACH_API
def test_azures_query_and_key_header(server, api):
    server.script = lambda body: "Hi"
    reply_of(
        server, api=api, api_key_env="LAB_KEY", api_key_header="api-key", query={"api-version": "2024-10-21"}
    )
    assert server.path.endswith("?api-version=2024-10-21")
    assert (server.headers["api-key"], "Authorization" in server.headers) == (KEY, False)


@EACH_API
def test_a_shown_request_is_the_one_that_is_sent(server, api):
    server.script = lambda body: "Hi"
    reply_of(server, api=api, api_key_env="LAB_KEY")
    config = Config(
        endpoints={"lab": {"base_url": server.url, "api": api}}, models={"m": {"endpoint": "lab"}}
    )
    prompt = Prompt(resolve_model("m", config, RunOptions()), HELLO, [], {"max_tokens": 2048}, api=api)
    url, headers, body = http_request(prompt)
    assert (url.endswith(server.path), body) == (True, server.sent)
    assert all(server.headers[name] == value.format(key=KEY) for name, value in headers.items())


def test_an_echoed_key_is_not_kept_and_a_placeholder_is_no_key(server, monkeypatch):
    echo = {"reasoning": KEY, "tool_calls": [call("a", "f", f'"{KEY}"')]}
    server.script = lambda body: completion(f"A dummy key is {KEY}\n", KEY, message=echo)
    reply, _ = reply_of(server, api_key_env="LAB_KEY")
    assert KEY not in str(reply.row()) and reply.response == "A dummy key is [redacted]"
    assert reply_of(server, api_key_env="OPENAI_API_KEY")[0].response.startswith("A dummy key")
    server.script = lambda body: error(401, f"Wrong: {KEY}")
    with pytest.raises(Fault, match=r"Wrong: \[redacted\]"):
        reply_of(server, api_key_env="LAB_KEY")


@pytest.mark.parametrize(
    "pasted", ["sk-proj-Ab3dEf", "gsk_Ab3dEf9hIjKl", "hf_abcdefGHIJ", "AKIA4X7Q2M9ZB3TK8WPD"]
)
def test_a_key_pasted_in_place_of_its_variable_is_not_printed(pasted):
    with pytest.raises(InputError, match="not the key") as caught:
        config = parse_form(
            Config, {"endpoints": {"lab": {"base_url": "http://a/v1", "api_key_env": pasted}}}, ""
        )
        Address("lab", api_key_env=config.endpoints["lab"].api_key_env, needs_key=True).key()
    assert pasted not in str(caught.value)


def test_a_header_with_a_line_feed_is_named():
    with pytest.raises(InputError, match="the header X-Token holds a line feed") as caught:
        parse_form(Config, {"models": {"m": {"headers": {"X-Token": "secret\n"}}}}, "")
    assert "secret" not in str(caught.value)


@EACH_API
def test_a_proxy_is_used_unless_it_is_told_not_to_be(server, monkeypatch, api):
    server.script = lambda body: "Direct"
    with model_server(lambda body: "Proxied") as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url.removesuffix("/v1"))
        assert reply_of(server, api=api)[0].response == "Proxied"
    monkeypatch.setenv("HTTP_PROXY", f"http://me:hunter22@127.0.0.1:{free_port()}")
    with pytest.raises(Fault, match=r"through the proxy 127\.0\.0\.1.*NO_PROXY") as caught:
        reply_of(server, api=api)
    assert "hunter22" not in str(caught.value)
    assert Access.to(replace(Address("local"), base_url=server.url), {}).proxy is None
    monkeypatch.setenv("NO_PROXY", "localhost,127.0.0.1")
    assert reply_of(server, api=api)[0].response == "Direct"


def headers_for(url, **options):
    """Those that an unconfigured model's requests would carry. Nothing is sent."""
    return Access.to(resolve_model("m", Config(), RunOptions(base_url=url, **options)).address, {}).headers


@pytest.mark.parametrize(
    ("url", "gets_it"),
    [
        ("https://api.openai.com/v1", True),
        ("https://eu.api.openai.com/v1", True),
        ("https://gateway.example/ours/v1", True),
        ("http://localhost:8000/v1", True),
        ("http://127.0.0.1:8000/v1", True),
        ("http://[::1]:8000/v1", True),
        ("http://api.openai.com/v1", False),
        ("https://api.openai.com.example/v1", False),
        ("https://gateway.example/theirs/v1", False),
        ("http://localhost.example/v1", False),
        ("http://192.0.2.7:8000/v1", False),
    ],
)
def test_where_openais_key_and_account_go_unasked(monkeypatch, url, gets_it):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-openai")
    monkeypatch.setenv("OPENAI_ORG_ID", "org-ours")
    monkeypatch.setenv("OPENAI_BASE_URL", "https://gateway.example/ours/v1/")
    whole = {"authorization": "Bearer sk-openai", "openai-organization": "org-ours"}
    assert headers_for(url) == (whole if gets_it else {"authorization": "Bearer none"})
    assert headers_for(url, api_key_env="LAB_KEY") == {"authorization": f"Bearer {KEY}"}
    assert headers_for(url, api_key_env="OPENAI_API_KEY") == whole


def test_loopback_behind_a_proxy_gets_no_key_unasked(monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", "http://proxy.example:3128")
    assert headers_for("http://localhost:8000/v1") == {"authorization": "Bearer none"}


def test_a_named_variable_must_be_set(monkeypatch):
    monkeypatch.delenv("LAB_KEY")
    with pytest.raises(InputError, match="LAB_KEY is not set"):
        headers_for("http://localhost:8000/v1", api_key_env="LAB_KEY")


def test_a_401_says_how_to_name_a_key_where_none_was_sent(server):
    access = Access.to(
        resolve_model("m", Config(), RunOptions(base_url="https://lab.example/v1")).address, {}
    )
    assert "No key was sent" in (said := str(access.rejected(401, "Who?", {}))) and "--api-key-env" in said
    server.script = lambda body: error(401, "Who?")
    with pytest.raises(Fault, match="Check the key"):
        reply_of(server, api_key_env="LAB_KEY")


@EACH_API
def test_a_header_may_hold_any_printable_text(server, api):
    server.script = lambda body: "Hi"
    reply_of(server, api=api, headers={"X-Title": " Équipe 東京 "})
    assert server.headers["X-Title"] == "Équipe 東京"


def test_geminis_compatible_api_is_refused_a_batch():
    options = RunOptions(base_url="https://generativelanguage.googleapis.com/v1beta/openai", batch=True)
    with pytest.raises(InputError, match="no /files"):
        check_model(resolve_model("m", Config(), options), options)
