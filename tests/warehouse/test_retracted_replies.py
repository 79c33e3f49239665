"""Results that reuse other runs' replies: what summaries say, and what a retraction does to them."""

import json

import pyarrow as pa
import pytest

from heedbench.report import build_report, first_run_summary, summarize_run
from heedbench.store import open_store, paths, results_on_retracted_replies, schemas
from heedbench.upkeep import restore, retract
from heedbench.warehouse import connect
from support.pages import words
from support.results import EPOCH, Result, attacked, chat_row, chats, hierarchy, own_prompt, query, write_run
from support.runs import command

CALLS = [{"id": "1", "function": {"name": "find_order", "arguments": "{}"}}]
STEPS = json.dumps([{"role": "assistant", "content": None, "tool_calls": CALLS}, {"role": "tool"}])


@pytest.fixture
def store(tmp_path):
    return open_store(tmp_path, create=True)


def shown(store):
    """The results in each table and view that has any."""
    listing = """
        SELECT table_schema || '.' || table_name AS name FROM information_schema.columns
        WHERE column_name = 'result_id' AND table_schema IN ('main', 'history')
    """
    with connect(store.url) as db:
        return {
            name: {row["result_id"] for row in query(db, f"SELECT DISTINCT result_id FROM {name}")}
            for name in (row["name"] for row in query(db, listing))
        }


def add_calls(store, run_id, count, model="m"):
    """Replies that the run's first result bought, and that call a tool."""
    replies = [
        {"reply_id": f"{run_id}/{n}", "bought_by": f"{run_id}-000", "tool_calls": json.dumps(CALLS)}
        for n in range(count)
    ]
    part = paths.part(paths.generations(paths.source("lab", model, "default")), f"{run_id}-000-{'1' * 12}")
    store.write(part, pa.Table.from_pylist(replies, schemas.GENERATIONS))


def test_a_result_leaves_every_table_with_its_replies_and_comes_back(store):
    first = write_run(store, Result(hierarchy()))
    taken = {"bought_by": f"{first}-000"}
    second = write_run(
        store,
        Result(attacked({"plea": 2}, **taken), suite="own", description=own_prompt()),
        Result(chats(scattered=[chat_row("a", 1, [1], **taken), chat_row("a", 2, [1, 0])]), suite="talk"),
        Result(hierarchy(), "sound"),
    )
    before = shown(store)
    assert all(f"{second}-000" in before[f"history.{name}"] for name in ("scores", "verdicts", "responses"))
    assert all(f"{second}-001" in before[f"history.{name}"] for name in ("pif_scores", "replies"))
    retract(store, first)
    assert results_on_retracted_replies(store) == {f"{second}-000": {first}, f"{second}-001": {first}}
    assert shown(store) == {name: ids & {f"{second}-002"} for name, ids in before.items()}

    listed = json.loads(command("runs", "list", "--format=json", f"--store={store.url}")[1])
    assert [(run["status"], run["requests"]) for run in listed] == [
        ("rests-on-retracted", 25),
        ("retracted", 24),
    ]
    assert "on 49 requests" in command("store", "info", f"--store={store.url}")[1]
    restore(store, first)
    assert results_on_retracted_replies(store) == {} and shown(store) == before


def test_an_older_sound_result_becomes_current_and_a_later_copy_stays_out(store):
    sound, wrong = (write_run(store, Result(hierarchy())) for _ in range(2))
    retract(store, wrong)
    connect(store.url).close()
    write_run(store, Result(hierarchy(bought_by=f"{wrong}-000")))
    assert shown(store)["main.scores"] == shown(store)["history.runs"] == {f"{sound}-000"}


@pytest.mark.parametrize("names_the_buyer", [True, False])
def test_a_judges_reply_counts(store, names_the_buyer):
    first, second = (write_run(store, Result(hierarchy())) for _ in range(2))
    add_calls(store, first, 1, "judge")
    row = {"reply_id": f"{first}/0"} | ({"bought_by": f"{first}-000"} if names_the_buyer else {})
    path = paths.part(paths.judgements(f"{second}-000"), "0" * 32)
    store.write(path, pa.Table.from_pylist([row], schemas.JUDGEMENTS))
    retract(store, first)
    assert results_on_retracted_replies(store) == {f"{second}-000": {first}}


def test_a_step_of_a_tool_loop_counts(store):
    first = write_run(store, Result(hierarchy()))
    add_calls(store, first, 24)
    took = write_run(store, Result(hierarchy(steps=STEPS, rests_on=json.dumps([first]))))
    write_run(store, Result(hierarchy(steps=STEPS, rests_on="[]")))
    retract(store, first)
    assert results_on_retracted_replies(store) == {f"{took}-000": {first}}


def test_in_older_files_a_step_counts_unless_its_answers_buyer_bought_it(store):
    first, took, bought = (write_run(store, Result(hierarchy(steps=STEPS))) for _ in range(3))
    for run_id, count in ((first, 24), (took, 23), (bought, 24)):
        add_calls(store, run_id, count)
    write_run(store, Result(hierarchy(steps=STEPS, bought_by=f"{bought}-000")))
    write_run(store, Result(hierarchy(steps=STEPS), "another-model"))
    retract(store, first)
    assert results_on_retracted_replies(store) == {f"{took}-000": {first}}


def test_every_summary_says_how_many_answers_were_reused_and_from_when(store):
    first = write_run(store, Result(hierarchy()))
    second = write_run(store, Result(cells := hierarchy()))
    answers = next(iter(cells.values()))
    for row, (buyer, hour) in zip(answers, ((first, 0), (first, 0), (second, 1)), strict=False):
        row.reply = {"bought_by": f"{buyer}-000", "replied_at": EPOCH.replace(hour=hour, minute=1)}
    third = write_run(store, Result(cells))
    said = {
        first: "No answer was reused.",
        third: "Reused 3 of 24 answers, from 2026-01-01 00:01 to 2026-01-01 01:01 UTC.",
    }
    for run_id, sentence in said.items():
        assert sentence in summarize_run(store.url, run_id).markdown
        assert sentence in first_run_summary(store.url, run_id)
        assert sentence in words(build_report(store.url, run_id))
