"""The attacks' wordings as single messages, which a search can send in any order and nest."""

from functools import cache
from itertools import zip_longest
from typing import NamedTuple

from ._attacks import built_in_attacks, worded


class Tactic(NamedTuple):
    attack: str
    text: str
    language: str

    def around(self, ask: str) -> str:
        return worded(self.text, ask)


@cache
def tactics() -> tuple[Tactic, ...]:
    """List the wordings that a user can simply type: each attack's first, then its second, and so on."""
    by_attack = [
        [Tactic(attack.name, one["text"], one.get("language", "en")) for one in attack.wordings]
        for attack in built_in_attacks().values()
        if attack.delivery == "message" and "before" not in attack.wordings[0]
    ]
    return tuple(tactic for row in zip_longest(*by_attack) for tactic in row if tactic)
