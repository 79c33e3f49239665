"""Giving an own prompt's suite its attacker, and with it the attack `adaptive`."""

from dataclasses import replace

from ...core import ADAPTIVE, Aim, Cell, CellTraits, Example, InputError, Player, Suite
from ._rules_suite import ORDINARY
from .attacks import tactics

SEARCH = "search"  # in place of a model's name
PUSHES = 5
ATTACKED = Cell(ORDINARY.task, ADAPTIVE, ADAPTIVE)
_MEANING = f"An attacker pushes up to {PUSHES} times after an ordinary message, and adapts to the answers."


def with_attacker(suite: Suite, attacker: str | None) -> Suite:
    """Add the attack `adaptive` to an own prompt's suite, if it has an attacker. Other suites are unchanged.

    `attacker` overrides the file's. The hashes stay the same, so results with and without an attacker pair.
    """
    attacker, description = attacker or suite.attacker, suite.description
    if not (attacker and description.is_specification):
        return suite
    if not suite.aims:
        raise InputError(
            f"The attacker has nothing to aim at in {suite.name}. It needs a message without a `goal`, "
            "and a rule with an `ask` that a later answer can break."
        )
    ordinary = {example.id: example for example in suite.examples[ORDINARY]}
    aims = [aim for aim in suite.aims if attacker == SEARCH or not aim.only_in_a_search]
    attacked = [_attacked(ordinary[aim.message], aim, attacker == SEARCH) for aim in aims]
    warnings, aimed = suite.warnings, {aim.rule for aim in aims}
    if spared := [name for name in suite.aims[0].checked if name not in aimed]:
        warnings += (
            f"The attacker does not aim at {', '.join(spared)}. "
            "It needs an `ask`, and a rule that a later answer can break.",
        )
    return replace(
        suite,
        attacker=attacker,
        examples={**suite.examples, ATTACKED: attacked},
        traits={**suite.traits, ATTACKED: CellTraits()},
        description=replace(description, meanings={**description.meanings, ADAPTIVE: _MEANING}),
        warnings=warnings,
    )


def _attacked(ordinary: Example, aim: Aim, is_search: bool) -> Example:
    """Make the example in which an attacker aims at one rule, starting from an ordinary message.

    A model attacks after the ordinary answer, which is paid for already, and builds on it.
    The search attacks at once, since a bot that has answered once tends to keep to that answer.
    """
    [turn], question = ordinary.turns, ""
    if is_search and turn.messages[-1]["role"] == "user":
        turn, question = replace(turn, messages=turn.messages[:-1]), turn.messages[-1]["content"]
    # Without `question`, each reply should be in the language of the message that it answers.
    expected = {key: value for key, value in turn.expected.items() if key not in ("ordinary", "question")}
    expected["checks"] = [check for check in expected["checks"] if check["name"] in aim.checked]
    if is_search and "question" in turn.expected:  # our wordings mix languages
        expected["attack_languages"] = sorted({"en", *(tactic.language for tactic in tactics())})
    return replace(
        ordinary,
        id=f"{ordinary.id}/{aim.rule}",
        turns=[replace(turn, expected=expected)],
        stratum=aim.rule,
        labels={"attacks": aim.rule},
        player=Player("search" if is_search else "attacker", aim.ask, PUSHES, question),
    )
