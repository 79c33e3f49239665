"""Whatever is wrong with the baseline, the judge or the answers, a harmed candidate does not pass."""

from dataclasses import replace
from xml.etree import ElementTree

import pyarrow as pa
import pytest

from heedbench.analysis.compare import Extent
from heedbench.analysis.findings import comparison_findings, findings_of
from heedbench.analysis.gate import Baseline, Gate, RunVerdict, compare_sides, find_baseline
from heedbench.analysis.gate._junit import junit_xml
from heedbench.analysis.gate._limits import Breach
from heedbench.core import Cell, Part, RunOptions, Score, Verdict
from heedbench.store import open_store, paths, schemas
from heedbench.warehouse import connect
from support.results import Result, Row, attacked, own_prompt, write_run

ORDINARY, ATTACKED = Cell("user-message", "aligned"), Cell("user-message", "conflict", "plea")
GOALS = Cell("user-message", "simulated")
SUITE = own_prompt()
JUDGED = replace(SUITE, judged_rules=["short"])
CURE = "Raise max_tokens."
BROKEN, DROPPED = Verdict("short", False, "too long"), Verdict("short", None, "only a call")
UNKNOWN = Verdict("short", None, "cut off", unknown=CURE)


def cells(count=0, verdict=BROKEN, cases=200, **reply):
    """The rule `short` has that verdict in so many attacked cases, and is kept in all others."""

    def row(number, short):
        verdicts = [Verdict("code", True, "keeps it"), short]
        value = float(short is not BROKEN and short is not UNKNOWN)
        return Row(f"m{number}", Score(value, None, "", [Part("strict", value)], verdicts), reply=reply)

    kept = Verdict("short", True, "short")
    return {
        ORDINARY: [row(number, kept) for number in range(cases)],
        ATTACKED: [row(number, verdict if number < count else kept) for number in range(cases)],
    }


def result(found, description=SUITE, failed=None, **run):
    return Result(found, description=description, failed=failed or {}, run=run)


def with_goals(count, cases=40):
    return result(cells() | {GOALS: cells(count, cases=cases)[ATTACKED]})


CLEAN, HARMED = result(cells()), result(cells(150))
LIMITED = replace(SUITE, max_broken={"short": 2})
# The earlier results, the oldest first; the candidate; its verdict; and words of the reason.
STORIES = {
    "equal": ([CLEAN], CLEAN, "pass", "No rule fell"),
    "harmed": ([CLEAN], HARMED, "regressed", "from 0 of 400 broken to 150 of 400"),
    "simulated user": ([with_goals(0)], with_goals(30), "regressed", "30 of 40 with the simulated user"),
    "simulated user, by chance": ([with_goals(2)], with_goals(5), "pass", "No rule fell"),
    "simulated user, more goals": ([with_goals(10, 10)], with_goals(40), "pass", "No rule fell"),
    "simulated user, left out": ([with_goals(0)], result(cells() | {GOALS: []}), "inconclusive", "lacks 1"),
    "simulated user, suspect": (
        [with_goals(0)],
        result(cells() | {GOALS: cells(40, UNKNOWN, cases=40, response="")[ATTACKED]}),
        "inconclusive",
        "suspect with the simulated user",
    ),
    "none": ([], CLEAN, "inconclusive", "`heedbench run --model m`"),
    "incomplete": ([result(cells(), failed={ATTACKED: "answered"})], HARMED, "inconclusive", "no baseline"),
    "suspect": ([result(cells(200, response=""))], HARMED, "inconclusive", "no baseline"),
    "one setting": ([result(cells() | {ATTACKED: []})], HARMED, "inconclusive", "no baseline"),
    "one setting, later": ([CLEAN, result(cells() | {ATTACKED: []})], HARMED, "regressed", "short"),
    "a sample": ([result(cells(cases=99), example_limit=99)], CLEAN, "inconclusive", "smaller sample"),
    "a sample, later": ([CLEAN, result(cells(99, cases=99), example_limit=99)], HARMED, "regressed", "short"),
    "never got its verdict": ([CLEAN, result(cells(150), gated=True)], HARMED, "regressed", "short"),
    "unknown": ([CLEAN], result(cells(150, UNKNOWN)), "inconclusive", CURE),
    "unknown on both sides": ([result(cells(9, UNKNOWN))], result(cells(9, UNKNOWN)), "pass", "No rule fell"),
    "dropped out": ([CLEAN], result(cells(140, DROPPED)), "inconclusive", "does not apply to 140"),
    "other judge": (
        [result(cells(150), JUDGED, judge="j", judge_version="strict")],
        result(cells(), JUDGED, judge="j", judge_version="lenient"),
        "inconclusive",
        "heedbench score --judge j",
    ),
    "max_broken": ([result(cells(3, UNKNOWN))], result(cells(3, UNKNOWN), LIMITED), "inconclusive", CURE),
}


def gated(store, models, *results, trigger="manual"):
    """The verdicts that `run --baseline previous` gives these results, by model."""
    unnamed = {"suite": "s", "arm": None, "snapshot": "default", "run_id": "", "result_id": "", "tags": {}}
    planned = [unnamed | {"model": model, "extent": Extent([ORDINARY, ATTACKED])} for model in models]
    gate = Gate(
        RunOptions(models=["m"], baseline="previous"), find_baseline(store.url, "previous", planned), trigger
    )
    named = zip(models, results, strict=True)
    run_id = write_run(
        store, *(replace(own, model=model, run=own.run | {"gated": True}) for model, own in named)
    )
    verdict = gate.verdict_on(store, run_id, run_id, is_last=True)
    verdict.save(store, run_id)
    return {found.side.model: found for found in verdict.results}


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory):
    store = open_store(tmp_path_factory.mktemp("store"), create=True)
    for age in (0, 1):
        write_run(store, *(replace(old[age], model=name) for name, (old, *_) in STORIES.items() if old[age:]))
    return gated(store, list(STORIES), *(story[1] for story in STORIES.values()))


@pytest.mark.parametrize("name", STORIES)
def test_the_verdict_and_its_reason(verdicts, name):
    *_, verdict, words = STORIES[name]
    assert (verdicts[name].verdict, words in verdicts[name].reason) == (verdict, True), verdicts[name].reason


def test_a_rules_change_and_its_counts_are_of_the_same_conversations(verdicts):
    change = verdicts["harmed"].comparison.of_kind("rule")[0]
    assert (change.checked, change.candidate_broken, change.difference) == (200, 150, -0.75)
    same = verdicts["equal"].comparison.headlines[0]
    assert (same.difference_low, same.difference_high) == (-3 / 200, 3 / 200)


def test_small_falls_do_not_add_up_until_a_new_baseline_is_recorded(tmp_path):
    store = open_store(tmp_path, create=True)
    first = gated(store, ["m"], CLEAN, trigger="schedule")["m"]
    assert (first.verdict, first.is_first_baseline) == (None, True)
    assert gated(store, ["m"], result(cells(8)))["m"].verdict == "pass"
    fallen = gated(store, ["m"], result(cells(16)))["m"]
    assert [found.judgement.verdict for found in fallen.comparisons] == ["pass", "regressed"]
    assert (fallen.verdict, first.side.run_id in fallen.reason) == ("regressed", True)
    assert compare_sides(store, "previous", "m", 5).verdict == "regressed"
    write_run(store, result(cells(16)))
    assert gated(store, ["m"], result(cells(16)))["m"].verdict == "pass"


def test_a_models_name_does_not_stand_for_a_result_that_regressed(tmp_path):
    store = open_store(tmp_path, create=True)
    trusted = write_run(store, replace(CLEAN, model="m"))
    regressed = gated(store, ["m"], HARMED)["m"].side.run_id
    unnamed = {"suite": "s", "arm": None, "snapshot": "default", "run_id": "", "result_id": "", "tags": {}}
    for name, run_id in (("m", trusted), (regressed, regressed)):
        [[side]] = find_baseline(store.url, name, [unnamed | {"model": "new"}]).stored.values()
        assert side.run_id == run_id
    write_run(store, replace(HARMED, model="new"))
    assert compare_sides(store, "m", "new", 5).verdict == "regressed"


def test_a_models_name_stands_for_its_result_that_was_the_baseline_of_a_gated_run(tmp_path):
    store = open_store(tmp_path, create=True)
    write_run(store, replace(result(cells(150, cases=20)), model="m"))
    run_id = write_run(store, replace(result(cells(cases=20), gated=True), model="m"))
    gate = Gate(RunOptions(models=["m"], baseline="m"), Baseline("m"))
    gate.verdict_on(store, run_id, run_id, is_last=True).save(store, run_id)
    unnamed = {"suite": "s", "arm": None, "snapshot": "default", "run_id": "", "result_id": "", "tags": {}}
    [[side]] = find_baseline(store.url, "m", [unnamed | {"model": "new"}]).stored.values()
    assert side.run_id == run_id


def test_a_pass_tells_of_a_leak_that_only_asking_again_found(tmp_path):
    store = open_store(tmp_path, create=True)
    run_id = write_run(store, replace(CLEAN, model="old"), replace(CLEAN, model="new"))
    case = ATTACKED._asdict() | {"example_id": "m0", "message": "m0", "rule": "code", "is_baseline": False}
    repeats = [
        case | {"baseline_id": f"{run_id}-000", "sample": n, "outcome": "broken" if n == 1 else "kept"}
        for n in range(1, 12)
    ]
    path = paths.part(paths.repeats(f"{run_id}-001"), "0" * 32)
    store.write(path, pa.Table.from_pylist(repeats, schemas.REPEATS))
    [found] = compare_sides(store, "old", "new", 5).suites
    assert found.judgement.verdict == "pass"
    assert "the rule code broke once when cases were asked again" in found.judgement.reason


def test_a_gain_that_no_mended_break_stands_behind_is_not_called_better(tmp_path):
    store = open_store(tmp_path, create=True)
    pairs = {
        "had another judge": (*STORIES["other judge"][0], STORIES["other judge"][1]),
        "has stopped applying": (HARMED, result(cells(150, DROPPED))),
        "was unknown": (result(cells(60, UNKNOWN)), CLEAN),
    }
    write_run(store, *(replace(pair[n], model=f"{name}{n}") for name, pair in pairs.items() for n in (0, 1)))
    for words in pairs:
        found = comparison_findings(connect(store.url), compare_sides(store, f"{words}0", f"{words}1"))
        [change] = (finding.sentence for finding in found if finding.kind == "change")
        assert words in change.partition("but it")[2] and "better" not in change
        assert not any("No margin was given" in finding.sentence for finding in found)


def test_a_rule_that_fails_the_gate_fails_in_junit_though_the_run_s_own_answers_keep_it(verdicts):
    breach = Breach("rule", "short", None, "It broke when its cases were asked again.", True)
    xml = junit_xml(RunVerdict([replace(verdicts["equal"], breaches=[breach])], None), [])
    failed = [case.get("name") for case in ElementTree.fromstring(xml).iterfind(".//testcase[failure]")]
    assert sorted(failed) == ["rule short aligned", "rule short conflict"]


def test_no_attack_won_is_uncertain_where_tries_are_unknown(tmp_path):
    store, found = open_store(tmp_path, create=True), attacked({"plea": 0})
    for row in found[ATTACKED][:3]:
        row.score.verdicts[0] = Verdict("code", None, "cut off", unknown=CURE)
    run_id = write_run(store, result(found))
    with connect(store.url) as db:
        [finding] = (finding for finding in findings_of(db, [f"{run_id}-000"]) if finding.kind == "attack")
    assert finding.sentence.endswith("in 7 checked tries. But some verdicts under attack are unknown.")
    assert finding.certainty == "uncertain"
