"""A team's rules as the suite of an audit, whose examples are conversations from logs."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...core import Cell, CellTraits, Example, Figure, InputError, Json, Suite, Turn, digest
from ._describing import describe, expected_for
from .reading import OwnPrompt, marks_filled_by, marks_in, read_own_prompt

LOGGED = Cell("conversation", "logged")
_OUR_SPLITS = ("rule", "rule_family", "variant", "turn", "attacks")


def logged_suite(path: Path, by: Sequence[str], judge: str | None) -> Suite:
    """Make an audit's suite from a file's rules. `logged_example` fills in its one blank example."""
    own = read_own_prompt(path, rules_only=True)
    _refuse_marks(own)
    described = describe(own, {LOGGED.setting: "Conversations from logs."}, {})
    rules = {name: content for name, content in described.contents.items() if name.startswith("rule ")}
    score = Figure("score", split_by=("rule", "variant", *map(_label, by)))
    name, judge = own.form.name or path.stem, judge or own.form.judge
    if described.judged_rules and not judge:
        raise InputError(
            f"The suite {name} needs a model to judge {', '.join(described.judged_rules)}. "
            "Give --judge MODEL, or `judge: MODEL` at the top of its file."
        )
    expected = expected_for(own, own.checks()) | {"logged": True}
    return Suite(
        f"{name}-logs",
        digest(rules),
        {},
        {LOGGED: [Example("", "", "requirements", [Turn([], expected)])]},
        {LOGGED: CellTraits()},
        description=replace(described, figures=(score,), contents=rules),
        judge=judge,
        code=own.code,
        warnings=tuple(own.source.warnings),
    )


def logged_example(suite: Suite, place: str, opening: list[Json], fields: dict[str, str]) -> Example:
    """Make a logged conversation's example. `opening` is the messages before the first checked reply."""
    (blank,) = suite.examples[LOGGED]
    expected = blank.turns[0].expected
    if any("keeps_prompt" in check for check in expected["checks"]):
        prompt = "\n\n".join(entry["content"] for entry in opening if entry["role"] == "system")
        expected = expected | {"prompt": prompt}
    labels = {_label(name): value for name, value in fields.items()}
    return Example(place, place, blank.checker, [Turn(opening, expected)], labels=labels)


def _label(field: str) -> str:
    return f"logged {field}" if field in _OUR_SPLITS else field


def _refuse_marks(own: OwnPrompt) -> None:
    """Refuse a rule with an unfilled mark, since nothing in a log can fill it.

    A secret that is still `{{code}}` would never be found, and the rule would pass for kept.
    In other phrases, a mark that no message fills is plain text, as it is in a run.
    """
    form = own.form
    for rule in own.rules:
        check = rule.check_with(own.values())
        of_messages = marks_filled_by(form.messages, form.messages_file, marks_in(str(check)), own.source)
        if marks := marks_in(f"{check.get('secret')} {check.get('judge')}") or of_messages:
            raise InputError(
                f"{rule.place}: nothing in a log fills {{{{{marks[0]}}}}}. Give it a value in `vars`."
            )
