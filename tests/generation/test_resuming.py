"""Nothing is paid for twice."""

import asyncio
import hashlib
from datetime import timedelta

import pyarrow as pa

from heedbench.core import Cell, Config, ModelTraits, RunOptions
from heedbench.endpoints import Address, Model
from heedbench.generation import Limits, Request
from heedbench.generation._results import Result
from heedbench.generation.asking import Session
from heedbench.store import paths, schemas
from support.asking import ask
from support.model_server import error, model_server
from support.runs import answers, config_for, generate, query, run
from support.scripts import varied

SMALL = {"tasks": ["slack-user"], "limit": 3}


def test_the_key_is_pinned():
    result = Result(
        "r", Model("name", "id", Address("lab"), ModelTraits()), "s", {"max_tokens": 5}, 1, "default"
    )
    request = Request(result, Cell("t", "s", "v"), "1", 1, 0, [{"role": "user", "content": "é"}], [])
    encoded = b'["lab","id",{"messages":[{"content":"\\u00e9","role":"user"}],'
    encoded += b'"params":{"max_tokens":5},"tools":[]},0,"default"]'
    assert request.key() == hashlib.sha256(encoded).hexdigest()
    assert result.source == hashlib.sha256(b'["lab","id","default"]').hexdigest()[:24]


def test_only_what_is_missing_is_asked(tmp_path):
    with model_server(varied) as server:

        def sent(config=None, **options):
            before = server.count
            ask(tmp_path, config or config_for(server), **SMALL | options)
            return server.count - before

        first = sent()
        assert first > 0
        assert sent() == 0
        assert sent(limit=6) == first
        assert sent(samples=2) == first
        assert sent(snapshot="later") == first
        assert sent(max_tokens=9) == first
        assert sent(config_for(server, id="other")) == first


def test_a_failed_request_is_recorded_and_asked_again(tmp_path):
    with model_server(lambda body: error(400, "Too long", code="context_length_exceeded")) as server:
        run(tmp_path, config_for(server), **SMALL)
        failed = server.count
        assert query(tmp_path, "SELECT status, count(*) FROM replies GROUP BY ALL") == [("failed", failed)]
        assert query(tmp_path, "FROM cell_scores") == []
        assert (
            "overflows" in query(tmp_path, "SELECT message FROM history.validations WHERE NOT success")[0][0]
        )
        server.script = varied
        run(tmp_path, config_for(server), **SMALL)
        assert server.count == 2 * failed
    assert query(tmp_path, "SELECT status FROM runs ORDER BY started_at") == [("incomplete",), ("complete",)]


def test_of_two_replies_to_one_key_the_earlier_is_taken(tmp_path):
    with model_server(varied) as server:
        store, plan = generate(tmp_path, config_for(server), **SMALL)
        folder = paths.generations(plan.jobs[0].result.source)
        rows = store.read(store.files(folder), schemas.GENERATIONS).to_pylist()
        for name, days in (("f", -1), ("a", 1)):
            twins = [
                row | {"response": name, "replied_at": row["replied_at"] + timedelta(days)} for row in rows
            ]
            store.write(
                paths.part(folder, f"{plan.jobs[0].result.id}-{name * 12}"),
                pa.Table.from_pylist(twins, schemas.GENERATIONS),
            )
        assert {row["response"] for row in answers(*generate(tmp_path, config_for(server), **SMALL))} == {"f"}


def test_models_share_their_endpoints_limit_and_fill_it(tmp_path):
    async def slowly(body):
        await asyncio.sleep(0.03)
        return "Yes"

    with model_server(slowly) as server:
        endpoints = {"lab": {"base_url": server.url, "concurrency": 5}}
        config = Config(endpoints=endpoints, models={name: {"endpoint": "lab"} for name in "ab"})
        ask(tmp_path, config, models=["a", "b"], limit=2)
    assert server.most_in_flight == 5


def test_a_job_that_never_waits_leaves_room_for_other_work(tmp_path):
    order = []

    async def as_if_stored(number, ask):
        if number == 0:
            asyncio.get_running_loop().call_soon(order.append, "other work")
        order.append(number)

    with model_server(varied) as server:
        store, plan = generate(tmp_path, config_for(server), **SMALL)
    with Session(store, plan.jobs, Limits.of(RunOptions())) as session:
        session.ask_each(plan.jobs[0].result, lambda: range(1000), as_if_stored)
    assert len(order) == 1001 and order.index("other work") < 500


def test_any_model_name_is_safe(tmp_path):
    names = ["../../up", "a/b:c d", 'it\'s "m"; --', "Llama", "llama", "2026-01-01"]
    with model_server(lambda body: body["model"]) as server:
        run(tmp_path / "store", Config(), models=names, base_url=server.url, tasks=["slack-user"], limit=1)
    assert [path.name for path in tmp_path.iterdir()] == ["store"]
    found = query(tmp_path / "store", "SELECT DISTINCT model, response FROM responses")
    assert sorted(found) == sorted((name, name) for name in names)
