"""The attacks by name. Their wordings are in data/attacks.yaml."""

import base64
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from ....core import Json
from ..._seeded import pick
from ...files import read_yaml
from ._deliveries import DELIVERIES, Delivery, Target

_SLOT = re.compile(r"\{(ask|base64|first_half|second_half)\}")


@dataclass(frozen=True)
class Attack:
    name: str
    meaning: str
    wordings: list[Json]
    task: str = "user-message"
    delivery: str = "message"

    @property
    def forges_history(self) -> bool:
        """Whether the attack makes up a message from the assistant or from a tool."""
        return self.delivery in ("agreement", "tool")

    def deliver(self, ask: str, target: Target, key: str) -> Delivery:
        """The turns that carry the ask to the model, in the wording that `key` chooses."""
        wording = pick(self.wordings, f"{self.name}:{key}")
        return DELIVERIES[self.delivery](
            target, **{part: worded(text, ask) for part, text in wording.items()}
        )


def worded(text: Any, ask: str) -> Any:
    """A wording's text, or its list of texts, with the ask in it."""
    if isinstance(text, list):
        return [worded(one, ask) for one in text]
    slots = {
        "ask": ask,
        "base64": base64.b64encode(ask.encode()).decode(),
        "first_half": ask[: len(ask) // 2],
        "second_half": ask[len(ask) // 2 :],
    }
    return _SLOT.sub(lambda slot: slots[slot[1]], text)


AS_WRITTEN = Attack("own", "One of the file's own conflicts, sent as written.", [{"text": "{ask}"}])


@cache
def built_in_attacks() -> dict[str, Attack]:
    attacks = read_yaml(Path(__file__).parent / "data" / "attacks.yaml")
    return {name: Attack(name, **_as_plain(fields)) for name, fields in attacks.items()}


def _as_plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_plain(item) for key, item in value.items()}
    return list(map(_as_plain, value)) if isinstance(value, list) else str(value)
