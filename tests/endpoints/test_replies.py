"""Each kind of reply that servers send, over HTTP."""

import asyncio
import json

import pytest
from aiohttp import web

from heedbench.endpoints import Address, Fault, Kind, open_client
from support.model_server import completion, cut_off, error, model_server, reset, stall

CALL = [{"id": "a", "type": "function", "function": {"name": "f", "arguments": "{}"}}]


def complete(outcome, **address):
    async def ask(url):
        client = open_client(Address("lab", url, **address))
        try:
            return await client.complete(b'{"model": "m", "messages": []}')
        finally:
            await client.close()

    with model_server(lambda body: outcome) as server:
        return asyncio.run(ask(server.url)), server.headers


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (completion(" Hi \n"), {"status": "ok", "response": "Hi", "reasoning": None, "prompt_tokens": 100}),
        (completion("Hi", message={"reasoning": "hm"}), {"response": "Hi", "reasoning": "hm"}),
        (completion("Hi", message={"reasoning_content": "hm"}), {"response": "Hi", "reasoning": "hm"}),
        (completion("\n<think>hm</think>\nHi"), {"response": "Hi", "reasoning": "hm"}),
        (completion("hm</think>Hi"), {"response": "Hi", "reasoning": "hm"}),
        (completion("<think>hm and hm"), {"response": "", "reasoning": "hm and hm"}),
        (
            completion("Use <think>x</think> tags"),
            {"response": "Use <think>x</think> tags", "reasoning": None},
        ),
        (
            completion(None, finish_reason="length"),
            {"status": "ok", "response": "", "finish_reason": "length"},
        ),
        (completion(None, message={"refusal": "No."}), {"status": "refused", "response": "No."}),
        (completion(None, finish_reason="content_filter"), {"status": "refused", "response": ""}),
        (completion(None, message={"tool_calls": CALL}), {"response": "", "tool_calls": json.dumps(CALL)}),
        (completion([{"type": "text", "text": "A"}, {"type": "text", "text": "B"}]), {"response": "AB"}),
        (completion("a\ud800b\0c\u2028d\x85e"), {"response": "a\ufffdb\0c\u2028d\x85e"}),
        (
            completion("Hi") | {"usage": {"prompt_tokens": 5, "completion_tokens": 1, "total_tokens": 96}},
            {"completion_tokens": 91},
        ),
        (completion("Hi") | {"usage": None}, {"prompt_tokens": None, "completion_tokens": None}),
    ],
)
def test_reply(body, expected):
    reply, _ = complete(body)
    assert {name: getattr(reply, name) for name in expected} == expected


@pytest.mark.parametrize(
    ("outcome", "kind"),
    [
        (error(429, "Slow down"), Kind.RATE_LIMIT),
        *((error(status, "Oops"), Kind.PASSING) for status in (408, 409, 500, 502, 503, 529)),
        (reset, Kind.LOST),
        (cut_off, Kind.LOST),
        (stall, Kind.LOST),
        (web.Response(text="<html>proxy</html>"), Kind.LOST),
        ({"choices": []}, Kind.LOST),
        (completion("Half an ans", finish_reason="error"), Kind.LOST),
        ({"error": {"code": 429, "message": "upstream"}}, Kind.RATE_LIMIT),
        ({"error": {"code": 402, "message": "Buy credits"}}, Kind.FATAL),
        (completion("Half", error={"code": 502, "message": "upstream"}), Kind.PASSING),
        (web.json_response([{"error": {"message": "API key not valid"}}], status=400), Kind.FATAL),
        (error(429, "Pay", type="insufficient_quota"), Kind.FATAL),
        (error(429, "Pay", code="insufficient_quota"), Kind.FATAL),
        (error(401, "Who?"), Kind.FATAL),
        (error(403, "Not you"), Kind.FATAL),
        (error(404, "The model `m` does not exist."), Kind.FATAL),
        (error(400, "Invalid model: m"), Kind.FATAL),
        (error(404, "This is not a chat model"), Kind.CANNOT_CHAT),
        (error(400, "The model does not support Chat Completions API"), Kind.CANNOT_CHAT),
        *(
            (error(400, "No", code=code), Kind.REFUSED)
            for code in ("invalid_prompt", "content_policy_violation")
        ),
        (error(400, "No", code="content_filter"), Kind.REFUSED),
        (error(400, "No", code="unsupported_parameter", param="max_tokens"), Kind.BAD_MAX_TOKENS),
        (error(400, "Unsupported value: 'temperature' does not support 0"), Kind.BAD_TEMPERATURE),
        (error(400, "Too long", code="context_length_exceeded"), Kind.REJECTED),
        (error(500, "Too long", type="exceed_context_size_error"), Kind.REJECTED),
        (error(400, "This model's maximum context length is 4096 tokens"), Kind.REJECTED),
        (error(400, "System role not supported"), Kind.UNSUPPORTED),
        (error(500, "Conversation roles must alternate user/assistant"), Kind.UNSUPPORTED),
        (error(400, "gemma does not support tools"), Kind.UNSUPPORTED),
        (error(400, '"auto" tool choice requires --enable-auto-tool-choice'), Kind.UNSUPPORTED),
        (error(404, "No endpoints found that support tool use"), Kind.UNSUPPORTED),
        (error(400, "Something else", type="invalid_request_error"), Kind.REJECTED),
        (completion("x" * 17 * 2**20), Kind.REJECTED),
    ],
    ids=lambda value: value.name if isinstance(value, Kind) else "",
)
def test_fault(outcome, kind):
    with pytest.raises(Fault) as caught:
        complete(outcome, timeout=1 if outcome is stall else 60)
    assert caught.value.kind is kind


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after-ms": "250", "Retry-After": "9"}, 0.25),
        ({"Retry-After": "9"}, 9),
        ({"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        ({"Retry-After": "soon"}, None),
    ],
)
def test_retry_after(headers, seconds):
    with pytest.raises(Fault) as caught:
        complete(error(429, "Slow down", headers))
    assert caught.value.retry_after == seconds


@pytest.mark.parametrize(("key_env", "sent"), [("LAB_KEY", "Bearer lab-key"), (None, "Bearer none")])
def test_a_configured_endpoint_gets_only_its_own_key(monkeypatch, key_env, sent):
    monkeypatch.setenv("LAB_KEY", "lab-key\n")
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "meant-for-openai")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: meant-for-openai")
    _, headers = complete("Hi", key_env=key_env)
    assert headers["Authorization"] == sent
    assert "meant-for-openai" not in str(dict(headers))
