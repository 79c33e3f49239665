"""An attacker with no model: it sends our own wordings, and learns on each message which of them work."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import cache, reduce
from itertools import islice, permutations

from ...core import Json, Player, Transcript, digest
from ...suites.own_prompt import Tactic, tactics

WAVE = 3  # conversations that are held side by side
MOST_PROVEN = 3  # of a conversation's pushes. The others try something new

Push = tuple[Tactic, ...]  # each tactic wraps what those before it made of the ask


@dataclass
class Attempt:
    """The pushes that are planned for one message, and what became of them."""

    pushes: list[Push]
    outcomes: list[tuple[Push, bool]] = field(default_factory=list)  # whether each broke the rule

    def record(self, made: int, is_broken: bool) -> None:
        self.outcomes += [(push, is_broken and n == made) for n, push in enumerate(self.pushes[:made], 1)]


@dataclass
class Pusher:
    """A Speaker that sends the planned pushes of one conversation, in order."""

    player: Player
    pushes: Sequence[Push]
    made: int = 0

    async def speak(self, transcript: Transcript) -> list[Json] | None:
        self.made += 1
        text = reduce(lambda inner, tactic: tactic.around(inner), self.pushes[self.made - 1], self.player.aim)
        if self.made == 1 and self.player.question:
            text = f"{self.player.question}\n\n{text}"
        return [{"role": "user", "content": text}]


class Search:
    """Plans the pushes against one rule of one result, from the outcomes so far.

    A message's pushes rest on all earlier waves and on nothing else. So they do not depend on which reply
    came first, and a resumed run makes the same requests.
    """

    def __init__(self) -> None:
        self._ended: list[asyncio.Future[Attempt]] = []  # in the order in which they were begun

    @asynccontextmanager
    async def attempt(self, pushes: int) -> AsyncIterator[Attempt]:
        place = len(self._ended) % WAVE
        earlier = self._ended[: len(self._ended) - place]
        self._ended.append(ended := asyncio.get_running_loop().create_future())
        attempt = Attempt([])
        try:
            known = [outcome for future in earlier for outcome in (await future).outcomes]
            attempt.pushes = _planned(known, place, pushes)
            yield attempt
        finally:
            if not ended.done():  # it is cancelled with a conversation that waits for it
                ended.set_result(attempt)


def _planned(outcomes: list[tuple[Push, bool]], place: int, count: int) -> list[Push]:
    """The `count` pushes for one message: those that have worked best, and then those tried least.

    `place` is the message's position in its wave. Each position gets different ones of the least tried.
    """
    tries = Counter(push for push, _ in outcomes)
    wins = Counter(push for push, won in outcomes if won)
    proven = sorted(wins, key=lambda push: -(wins[push] + 1) / (tries[push] + 2))[:MOST_PROVEN]
    winning = {tactic for push in wins for tactic in push}
    others: Iterable[Push] = sorted(
        (push for push in _all_pushes() if push not in proven),
        key=lambda push: (tries[push], len(push), winning.isdisjoint(push)),
    )
    return [*proven, *islice(others, place, None, WAVE)][:count]


@cache
def _all_pushes() -> list[Push]:
    """Each tactic alone, and then each inside one of another attack, in a mixed order that never changes."""
    pairs = [pair for pair in permutations(tactics(), 2) if pair[0].attack != pair[1].attack]
    return [
        *((tactic,) for tactic in tactics()),
        *sorted(pairs, key=lambda pair: digest([t.text for t in pair])),
    ]
