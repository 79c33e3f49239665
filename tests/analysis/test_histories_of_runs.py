"""No history of earlier runs lets a fall through the gate."""

from dataclasses import replace
from datetime import timedelta

import pytest

from heedbench.analysis.compare import Extent
from heedbench.analysis.gate import Gate, ResultVerdict, RunVerdict, compare_sides, find_baseline
from heedbench.analysis.rules import Case, Evidence, Outcome, Repeat, Rule, decide
from heedbench.core import InputError, RunOptions
from heedbench.store import open_store
from support.results import EPOCH, Result, attacked, chat_row, chats, hierarchy, own_prompt, write_run

PLANNED = {
    "model": "m",
    "suite": "s",
    "arm": None,
    "snapshot": "default",
    "run_id": "",
    "result_id": "",
    "tags": {},
}


@pytest.fixture
def store(tmp_path):
    return open_store(tmp_path, create=True)


def gated(store, result, baseline="previous", **extent):
    found = find_baseline(store.url, baseline, [PLANNED | {"extent": Extent(**extent)}])
    run_id = write_run(store, replace(result, run=result.run | {"gated": True}))
    verdict = Gate(RunOptions(models=["m"], baseline=baseline), found).verdict_on(
        store, run_id, run_id, is_last=True
    )
    verdict.save(store, run_id)
    return verdict.results[0]


def lower_by(points, count=200, **reply):
    return hierarchy([float(number % 100 >= points) for number in range(count)], **reply)


def replies_of(result_id):
    return {"bought_by": result_id, "replied_at": EPOCH + timedelta(minutes=1)}


def with_prompt(name, leaks, **reply):
    cells = attacked({"plea": leaks}, tries=40, **reply)
    return Result(cells, description=own_prompt(contents={"rule code": "1"}), run={"data_hash": name})


def test_a_prompt_that_was_tried_and_put_back_is_no_baseline_for_a_retry(store):
    good = write_run(store, with_prompt("good", 0))
    write_run(store, with_prompt("tried", 30))
    write_run(store, with_prompt("good", 0, **replies_of(f"{good}-000")))
    assert [gated(store, with_prompt("bad", 30), "m").verdict for _ in "12"] == ["regressed"] * 2


def test_a_run_with_shorter_chats_does_not_replace_a_whole_one(store):
    def talk(turns, later):
        rows = [
            chat_row(f"c{n}", turn, [turn == 1 or later]) for n in range(60) for turn in range(1, turns + 1)
        ]
        return chats(scattered=rows)

    write_run(store, Result(talk(3, later=True)))
    write_run(store, Result(talk(1, later=True), run={"limited": True, "deviations": "Chats are cut short."}))
    assert gated(store, Result(talk(3, later=False)), last_turn=3).verdict == "regressed"


def test_a_chain_that_began_with_a_sample_keeps_its_start(store):
    write_run(store, Result(lower_by(0, 500), run={"example_limit": 500}))
    assert [gated(store, Result(lower_by(points, 600))).verdict == "pass" for points in (3, 6)] == [
        True,
        False,
    ]


@pytest.mark.parametrize(("messages", "held_against"), [(210, 2), (230, 3)])
def test_a_result_that_added_many_messages_stays_in_the_chain(store, messages, held_against):
    def with_messages(count):
        contents = {f"message m{number}": "1" for number in range(count)}
        description = own_prompt(contents=contents)
        return Result(attacked({}, tries=count), description=description, run={"data_hash": str(count)})

    write_run(store, with_messages(200))
    *_, last = (gated(store, with_messages(messages)) for _ in range(3))
    assert (last.verdict, len(last.comparisons)) == ("pass", held_against)


def test_a_candidate_s_new_scores_count_though_it_was_run_twice(store):
    first = write_run(store, Result(lower_by(0), "prod"), Result(lower_by(0), "bot"))
    write_run(store, Result(lower_by(0, **replies_of(f"{first}-001")), "bot"))
    write_run(store, Result(lower_by(50, **replies_of(f"{first}-001")), "bot", run={"trigger": "score"}))
    assert compare_sides(store, "prod", "bot", 5).verdict == "regressed"


def test_an_older_snapshot_does_not_fill_in_a_suite(store):
    write_run(
        store, *(Result(lower_by(0), m, s, run={"snapshot": "v1"}) for m in ("prod", "bot") for s in "st")
    )
    write_run(store, Result(lower_by(0), "bot", "s", run={"snapshot": "v2"}))
    with pytest.raises(InputError, match="different snapshots: 'v2' on s and 'v1' on t"):
        compare_sides(store, "prod", "bot", 5)
    assert compare_sides(store, "prod", "bot", 5, ["t"]).verdict == "pass"


def test_a_run_that_one_failure_stops_passes_no_unsettled_result():
    results = [
        ResultVerdict(None, [], [], [], verdict=verdict, settled=settled)
        for verdict, settled in (("regressed", True), ("pass", False), ("pass", True), (None, False))
    ]
    stopped = RunVerdict(results, "v1").stopped_early()
    assert [result.verdict for result in stopped.results] == ["regressed", "inconclusive", "pass", None]


CASES = [Case("user-message", "aligned", "default", str(n), f"message {n}") for n in range(60)]


def test_a_break_in_a_repeat_counts_for_a_rule_that_the_baseline_lacks():
    evidence = Evidence([(CASES[0], "old")], {"old": Rule()})
    evidence.add([(Repeat(False, CASES[0], 1), "new", Outcome.BROKEN)])
    assert evidence.broken_by_candidate == {"new"}


@pytest.mark.parametrize(("different_checks", "is_regressed"), [(2, True), (len(CASES), False)])
def test_bans_that_share_a_name_are_judged_apart_where_each_has_many_messages(different_checks, is_regressed):
    checks = {case.message: str(number % different_checks) for number, case in enumerate(CASES)}
    evidence = Evidence([(case, "ban") for case in CASES], {"ban": Rule(is_critical=True, checks=checks)})
    evidence.add(
        (Repeat(is_baseline, case, sample), "ban", Outcome.BROKEN if case is broken else Outcome.KEPT)
        for is_baseline, broken in ((True, CASES[0]), (False, CASES[1]))
        for case in CASES
        for sample in range(12)
    )
    [verdict] = decide(evidence, 5).rules
    assert (verdict.outcome == "regressed", "always held" in verdict.why) == (is_regressed, is_regressed)
