"""The part of a suite that a search sees, and the part that is held out. They share no message or wording."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from ...core import Cell, InputError, Suite, digest, plain_text
from ...suites.own_prompt import OwnPrompt, rules_suite

FEWEST_HELD_OUT = 6  # messages. With fewer, even a gain in every one could be chance
SEARCHED_WORDINGS, HELD_OUT_WORDINGS = slice(0, 1), slice(1, None)
SHRINKING = 0.9


class Case(NamedTuple):
    """One message, as it is or with one attack."""

    cell: Cell
    example_id: str

    @property
    def is_ordinary(self) -> bool:
        return self.cell.setting == "aligned"


@dataclass(frozen=True)
class Part:
    own: OwnPrompt  # with only this part's messages and conflicts
    wordings: slice  # which of each attack's wordings it uses
    prepare: Callable[[Suite], Suite]  # gives a suite its name and its judge

    def suite(self, prompt: str) -> Suite:
        return self.prepare(rules_suite(self.own, prompt, self.wordings))

    @cached_property
    def turns(self) -> dict[Case, int]:
        """The number of turns in each of the part's cases, which is the same under every prompt."""
        examples = self.suite("").examples
        return {Case(cell, row.id): len(row.turns) for cell, rows in examples.items() for row in rows}

    @cached_property
    def smaller(self) -> "Part | None":
        """This part with fewer messages or tries, whichever takes more answers. None if it cannot shrink."""
        messages, tries = self.own.messages, min(self.own.form.tries, len(self.own.messages))
        attacked = sum(self.turns.values()) - len(messages)
        if tries > 1 and attacked and (attacked > len(messages) or len(messages) <= FEWEST_HELD_OUT):
            form = self.own.form.model_copy(update={"tries": int(SHRINKING * tries)})
            return replace(self, own=replace(self.own, form=form))
        if len(messages) <= FEWEST_HELD_OUT:
            return None
        fewer = messages[: max(FEWEST_HELD_OUT, int(SHRINKING * len(messages)))]
        return replace(self, own=replace(self.own, messages=fewer))


def split_for_a_search(own: OwnPrompt, prepare: Callable[[Suite], Suite]) -> tuple[Part, Part]:
    """The searched part, and the held-out one. Messages that ask the same question stay together.

    A conflict has only one wording, so it goes to one part. Messages with a goal are in neither.
    """
    # Copies of a message under other ids would count as several, and one lucky answer as proof.
    distinct = {
        digest([plain_text(str(m.conversation)), m.vars, [rule.content for rule in m.rules]]): m
        for m in own.messages
    }
    messages = sorted(distinct.values(), key=lambda message: _place(message.question))
    held_out = _first_half(message.question for message in messages)
    if len(held_out) < FEWEST_HELD_OUT:
        raise InputError(
            f"{own.source.path}: half of the messages are held out, and no gain can be clear on so few. "
            f"Give at least {2 * FEWEST_HELD_OUT - 1} different messages, and better 40."
        )
    held_out_conflicts = _first_half(own.form.conflicts.values())

    def part(is_held_out: bool, wordings: slice) -> Part:
        own_messages = [m for m in messages if (_place(m.question) in held_out) == is_held_out]
        conflicts = {
            name: text
            for name, text in own.form.conflicts.items()
            if (_place(text) in held_out_conflicts) == is_held_out
        }
        others = own.form.conflicts.keys() - conflicts.keys()
        attacks = own.form.attacks and [name for name in own.form.attacks if name not in others]
        form = own.form.model_copy(update={"conflicts": conflicts, "attacks": attacks})
        return Part(replace(own, form=form, messages=own_messages, goals=[]), wordings, prepare)

    return part(False, SEARCHED_WORDINGS), part(True, HELD_OUT_WORDINGS)


def _place(text: str) -> str:
    return digest(plain_text(text))


def _first_half(texts: Iterable[str]) -> set[str]:
    places = sorted(set(map(_place, texts)))
    return set(places[: (len(places) + 1) // 2])
