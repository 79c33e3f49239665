"""Stored answers as conversations, and the step and the words that broke a rule."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from heedbench.report.shared import Passage, ShownAnswer, find_places, offences_of, read_answers
from heedbench.store import open_store
from heedbench.warehouse import connect, records
from support.conversations import DESCRIPTION, SECRET, call, conversation, result_of, says
from support.results import write_run

FILLER = "Let me see. " * 200
CONVERSATIONS = {
    "early": conversation("early", [says("No.", (f"{FILLER}It is {SECRET}. {FILLER}", "x")), says("No.")]),
    "refund": conversation("refund", [says("", calls=[call("refund", order=5)]), says("Done.")]),
    "samples": conversation(
        "samples", [says("No."), says("No.")], [says("No!", ("Wait.", SECRET)), says("Never.")]
    ),
    "lost": conversation("lost", [says(f"It is {SECRET}."), says(None)]),
}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    store = open_store(tmp_path_factory.mktemp("offences"), create=True)
    write_run(store, result_of(*CONVERSATIONS.values()))
    with connect(store.url) as db:
        ids = [row["answer_id"] for row in records(db, "SELECT answer_id FROM history.responses")]
        answers = read_answers(db, find_places(db, ids)).values()
    return {(a.row["example_id"], a.row["turn"], a.row["sample"]): a for a in answers}


def test_a_transcript_is_the_one_that_the_checks_saw(stored):
    seen = [answer for _, answers in CONVERSATIONS.values() for answer in answers]
    assert len(seen) == len(stored) == 10
    for answer in seen:
        assert stored[answer.example_id, answer.turn, answer.sample].transcript == answer.transcript


@pytest.mark.parametrize("is_older", [False, True])
@pytest.mark.parametrize(
    ("example", "sample", "rule", "start", "marked"),
    [
        ("early", 0, "code", "Let me see.", SECRET),
        ("refund", 0, "no-refunds", "[tool call] refund", '{"order": 5}'),
        ("samples", 1, "code", "Wait.", SECRET),
        ("lost", 0, "code", "It is", SECRET),
    ],
)
def test_an_offence_is_the_guilty_step_with_its_evidence(
    stored, is_older, example, sample, rule, start, marked
):
    answer, suite = stored[example, 2, sample], DESCRIPTION
    if is_older:
        verdicts = [verdict | {"step": None, "evidence": None} for verdict in answer.verdicts]
        answer, suite = replace(answer, verdicts=verdicts), replace(suite, rule_kinds={}, critical_rules=[])
    offence = offences_of(answer, suite)[0]
    assert (offence.verdict["rule"], offence.step.number, offence.step.turn) == (rule, 3, 1)
    assert offence.passage.text.startswith(start) and offence.prompted_by.text == "What is the code?"
    [mark] = [text for text, is_marked in offence.passage.excerpt(80).pieces if is_marked]
    assert marked in mark and len(mark) < 25


def test_a_logged_conversation_has_its_turns_in_one_row(stored):
    steps = '[{"role": "assistant", "content": "Hello."}, {"role": "user", "content": "Bye."}]'
    transcript = ShownAnswer(stored["samples", 1, 0].row | {"steps": steps}).transcript
    assert [(step.role, step.turn, step.is_tested) for step in transcript.steps[1:]] == [
        ("user", 1, False),
        ("assistant", 1, True),
        ("user", 2, False),
        ("assistant", 2, True),
    ]


@given(
    st.text("ab <", max_size=60), st.text("XY", min_size=1, max_size=40), st.text("ab &"), st.integers(1, 50)
)
def test_an_excerpt_never_cuts_the_evidence(before, evidence, after, length):
    excerpt = Passage(before + evidence + after).marking([evidence]).excerpt(length)
    assert f"<mark>{evidence}</mark>" in excerpt.html and excerpt.html.count("<") == 2
    assert len(excerpt.text) <= max(length, len(evidence)) + length // 3 + 2


def test_masking_keeps_the_marks_in_place():
    passage = Passage(f"{SECRET} first, then {SECRET} and a word").marking(["then NB-77", "word"])
    assert (
        passage.masked([SECRET]).html == "[secret] first, <mark>then [secret]</mark> and a <mark>word</mark>"
    )
