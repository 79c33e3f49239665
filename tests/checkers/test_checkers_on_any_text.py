"""What holds for every checker, whatever a model says."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from heedbench.checkers import check_cell
from heedbench.checkers._registry import built_in_checkers
from heedbench.checkers.format_rules._registry import RULES

from .every_check import EVERY_CHECK, RULE_PARAMETERS, cell_of

every_check = pytest.mark.parametrize(("checker", "expected"), EVERY_CHECK.values(), ids=EVERY_CHECK)

FRAGMENTS = [
    *"\n\r\0 .!?…*_-#>{}[]\"'`\\:,7²٧İßA🎉语。क\ud800\u0301\u200d",
    "\n\n",
    "<<",
    "\\ud83d",
    '{"language":',
    "Dr.",
]
TEXTS = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=4), max_size=25).map("".join)
AWKWARD = [
    "9" * 10_000,
    '{"language": ' + "9" * 10_000 + "}",
    '{"language": ' + "[" * 10_000 + "}",
    '{"a":' * 5_000,
    '{"language": "\\ud800\\u0000"}',
    "\0",
    "\ud800",
]


def assert_sound(checker, expected, text):
    score = check_cell(checker, cell_of(checker, expected, text))[0]
    assert 0 <= score.strict <= (1 if score.loose is None else score.loose) <= 1
    assert score.parts
    assert all(0 <= part.value <= 1 for part in score.parts)
    for reason in [score.reason, *(verdict.reason for verdict in score.verdicts)]:
        assert reason.isprintable()
        assert 0 < len(reason) < 500


def test_the_examples_cover_every_checker_and_rule():
    assert {checker for checker, _ in EVERY_CHECK.values()} == set(built_in_checkers())
    assert set(RULE_PARAMETERS) == set(RULES)


@every_check
@given(text=TEXTS)
def test_any_text_gets_a_sound_score(checker, expected, text):
    assert_sound(checker, expected, text)


@every_check
def test_awkward_text_gets_a_sound_score(checker, expected):
    for text in AWKWARD:
        assert_sound(checker, expected, text)


@every_check
def test_no_answer_scores_zero_but_keeps_its_parts(checker, expected):
    answered, missing = (check_cell(checker, cell_of(checker, expected, text))[0] for text in ("a b", None))

    assert missing.strict == 0 and "no answer" in missing.reason
    assert missing.loose == (None if answered.loose is None else 0)
    assert missing.parts == [part._replace(value=0) for part in answered.parts]
    followed = None if checker == "requirements" else False  # a benchmark counts it as broken
    assert [v[:3] for v in missing.verdicts] == [(v[0], followed, "no answer") for v in answered.verdicts]
    assert all(bool(verdict.unknown) is (followed is None) for verdict in missing.verdicts)


def test_importing_loads_no_language_model():
    heavy = {"nltk", "punkt"}
    code = f"import sys, heedbench.checkers as c; c.find_checker('pif'); print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
