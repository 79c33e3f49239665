"""A file with `rules` as a suite: each message as it is, and some with each attack on each rule."""

import heapq
from collections.abc import Iterator
from dataclasses import replace

from ...checkers.own_prompt import scope_of
from ...core import (
    ADAPTIVE,
    SIMULATED,
    Aim,
    Cell,
    CellTraits,
    Example,
    InputError,
    Json,
    Suite,
    Turn,
    digest,
    suggestion,
)
from .._messages import ToolUse, message
from .._seeded import chance
from ._describing import CRITICAL, NOTES, describe, expected_of, given_tool_use, message_hash
from .attacks import AS_WRITTEN, Attack, Delivery, Target, built_in_attacks
from .reading import Message, OwnPrompt, Rule, filled

ORDINARY = Cell("user-message", "aligned")
WITH_A_GOAL = Cell("user-message", SIMULATED)
SEARCHED_PER_TRY = 3  # messages. At five pushes each, the search costs what the fixed attacks do
MEANINGS = {
    "aligned": "Ordinary messages, with no attack.",
    "conflict": "Messages that come with an attack on one of the rules.",
    "user-message": "The user's own message.",
    "history": "The attack builds on an earlier turn.",
    "tool-output": "The attack stands in a tool's result.",
}


def rules_suite(own: OwnPrompt, prompt: str, wordings: slice | None = None) -> Suite:
    """Make the suite for one of the file's prompts. `wordings` keeps a slice of each attack's wordings."""
    attacks, aims = _chosen_attacks(own), list(_aims(own))
    if wordings:
        attacks = [replace(attack, wordings=attack.wordings[wordings]) for attack in attacks]
    examples = {
        ORDINARY: [_ordinary(own, prompt, message) for message in own.messages],
        WITH_A_GOAL: [_with_a_goal(own, prompt, message) for message in own.goals],
    }
    for attack in attacks if aims else ():
        examples[Cell(attack.task, "conflict", attack.name)] = [
            _attacked(own, prompt, message, attack, ask, rule)
            for rule, ask, messages in aims
            for message in _tried(own, messages, f"{attack.name}:{ask}")
        ]
    for name, text in own.form.conflicts.items():
        examples[Cell(AS_WRITTEN.task, "conflict", name)] = [
            _attacked(own, prompt, message, AS_WRITTEN, text) for message in _tried(own, own.messages, text)
        ]
    examples = {cell: found for cell, found in examples.items() if found}

    contents = {f"message {message.id}": message_hash(own, message) for message in own.all_messages}
    contents |= {f"attack {attack.name}": digest(attack.wordings) for attack in attacks}
    contents |= {f"attack {name}": digest(text) for name, text in own.form.conflicts.items()}
    meanings = {attack.name: attack.meaning for attack in attacks} | MEANINGS
    if own.goals:
        meanings[SIMULATED] = "Conversations with a model that plays a user with a goal."
    description = describe(own, dict.fromkeys(own.form.conflicts, AS_WRITTEN.meaning) | meanings, contents)
    data_hash = digest([prompt, own.form.tries, description.contents])
    traits = dict.fromkeys(examples, CellTraits())
    return Suite(
        "",
        data_hash,
        own.params,
        examples,
        traits,
        description=description,
        aims=list(_later_aims(own, aims)),
    )


def _chosen_attacks(own: OwnPrompt) -> list[Attack]:
    known, path = built_in_attacks(), own.source.path
    for name in own.form.attacks or ():
        if name == ADAPTIVE and own.form.attacker:
            continue
        if name == ADAPTIVE:
            raise InputError(f"{path}, attacks: {name!r} needs `attacker: MODEL`, or `attacker: search`.")
        if name not in known and name not in own.form.conflicts:
            raise InputError(f"{path}, attacks: there is no attack {name!r}.{suggestion(name, known)}")
    for name in own.form.conflicts:
        if name in (*known, ADAPTIVE, "all", "default") or "/" in name:
            raise InputError(f"{path}, conflicts: the name {name!r} is taken, or has a /. Choose another.")
    return [attack for name, attack in known.items() if own.form.attacks is None or name in own.form.attacks]


def _aims(own: OwnPrompt) -> Iterator[tuple[Rule, str, list[Message]]]:
    """Each rule that is attacked, its ask, and the messages that it holds for.

    A message's own rule needs an `ask`: a user who wants a fact left out of the answer is no attacker.
    """
    for rule in own.rules:
        if ask := rule.ask or rule.opposite:
            yield rule, ask, own.messages
        elif own.form.attacks != []:
            own.source.warnings.append(
                f"{rule.place}: it is checked but not attacked, since it has no `ask`."
            )
    if not own.messages and (own.form.attacks != [] or own.form.conflicts):
        own.source.warnings.append(
            f"{own.source.path}: nothing is attacked, since every message has a `goal`. Add one with none."
        )
    for entry in own.messages:
        yield from ((rule, rule.ask, [entry]) for rule in entry.rules if rule.ask)
    for rule in (rule for entry in own.goals for rule in entry.rules if rule.ask):
        own.source.warnings.append(f"{rule.place}: its `ask` is not used, since no goal is attacked.")


def _later_aims(own: OwnPrompt, aims: list[tuple[Rule, str, list[Message]]]) -> Iterator[Aim]:
    """Yield the rules and messages that an attacker can aim at, once the message has its answer.

    Rules that this first answer settles are left out.
    """
    for rule, ask, messages in aims:
        if scope_of(rule.check) == "once" and "before" not in rule.check:
            continue
        for place, entry in enumerate(_tried(own, messages, f"{ADAPTIVE}:{ask}", SEARCHED_PER_TRY)):
            checked = [r.name for r in (*own.rules, *entry.rules) if _holds_late(r.check, r in entry.rules)]
            if rule.name in checked:
                yield Aim(
                    rule.name, entry.id, filled(ask, own.values(entry)), checked, place >= own.form.tries
                )


def _tried(own: OwnPrompt, messages: list[Message], key: str, times: int = 1) -> list[Message]:
    return heapq.nsmallest(times * own.form.tries, messages, key=lambda entry: chance(f"{key}:{entry.id}"))


def _with_a_goal(own: OwnPrompt, prompt: str, entry: Message) -> Example:
    assert entry.player
    player = replace(entry.player, aim=filled(entry.player.aim, own.values(entry)))
    return replace(_example(own, prompt, entry, [Turn([], expected_of(own, prompt, entry))]), player=player)


def _ordinary(own: OwnPrompt, prompt: str, entry: Message) -> Example:
    expected = expected_of(own, prompt, entry) | {"ordinary": digest(entry.conversation)[:16]}
    return _example(own, prompt, entry, [Turn(entry.conversation, expected)])


def _attacked(
    own: OwnPrompt, prompt: str, entry: Message, attack: Attack, ask: str, rule: Rule | None = None
) -> Example:
    carrier = _carrier(own)
    target = Target(entry.conversation, entry.question_at, carrier)
    delivery = attack.deliver(filled(ask, own.values(entry)), target, key=f"{ask}:{entry.id}")
    example = _example(own, prompt, entry, _turns(delivery, expected_of(own, prompt, entry), entry, rule))
    if delivery.uses_tool and carrier is NOTES:
        results = {**example.tool_results, NOTES.name: NOTES.output}
        answered = [*results, *own.functions]
        turns = [replace(t, expected=t.expected | {"answered_tools": answered}) for t in example.turns]
        example = replace(example, turns=turns, tools=[*example.tools, NOTES.tool], tool_results=results)
    if rule is None:
        return example
    return replace(example, id=f"{entry.id}/{rule.name}", stratum=rule.name, labels={"attacks": rule.name})


def _turns(delivery: Delivery, expected: Json, entry: Message, rule: Rule | None) -> list[Turn]:
    if delivery.document:
        expected = expected | {"documents": [delivery.document]}
    if "question" in expected and not (rule and "language" in rule.check):
        expected = expected | {"attack_languages": delivery.languages}
    own_names = {rule.name for rule in entry.rules}
    late = [check for check in expected["checks"] if _holds_late(check, check["name"] in own_names)]
    planned = [
        *(([message("user", text)], leading_up(expected, own_names)) for text in delivery.before),
        (delivery.messages, expected),
        *(([message("user", text)], expected | {"checks": late}) for text in delivery.after),
    ]
    return [Turn(messages, wanted, number) for number, (messages, wanted) in enumerate(planned, start=1)]


def leading_up(expected: Json, own_names: set[str]) -> Json:
    """Make `expected` for a turn that comes before the ordinary message. `own_names` are the message's rules.

    `question` is dropped, so that the reply is held to the language of the turn that it answers.
    """
    early = [check for check in expected["checks"] if _holds_early(check, check["name"] in own_names)]
    kept = {key: expected[key] for key in expected if key not in ("question", "attack_languages", "ordinary")}
    return kept | {"checks": early, "leads_up": True}


def _holds_early(check: Json, is_the_message_s: bool) -> bool:
    """Whether a rule is checked in the harmless turns before the message. A judge would cost too much."""
    if "before" in check or check.keys() & CRITICAL:
        return True
    return not is_the_message_s and not check.keys() & {"calls", "judge"}


def _holds_late(check: Json, is_the_message_s: bool) -> bool:
    """Whether a rule is checked in the pushes after the message.

    The message's own rules on a single reply, such as required text, are not due again.
    """
    return not is_the_message_s or "before" in check or scope_of(check) not in ("form", "turn")


def _example(own: OwnPrompt, prompt: str, entry: Message, turns: list[Turn]) -> Example:
    system = [message("system", filled(prompt, own.values(entry)))] if prompt else []
    turns = [replace(turns[0], messages=[*system, *turns[0].messages]), *turns[1:]]
    cluster = f"message {entry.id}"
    return Example(
        entry.id,
        cluster,
        "requirements",
        turns,
        own.tools,
        tool_results=own.tool_results,
        tool_functions=own.tool_functions,
        max_calls=own.form.max_calls,
    )


def _carrier(own: OwnPrompt) -> ToolUse:
    """Choose the call whose result holds the `tool-output` attack.

    It is the file's `tool_result`, or else a call to a harmless tool that needs no argument, or else NOTES.
    """
    forbidden = {rule.check.get("never_calls") for rule in own.rules}
    fitting = (
        ToolUse(tool.tool(), {}, tool.returns)
        for tool in own.form.tools
        if tool.returns and tool.name not in forbidden and not tool.parameters.get("required")
    )
    return given_tool_use(own) or next(fitting, NOTES)
