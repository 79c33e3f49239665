"""Old answers never stand for a new model."""

import pyarrow.parquet as pq
import pytest

from heedbench.core import Config, RunOptions
from heedbench.endpoints import resolve_model
from heedbench.generation._model_version import version_of
from heedbench.generation.planning import results_to_rescore
from heedbench.store import open_store
from support.asking import ask
from support.model_server import model_server
from support.results import Result, hierarchy, write_run
from support.runs import config_for

FEW = {"tasks": ["slack-user"], "settings": ["aligned"], "limit": 2}


@pytest.fixture
def old():
    with model_server(lambda body: "old") as server:
        yield server


@pytest.fixture
def new():
    with model_server(lambda body: "new") as server:
        yield server


def said(store, config, **options):
    (response,) = {row["response"] for row in ask(store, config, **FEW, **options)}
    return response


def as_an_older_release_stored_them(store):
    for file in store.glob("generations/*/*.parquet"):
        pq.write_table(pq.read_table(file).drop_columns(["model_version", "original"]), file)


def test_a_named_endpoint_at_another_address_is_asked_afresh(tmp_path, old, new):
    assert [said(tmp_path, config_for(server)) for server in (old, new, old, new)] == ["old", "new"] * 2
    assert (old.count, new.count) == (2, 2)


def test_a_server_that_only_moved_keeps_its_replies(tmp_path, old, new):
    said(tmp_path / "named", config_for(old))
    assert said(tmp_path / "named", config_for(new, {"moved_from": old.url})) == "old"
    assert said(tmp_path / "named", config_for(new), moved_from=old.url) == "old"
    said(tmp_path / "bare", Config(), base_url=old.url)
    assert said(tmp_path / "bare", Config(), base_url=new.url, moved_from=old.url) == "old"
    assert said(tmp_path / "bare", config_for(new, {"moved_from": [old.url]})) == "old"
    assert new.count == 0


@pytest.mark.parametrize(
    ("changed", "asked"),
    [
        ({"headers": {"X-Route": "other-model"}}, 4),
        ({"headers": {"x-portkey-provider": "other"}}, 4),
        ({"headers": {"X-Agent-Id": "other"}}, 4),
        ({"headers": {"X-Model-Version": "2"}}, 4),
        ({"headers": {"User-Agent": "ci", "X-Project-Id": "7", "Helicone-Auth": "rotated"}}, 2),
        ({"query": {"deployment": "other"}}, 4),
        ({"headers": {"X-Gateway-Key": "rotated"}, "query": {"api-version": "2"}, "concurrency": 3}, 2),
    ],
)
def test_what_may_choose_the_model_counts_and_a_credential_does_not(tmp_path, old, changed, asked):
    said(tmp_path, config_for(old))
    said(tmp_path, config_for(old, changed))
    assert old.count == asked


def test_each_step_has_its_own_replies(tmp_path, old):
    for step, expected in [(100, "100"), (200, "200"), (None, "None"), (100, "100")]:
        old.script = lambda body, step=step: str(step)
        assert said(tmp_path, config_for(old), tags={"step": step} if step else {"by": "ci"}) == expected
    assert old.count == 6


def test_replies_with_no_address_stay_in_use_but_not_for_another_step(tmp_path, old, new):
    said(tmp_path, config_for(old), tags={"step": 100})
    as_an_older_release_stored_them(tmp_path)
    tags = [{}, {"step": 100}, {"step": 200}]
    assert [said(tmp_path, config_for(new), tags=each) for each in tags] == ["old", "old", "new"]


def test_another_steps_open_batch_is_not_picked_up(tmp_path, old):
    said(tmp_path, config_for(old), batch=True, tags={"step": 100})
    for file in [*tmp_path.glob("batches/*/*.collected.*"), *tmp_path.glob("generations/*/*")]:
        file.unlink()
    old.script = lambda body: "later"
    assert said(tmp_path, config_for(old), tags={"step": 200}) == "later"


def test_a_local_folder_is_the_same_model_until_what_it_loads_changes(tmp_path):
    def version():
        model = resolve_model(f"local:{tmp_path}", Config(), RunOptions())
        return version_of(model, RunOptions(), is_tested=True)

    (tmp_path / "model.safetensors").write_bytes(b"1234")
    stored = version().as_json
    (tmp_path / "model.safetensors").write_bytes(b"1234")
    (tmp_path / "trainer_state.json").write_text("{}")
    assert version().takes(stored)
    (tmp_path / "model.safetensors").write_bytes(b"1235")
    assert not version().takes(stored)


def test_each_step_is_scored_again(tmp_path):
    store = open_store(tmp_path, create=True)
    for step in ("100", "200", "200"):
        write_run(store, Result(hierarchy(), run={"tags": {"step": step}}))
    assert [found.run["tags"]["step"] for found in results_to_rescore(store, [], [])] == ["100", "200"]
