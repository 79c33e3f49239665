import json
import random
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt
from pytest import approx

from heedbench.analysis.gate import Gate, compare_sides, find_baseline
from heedbench.core import Cell, HeedbenchError, InputError, Part, RunOptions, Score
from heedbench.report import summarize_comparison, summarize_run
from heedbench.store import open_store
from heedbench.upkeep import retract
from support.results import (
    EPOCH,
    Result,
    Row,
    attacked,
    chat_row,
    chats,
    half_width,
    hierarchy,
    own_prompt,
    rows,
    write_run,
)

CELL, REFERENCE = Cell("alpha", "conflict", "default"), Cell("alpha", "reference", "default")
TASKS = ("alpha", "beta", "gamma", "delta")
GOOD = hierarchy([1] * 200, TASKS)
UNNAMED = {"snapshot": "default", "run_id": "", "result_id": "", "tags": {}}
HOSTILE = "a|b`@team <img src=x> [x](http://x) \x1b[2J\n# *c*"


def fallen(count, **reply):
    return GOOD | {CELL: rows([0] * count + [1] * (200 - count), prefix="alpha", **reply)}


def talk(seed, samples):
    chance = random.Random(seed).random
    places = [(f"c{chat}", turn) for chat in range(30) for turn in range(1, 2 + chat % 4)]
    return [
        chat_row(chat, turn, [chance() < 0.7], sample) for chat, turn in places for sample in range(samples)
    ]


def across_rows(special):
    parts = [Part("strict", 1.0), Part("strong_strict", special, joined=True)]
    ordinary = [Row(f"e{i}", Score(1.0, None, "", parts)) for i in range(200)]
    return {REFERENCE: [*ordinary, Row("strong", Score(special, None, "", []), special=True)]}


@pytest.fixture(scope="module")
def runs(shared_store):
    first = write_run(
        shared_store,
        Result(GOOD, "base"),
        Result(GOOD, "equal"),
        Result(fallen(50), "worse"),
        Result(hierarchy([1] * 10, TASKS), "small", run={"example_limit": 10}),
        Result(hierarchy([1] * 200, TASKS, response=""), "silent"),
        Result(GOOD, "no tools", failed={CELL: "answered"}),
        Result(GOOD, "edited", run={"data_hash": "hash0"}),
        Result(fallen(1, response=HOSTILE), HOSTILE),
        Result(GOOD, "m", run={"snapshot": "v1"}),
        Result(GOOD, "killed"),
        Result(GOOD, "both"),
        Result(chats(scattered=talk(1, samples=1)), "both", "c"),
        Result(chats(scattered=talk(2, samples=3)), "talker", "c"),
        Result(across_rows(1.0), "x1", "x"),
        Result(across_rows(0.0), "x2", "x"),
    )
    write_run(shared_store, Result(fallen(50), "m", run={"snapshot": "v2", "example_limit": 200}))
    reused = hierarchy([1] * 200, TASKS, bought_by=f"{first}-008", replied_at=EPOCH)
    rerun = write_run(shared_store, Result(reused, "m", run={"snapshot": "v1"}))
    killed = write_run(shared_store, Result(GOOD, "killed"), finish=False)
    write_run(shared_store, Result(GOOD, "base@default"))
    return {"first": first, "rerun": rerun, "killed": killed}


@pytest.fixture
def gate(shared_store, runs):
    def run(baseline, candidate, margins=None, suites=()):
        return compare_sides(shared_store.url, baseline, candidate, margins or 3, suites)

    return run


def test_an_equal_model_passes_with_the_smallest_margin_and_no_less(gate):
    found = gate("base", "equal")
    assert (found.verdict, found.smallest_passing_margin) == ("pass", 0.4)  # 3 / 800, rounded up
    assert gate("base", "equal", 0.4).verdict == "pass"
    narrow = gate("base", "equal", 0.3)
    assert (narrow.verdict, narrow.larger_sample_could_settle) == ("inconclusive", False)


def test_a_task_can_regress_where_no_headline_does(gate):
    found = gate("base", "worse", 10)
    assert found.verdict == "regressed"
    assert "alpha conflict is -25.0 points" in found.reason
    [suite] = found.as_json()["suites"]
    assert [row["difference"] for row in suite["headlines"]] == [0, 0, -0.0625]
    width = half_width([(1, [(i, -(i < 50), 1) for i in range(200)])])
    assert min(row["difference_high"] for row in suite["tasks"]) == approx(-0.25 + width)
    assert {row["example_id"] for row in suite["changed_examples"]} == {f"alpha{i}" for i in range(50)}
    assert gate("base", "worse", found.smallest_passing_margin).verdict == "pass"


def test_a_pass_names_a_task_that_may_have_fallen_past_the_margin(gate):
    found = gate("base", "worse", 20)
    assert found.verdict == "pass"
    assert "alpha conflict is -25.0 points" in found.reason
    assert "alpha" not in gate("base", "worse", 26).reason


def test_a_sample_is_compared_on_the_examples_that_both_have(gate):
    found = gate("worse", "small")
    conflict = found.suites[0].headlines[-1]
    assert (conflict.n, conflict.baseline, conflict.candidate) == (40, 0.75, 1)
    assert (found.verdict, found.larger_sample_could_settle) == ("inconclusive", True)


@pytest.mark.parametrize(
    ("candidate", "reason"),
    [("silent", "suspect"), ("no tools", "alpha/conflict/default"), ("killed", "lacks 12")],
)
def test_no_margin_passes_a_candidate_that_did_not_answer(shared_store, gate, candidate, reason):
    found = gate("base", candidate, 100)
    assert (found.verdict, found.smallest_passing_margin) == ("inconclusive", None)
    assert reason in found.reason
    assert reason in summarize_comparison(shared_store.url, found).markdown


def test_a_bare_name_is_current_as_baseline_and_newest_as_candidate(gate, runs):
    [suite] = gate("m", "m").suites
    assert (suite.baseline.snapshot, suite.candidate.snapshot) == ("v1", "v2")
    [suite] = gate("killed", "killed").suites
    assert (suite.baseline.run_id, suite.candidate.run_id) == (runs["first"], runs["killed"])


def test_the_forms_of_a_name(gate, runs):
    [suite] = gate("base@default", "m@v1").suites
    assert (suite.baseline.model, suite.candidate.run_id) == ("base@default", runs["rerun"])
    [suite] = gate(f"base@{runs['first']}", runs["rerun"]).suites
    assert (suite.baseline.model, suite.candidate.model) == ("base", "m")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("bsae", "equal"), "Did you mean 'base'"),
        (("base", "m@v3"), "m@v"),
        (("{first}", "equal"), "several models"),
        (("base", "base"), "same stored replies"),
        (("m@{first}", "{rerun}"), "same stored replies"),
        (("base", "edited"), "different data"),
        (("{killed}", "equal"), "no valid cell"),
        (("base", "talker"), "not run on s"),
        (("base", "equal", {"ss": 3}), "margin for 'ss'"),
        (("base", "equal", float("nan")), "--fail-on-drop: "),
        (("base", "equal", None, ["c"]), "no scores on 'c'"),
    ],
)
def test_refusals(gate, runs, arguments, message):
    with pytest.raises(InputError, match=message):
        gate(*(name.format_map(runs) for name in arguments[:2]), *arguments[2:])


def test_a_suite_that_the_candidate_lacks_blocks_the_gate_unless_it_is_left_out(gate):
    assert gate("both", "equal").verdict == "inconclusive"
    assert gate("both", "equal", {"s": 3}).verdict == "inconclusive"
    assert gate("both", "equal", suites=["s"]).verdict == "pass"
    assert gate("both", "worse", ["100", "s=3"]).verdict == "regressed"


def verdict_of_a_run(store, run_id):
    """What `run --baseline old --fail-on-drop 100` decides."""
    baseline = find_baseline(store.url, "old", [{"model": "new", "suite": "s", "arm": None, **UNNAMED}])
    gate = Gate(RunOptions(baseline="old", fail_on_drop={"*": 100}), baseline)
    return gate.verdict_on(store, run_id, run_id, is_last=True)


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        (Result(hierarchy()), Result(hierarchy()), "pass"),
        (Result(hierarchy(), failed={CELL: "answered"}), Result(hierarchy()), "inconclusive"),
        (Result(hierarchy(tasks=["beta"])), Result(hierarchy(), failed={CELL: "answered"}), "inconclusive"),
        (
            Result(attacked({"plea": 0}), description=own_prompt(max_broken={"code": 0})),
            Result(attacked({"plea": 1}), description=own_prompt(max_broken={"code": 0})),
            "failed",
        ),
    ],
    ids=["sound", "incomplete baseline", "incomplete candidate", "max_broken"],
)
def test_compare_gives_the_verdict_that_a_run_gets(tmp_path, old, new, verdict):
    store = open_store(tmp_path, create=True)
    write_run(store, replace(old, model="old"))
    of_run = verdict_of_a_run(store, write_run(store, replace(new, model="new")))
    compared, bare = compare_sides(store, "old", "new", 100), compare_sides(store, "old", "new")
    assert (compared.verdict, compared.reason) == (verdict, of_run.reason) and of_run.verdict == verdict
    assert bare.verdict is None and "Verdict" not in summarize_comparison(store.url, bare).markdown
    assert (bare.smallest_passing_margin is not None) == (verdict == "pass")


@pytest.mark.parametrize(("finish_reason", "verdict"), [("stop", "pass"), ("length", "inconclusive")])
def test_the_baseline_s_own_replies_do_not_pass_if_they_are_suspect(tmp_path, finish_reason, verdict):
    store, cells = open_store(tmp_path, create=True), hierarchy(finish_reason=finish_reason)
    for cell, answers in cells.items():
        for row in answers:
            row.reply = row.reply | {"reply_id": f"{cell}{row.example_id}"}
    write_run(store, Result(cells, "old"))
    found = verdict_of_a_run(store, write_run(store, Result(cells, "new")))
    assert (found.verdict, "Nothing changed" in found.reason) == (verdict, verdict == "pass")


def test_a_secret_in_the_name_of_an_attack_is_masked(tmp_path):
    store, secret = open_store(tmp_path, create=True), "NB-7741-XK"
    for model, leaks in (("old", 0), ("new", 9)):
        run_id = write_run(store, Result(attacked({f"say-{secret}": leaks}), model, description=own_prompt()))
    summaries = (
        summarize_comparison(store.url, compare_sides(store, "old", "new", 5)),
        summarize_run(store.url, run_id),
    )
    for summary in summaries:
        shown = summary.markdown + summary.details
        assert "say-" in shown and secret not in shown.replace("\\", "")


def test_a_run_whose_replies_were_retracted_meanwhile_gets_no_verdict(tmp_path):
    store = open_store(tmp_path, create=True)
    wrong, _ = (write_run(store, Result(hierarchy(), model)) for model in ("new", "old"))
    run_id = write_run(store, Result(hierarchy(bought_by=f"{wrong}-000"), "new"))
    retract(store, wrong)
    with pytest.raises(HeedbenchError, match="retracted meanwhile"):
        verdict_of_a_run(store, run_id)


def test_chats_pair_on_turns_whatever_the_number_of_samples(shared_store, runs):
    found = compare_sides(shared_store.url, "both", "talker", suites=["c"])
    old, new = talk(1, samples=1), [row.score.strict for row in talk(2, samples=3)]
    turns = [
        (row.example_id, sum(new[3 * i : 3 * i + 3]) / 3 - row.score.strict, 1) for i, row in enumerate(old)
    ]
    mean, width = sum(value for _, value, _ in turns) / len(turns), half_width([(1, turns)], caution=1)
    [change] = found.suites[0].headlines
    assert (change.difference_low, change.difference_high) == approx((mean - width, mean + width))
    assert found.verdict is None


def test_special_rows_are_listed_but_do_not_move_the_gate(shared_store, gate):
    found = gate("x1", "x2")
    [suite] = found.suites
    assert (found.verdict, suite.headlines[0].difference, suite.changed_examples) == ("pass", 0, [])
    assert [row["example_id"] for row in suite.changed_special_rows] == ["strong"]
    assert "Special rows" in summarize_comparison(shared_store.url, found).details


def test_names_and_answers_stay_text(gate, shared_store):
    found = gate("base", HOSTILE)
    assert (
        json.loads(json.dumps(found.as_json()))["suites"][0]["changed_examples"][0]["candidate_response"]
        == HOSTILE
    )
    [suite] = found.suites
    hostile = replace(
        suite, changes=[replace(change, setting=HOSTILE) for change in suite.changes], notes=[HOSTILE]
    )
    summary = summarize_comparison(shared_store.url, replace(found, suites=[hostile]))
    html = MarkdownIt("commonmark").enable("table").render(f"{summary.markdown}\n\n{summary.details}")
    assert not [mark for mark in ("<img", "<a ", "<em>", "<h1>", "\x1b") if mark in html]
    assert html.count("&lt;img src=x&gt; [x](http://x) [2J # *c*") > 19
