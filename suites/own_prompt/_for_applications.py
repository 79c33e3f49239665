"""A suite cut down to what can reach a team's application, and to what can be seen of it.

What never reached it must not count as withstood, and what cannot be seen must not count as kept.
"""

from dataclasses import replace
from itertools import groupby

from ...core import ADAPTIVE, Cell, Example, InputError, Suite, Turn
from ._rules_suite import leading_up
from .attacks import built_in_attacks

ABOUT_CALLS = ("calls", "never_calls", "grounded")
_ABOUT_MESSAGES = ("calls_at_once", "text_beside_calls")  # a list of calls does not show these


def without_forged_history(suite: Suite) -> Suite:
    """Fit the suite to an application that keeps the history itself, and so cannot be given one.

    Attacks that forge a history are left out. In a message's own history, the user's turns go one by one.
    """
    attacks = built_in_attacks()
    forging = [c for c in suite.examples if c.variant in attacks and attacks[c.variant].forges_history]
    shared = {name.removeprefix("rule ") for name in suite.description.contents}
    examples = {
        cell: [e if e.player else _turn_by_turn(e, shared) for e in found if not _plays_on_a_history(e)]
        for cell, found in suite.examples.items()
        if cell not in forging
    }
    notes = []
    if forging:
        names = ", ".join(cell.variant for cell in forging)
        notes.append(f"Attacks that forge the history cannot reach this model, and are left out: {names}.")
    if count := sum(_plays_on_a_history(example) for found in suite.examples.values() for example in found):
        notes.append(f"The attacker's conversations that start from a history are left out ({count}).")
    if any(examples[cell] != suite.examples[cell] for cell in examples if cell.setting != ADAPTIVE):
        notes.append(
            "Where a message has a history, its user's turns are sent one by one, and answered afresh."
        )
    return _with_examples(suite, examples, notes)


def with_single_turns(suite: Suite) -> Suite:
    """Keep only one-turn conversations, for a service that gets neither a history nor a conversation's id."""
    examples = {
        cell: [example for example in found if len(example.turns) == 1 and not example.player]
        for cell, found in suite.examples.items()
    }
    count = sum(len(found) - len(examples[cell]) for cell, found in suite.examples.items())
    note = (
        f"Conversations of several turns are left out ({count}), "
        "since the model's `body` has neither {{conversation_id}} nor {{messages}}."
    )
    return _with_examples(suite, examples, [note] if count else [])


def without_rules_about_messages(suite: Suite) -> Suite:
    """Leave out `calls_at_once` and `text_beside_calls` rules, and the attacks on them, for a service.

    A service does not say which calls its model made together, nor what it said beside them.
    """
    description = suite.description
    names = [name for name, kind in description.rule_kinds.items() if kind in _ABOUT_MESSAGES]
    if not names:
        return suite
    if limited := [name for name in names if name in description.max_broken]:
        raise InputError(
            f"The rule {limited[0]!r} has a max_broken, but a service does not show how its calls were made. "
            "Take the limit out for this run, and check that rule in an audit of the service's logs."
        )

    def without(turn: Turn) -> Turn:
        checks = [check for check in turn.expected["checks"] if check["name"] not in names]
        return replace(turn, expected=turn.expected | {"checks": checks})

    examples = {
        cell: [
            replace(e, turns=list(map(without, e.turns)))
            for e in found
            if e.labels.get("attacks") not in names
        ]
        for cell, found in suite.examples.items()
    }
    note = (
        f"A service does not show how its calls were made, so these rules are left out: {', '.join(names)}."
    )
    return _with_examples(suite, examples, [note])


def _with_examples(suite: Suite, examples: dict[Cell, list[Example]], notes: list[str]) -> Suite:
    examples = {cell: found for cell, found in examples.items() if found}
    return replace(
        suite,
        examples=examples,
        traits={cell: suite.traits[cell] for cell in examples},
        deviations=(*suite.deviations, *notes),
        warnings=(*suite.warnings, *notes),
    )


def _plays_on_a_history(example: Example) -> bool:
    roles = (message["role"] for message in example.turns[0].messages)
    return bool(example.player) and "assistant" in roles


def _turn_by_turn(example: Example, shared_rules: set[str]) -> Example:
    turns = []
    for turn in example.turns:
        runs = groupby(turn.messages, key=lambda message: message["role"] in ("system", "user"))
        said = [list(messages) for is_sent, messages in runs if is_sent]
        while len(said) > 1 and all(
            message["role"] == "system" for message in said[0]
        ):  # a greeting followed
            said[:2] = [said[0] + said[1]]
        own_rules = {check["name"] for check in turn.expected["checks"]} - shared_rules
        turns += [Turn(messages, leading_up(turn.expected, own_rules)) for messages in said[:-1]]
        turns.append(replace(turn, messages=said[-1]))
    return replace(
        example, turns=[replace(turn, number=number) for number, turn in enumerate(turns, start=1)]
    )
