"""A run of several models maps each as its endpoint needs work."""

import asyncio

import httpx

from support.model_server import model_server
from support.runs import heedbench, query, wait_until
from support.scripts import varied


def test_a_stalled_endpoint_holds_up_no_other_and_all_spending_is_counted(tmp_path, prefect_env):
    async def once_the_others_are_done(body):
        while {body["model"] for body in quick.bodies} != {"c", "d", "e"}:
            await asyncio.sleep(0.05)
        return varied(body)

    with model_server(once_the_others_are_done) as stalled, model_server(varied) as quick:
        servers = {"stalled": (stalled, "ab"), "quick": (quick, "cde")}
        lines = []
        for name, (server, models) in servers.items():
            lines += [f"[endpoints.{name}]", f'base_url = "{server.url}"', "concurrency = 2"]
            lines += [f'[models.{model}]\nendpoint = "{name}"' for model in models]
        (tmp_path / "heedbench.toml").write_text("\n".join(lines))
        options = ["--suite=hierarchy", "--task=single-turn", "--limit=3"]
        heedbench("run", *options, *(f"--model={model}" for model in "abcde"), cwd=tmp_path, env=prefect_env)
    spent = "SELECT runs.model, status, requests FROM runs JOIN usage USING (result_id) ORDER BY ALL"
    each = (stalled.count + quick.count) / 5
    assert query(tmp_path / "heedbench-store", spent) == [(model, "complete", each) for model in "abcde"]
    assert stalled.most_in_flight == 2
    named = {"task_runs": {"name": {"any_": ["generate e hierarchy single-turn conflict"]}}}
    wait_until(
        lambda: httpx.post(f"{prefect_env['PREFECT_API_URL']}/task_runs/filter", json=named).json(), 30
    )
