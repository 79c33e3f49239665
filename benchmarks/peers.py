"""The same prompts through another harness, 64 at a time. throughput.py runs it."""

import asyncio
import json
import sys
from pathlib import Path

peer, url, folder = sys.argv[1:]
prompts = json.loads(Path(folder, "prompts.json").read_text())


async def bare():
    import aiohttp

    waiting = iter(prompts)

    async def work(session):
        for messages in waiting:
            async with session.post(
                f"{url}/chat/completions", json={"model": "m", "messages": messages}
            ) as reply:
                await reply.json()

    async with aiohttp.ClientSession(raise_for_status=True) as session:
        await asyncio.gather(*(work(session) for _ in range(64)))


def lm_eval():
    """Generation only: nothing is scored or stored."""
    from lm_eval.api.instance import Instance
    from lm_eval.models.api_models import JsonChatStr
    from lm_eval.models.openai_completions import LocalChatCompletion

    model = LocalChatCompletion(base_url=f"{url}/chat/completions", model="m", num_concurrent=64)
    requests = [(JsonChatStr(json.dumps(messages)), {"max_gen_toks": 2048}) for messages in prompts]
    model.generate_until(
        [Instance("generate_until", {}, request, 0) for request in requests], disable_tqdm=True
    )


def inspect():
    """With its cheapest scorer, no display, and its log, which is its store."""
    import inspect_ai
    from inspect_ai.dataset import Sample
    from inspect_ai.model import messages_from_openai
    from inspect_ai.scorer import includes

    async def samples():
        return [Sample(input=await messages_from_openai(messages), target="a") for messages in prompts]

    task = inspect_ai.Task(dataset=asyncio.run(samples()), scorer=includes())
    options = {"max_connections": 64, "display": "none", "log_dir": f"{folder}/logs"}
    (log,) = inspect_ai.eval(task, model="openai-api/openai/m", model_base_url=url, **options)
    assert log.status == "success", log.error


{"bare": lambda: asyncio.run(bare()), "lm-eval": lm_eval, "inspect": inspect}[peer]()
