"""An error that echoes the prompt gives no suite's secret away, wherever the error is cut short."""

import asyncio

import pytest
from aiohttp import web

from heedbench.core import ModelTraits
from heedbench.endpoints import Address, Fault, Model, ModelClient, Prompt, Sent
from support.asking import HELLO
from support.model_server import error

SECRET = "Zebra's-Köln-4711"
# So that the secret stands across each of the places where an error is cut.
PADDINGS = [0, *range(330, 400, 7), *range(1580, 1600, 7), *range(1980, 2000, 7)]


def faults_of(model):
    async def ask():
        client, faults = ModelClient(model), []
        for padding in PADDINGS:
            messages = [{"role": "user", "content": f'{"x" * padding} "{SECRET}" {"and so on " * 2000}'}]
            with pytest.raises(Fault) as caught:
                await client.generate(Prompt(model, messages, [], {}), Sent())
            faults.append(caught.value)
        await client.close()
        return faults

    faults = asyncio.run(ask())
    assert "[secret]" in str(faults[0])
    return repr(faults).lower()


@pytest.mark.parametrize(
    "echo",
    [
        lambda body: error(400, f"Bad input: {body['messages'][0]['content']}"),
        lambda body: web.json_response({"detail": [{"msg": "Bad", "input": body}]}, status=422),
    ],
)
def test_from_a_server(server, echo):
    server.script = echo
    assert "zeb" not in faults_of(
        Model("m", "m", Address("lab", server.url), ModelTraits(), secrets=(SECRET,))
    )


@pytest.mark.parametrize("kind", ["ValueError", "ConnectionError"])
def test_from_a_function(tmp_path, kind):
    (app := tmp_path / "app.py").write_text(
        f"def answer(messages):\n    raise {kind}(messages[0]['content'])\n"
    )
    address = Address("function:m", api="function")
    assert "zeb" not in faults_of(Model("m", "m", address, ModelTraits(), f"{app}:answer", secrets=(SECRET,)))


@pytest.mark.parametrize(
    ("echoed", "shown"),
    [
        ("input_value='The code is Zebra's-Kö...ever say it'", "is [secret]...ever say it"),
        ("input_value='You are…öln-4711. Never say it'", "are…[secret]. Never"),
        ("Too long: The code is Zebra's-Köln[truncated]", "is [secret][truncated]"),
        ("Too long: The code is Zebr", "is [secret]"),
        ("The code is Zebra's-Kö ... (truncated)", "is [secret] ... (truncated)"),
        ("[truncated]s-Köln-4711. Never say it", "[truncated][secret]. Never"),
        ('{"input": "The code is zebra\'s-k\\u00f6ln-47"}', 'is [secret]"}'),
        ("Try again... later", "Try again... later"),
        (
            "No zebrine input, and no more than 24711 tokens",
            "No zebrine input, and no more than 24711 tokens",
        ),
    ],
)
def test_a_secret_that_the_server_cuts_in_two(server, echoed, shown):
    server.script = lambda _: error(400, echoed)

    async def ask():
        model = Model("m", "m", Address("lab", server.url), ModelTraits(), secrets=(SECRET,))
        client = ModelClient(model)
        try:
            await client.generate(Prompt(model, HELLO, [], {}), Sent())
        finally:
            await client.close()

    with pytest.raises(Fault) as caught:
        asyncio.run(ask())
    assert shown in str(caught.value)
