import asyncio
from pathlib import Path

import pytest

from heedbench.core import Config, InputError, RunOptions
from heedbench.generation.planning import check_run, estimate_run
from support.asking import ask
from support.model_server import completion, error, model_server, reset
from support.runs import command, config_for, query, run, tables
from support.scripts import varied

PRICES = {"input": 1000, "output": 1000}  # a tenth of a cent a token
OPTIONS = {"suites": ["hierarchy", "chats"], "limit": 2, "max_turns": 3, "max_tokens": 5000}
FEW_CHATS = OPTIONS | {"suites": ["chats"], "limit": 4}
FEW_CELLS = OPTIONS | {"tasks": ["slack-user"], "suites": ["hierarchy"], "limit": 20}


async def longest(body):
    await asyncio.sleep(0.02)
    return completion("Yes") | {"usage": {"prompt_tokens": 100, "completion_tokens": body["max_tokens"]}}


@pytest.mark.parametrize("batch", [False, True])
def test_a_run_never_passes_its_budget_and_finishes_when_given_more(tmp_path, batch):
    each = 5.1 / (2 if batch else 1)
    with model_server(longest) as server:
        config = config_for(server, {"concurrency": 64}, prices=PRICES)
        run(tmp_path, config, budget=100, batch=batch, **FEW_CELLS)
        live = each * batch  # each run's first request is not in a batch, and costs twice as much
        assert 90 < server.count * each + live <= 100
        assert query(tmp_path, "SELECT sum(cost) FROM usage") == [
            (pytest.approx(server.count * each + live),)
        ]
        assert "budget" in query(tmp_path, "SELECT message FROM history.validations WHERE NOT success")[0][0]
        again = run(tmp_path, config, budget=10_000, batch=batch, **FEW_CELLS)
    assert query(tmp_path, "SELECT DISTINCT status FROM runs WHERE run_id = ?", again) == [("complete",)]
    assert query(tmp_path, "SELECT sum(cost) FROM usage") == [
        (pytest.approx(server.count * each + 2 * live),)
    ]
    assert len({str(body) for body in server.bodies}) == server.count


@pytest.mark.parametrize("status", [408, 500, 502, 504])
def test_a_budget_holds_where_a_gateway_fails_and_the_model_behind_it_bills(tmp_path, status):
    async def script(body):
        fails = server.count % 2
        reply = await longest(body)
        return error(status, "Gateway trouble", {"retry-after": "0"}) if fails else reply

    with model_server(script) as server:
        ask(tmp_path, config_for(server, prices=PRICES), budget=50, **FEW_CELLS)
    assert 30 < server.count * 5.1 <= 50


def test_a_run_of_too_many_answers_is_refused_before_it_is_planned():
    with pytest.raises(InputError, match="the limit is 1,000,000"):
        check_run(RunOptions(models=["m"], base_url="http://127.0.0.1:9/v1", samples=1000), Config())
    assert command("run", "--model=m", "--samples=100000000") == (
        2,
        "heedbench: --samples: Input should be less than or equal to 1000",
    )


@pytest.mark.parametrize("outcome", [completion("Yes") | {"usage": None}, reset])
def test_a_request_of_unknown_cost_counts_as_the_most_it_could_be(tmp_path, outcome):
    with model_server(lambda body: outcome) as server:
        ask(tmp_path, config_for(server, prices=PRICES), budget=50, **OPTIONS)
    assert 0 < server.count <= 10


def test_a_budget_needs_a_price(tmp_path):
    with model_server(varied) as server, pytest.raises(InputError, match="needs a price"):
        ask(tmp_path, config_for(server), budget=1)


def test_max_requests(tmp_path):
    with model_server(varied) as server:
        ask(tmp_path, config_for(server), max_requests=7, **OPTIONS)
    assert server.count == 7


def test_a_dry_run_counts_what_a_run_then_sends(tmp_path):
    store = tmp_path / "store"
    with model_server(varied) as server:
        config = config_for(server, prices=PRICES)
        checked = check_run(RunOptions(models=["m"], dry_run=True, **OPTIONS), config)
        before = estimate_run(str(store), checked)
        assert (server.count, store.exists()) == (0, False)
        ask(store, config, max_requests=30, **OPTIONS)
        between = estimate_run(str(store), checked)
        ask(store, config, **OPTIONS)
    assert sum(estimate.to_send for estimate in before) == server.count
    assert sum(estimate.stored for estimate in between) == 30
    assert before[0].cost == pytest.approx((before[0].prompt_tokens + before[0].completion_tokens) / 1000)


def test_batches_that_partly_fail_and_expire_equal_a_direct_run_at_half_the_cost(tmp_path):
    with model_server(varied) as server:
        config = config_for(server, prices=PRICES)
        run(tmp_path / "direct", config, **FEW_CHATS)
        direct = server.count
        server.batch_status = lambda batch: "expired" if batch["id"] == "batch_0" else "completed"
        server.script = lambda body: error(500, "Oops") if server.count == direct + 2 else varied(body)
        run(tmp_path / "batch", config, batch=True, **FEW_CHATS)
    assert server.count == 2 * direct + 1
    assert 3 <= len(server.batches) <= 8
    assert tables(tmp_path / "batch") == tables(tmp_path / "direct")
    costs = [query(tmp_path / name, "SELECT sum(cost) FROM usage")[0][0] for name in ("batch", "direct")]
    ((live,),) = query(tmp_path / "batch", "SELECT cost FROM replies WHERE latency IS NOT NULL")
    assert costs[0] == pytest.approx((costs[1] + live) / 2)


def test_a_batch_whose_id_was_never_stored_is_found_again(tmp_path):
    options = {"tasks": ["slack-user"], "limit": 2, "batch": True}
    with model_server(varied) as server:
        ask(tmp_path, config_for(server), **options)
        for pattern in ("batches/*/*.created.*", "batches/*/*.collected.*", "generations/*/*"):
            for file in tmp_path.glob(pattern):
                file.unlink()
        sent = len(server.batches)
        run(tmp_path, config_for(server), **options | {"batch": False})
    assert len(server.batches) == sent
    assert query(tmp_path, "SELECT count(*) FROM scores") == [(server.count - 1,)], (
        "only the live one is lost"
    )


def test_a_batch_that_another_run_took_for_abandoned_is_picked_up_once_it_is_created(tmp_path):
    options = {"tasks": ["slack-user"], "settings": ["aligned"], "limit": 4, "batch": True}
    with model_server(varied) as server:
        ask(tmp_path, config_for(server), **options)
        [collected] = tmp_path.glob("batches/*/*.collected.*")
        collected.rename(str(collected).replace(".collected.", ".abandoned."))
        for file in tmp_path.glob("generations/*/*"):
            file.unlink()
        assert {row["status"] for row in ask(tmp_path, config_for(server), **options)} == {"ok"}
    assert len(server.batches) == 1


def test_a_batch_s_replies_outlast_its_file_of_errors(tmp_path):
    def status(batch):
        batch["error_file_id"] = "deleted"
        return "completed"

    with model_server(varied) as server:
        server.batch_status = status
        rows = ask(
            tmp_path, config_for(server), tasks=["slack-user"], settings=["aligned"], limit=4, batch=True
        )
    assert ({row["status"] for row in rows}, len(server.batches), server.count) == ({"ok"}, 1, len(rows))


def test_a_failed_batch_stops_the_model(tmp_path):
    with model_server(varied) as server:
        server.batch_status = lambda batch: "failed"
        run(tmp_path, config_for(server), tasks=["slack-user"], settings=["aligned"], limit=2, batch=True)
    assert len(server.batches) == 1
    assert (
        "ended as failed"
        in query(tmp_path, "SELECT message FROM history.validations WHERE NOT success")[0][0]
    )


@pytest.mark.parametrize("budget", [20, 260])
def test_a_budget_holds_however_much_an_image_turns_out_to_cost(tmp_path, budget):
    async def script(body):
        await asyncio.sleep(0.01)
        tokens = 25_000 * str(body).count("data:image/")
        spent.append(tokens / 1000)
        return completion("Yes") | {"usage": {"prompt_tokens": tokens, "completion_tokens": 0}}

    spent, options = [], {"suites": ["image-chats"], "max_turns": 1, "max_tokens": 10}
    with model_server(script) as server:
        config = config_for(server, prices=PRICES, vision=True)
        checked = check_run(RunOptions(models=["m"], dry_run=True, **options), config)
        (guessed,) = estimate_run(str(tmp_path), checked)
        ask(tmp_path, config, budget=budget, **options)
        assert budget - 160 < sum(spent) <= budget
        ask(tmp_path, config, max_requests=1, **options)
    (learned,) = estimate_run(str(tmp_path), checked)
    assert learned.cost / learned.to_send > 10 * guessed.cost / guessed.to_send


def test_a_dry_run_counts_the_judge(tmp_path):
    bot = Path(__file__).parents[2] / "examples/support-bot.yaml"
    options = {"suites": [str(bot)], "judge": "m", "limit": 2, "settings": ["aligned"]}
    with model_server(lambda body: f'{{"reason": "{server.count}", "holds": true}}') as server:
        checked = check_run(RunOptions(models=["m"], dry_run=True, **options), config_for(server))
        model, judge = estimate_run(str(tmp_path), checked)
        run(tmp_path, config_for(server), **options)
    assert (judge.model, judge.to_send > 0, model.to_send + judge.to_send) == (
        "m (judge)",
        True,
        server.count,
    )
    assert [estimate.to_send for estimate in estimate_run(str(tmp_path), checked)] == [0, 0]


def test_batches_learn_from_a_live_request_and_fit_the_accounts_queue(tmp_path):
    def status(batch):
        if len(server.lines(batch)) <= 3:
            return "completed"
        batch["errors"] = {
            "data": [{"code": "token_limit_exceeded", "message": "Enqueued token limit reached"}]
        }
        return "failed"

    def script(body):
        return "<think>hm</think>Yes" if server.path == "/v1/responses" else error(400, "Use /v1/responses")

    with model_server(script) as server:
        server.batch_status = status
        rows = ask(
            tmp_path, config_for(server), tasks=["slack-user"], settings=["aligned"], limit=7, batch=True
        )
    assert [row["response"] for row in rows] == ["Yes"] * 7
    assert [len(server.lines(batch)) for batch in server.batches.values()] == [6, 3, 3]
    assert ({batch["endpoint"] for batch in server.batches.values()}, server.count) == ({"/v1/responses"}, 8)
