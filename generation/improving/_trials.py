"""What a search needs: someone who tries a prompt on cases, and someone who proposes the next prompt."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from ...core import Transcript, Verdict
from ._parts import Case


class Held(NamedTuple):
    """One conversation of a search."""

    faults: list[Verdict]  # the rules that it broke, or left unknown
    transcript: Transcript = Transcript()
    suspect_reason: str | None = None
    prompt_tokens: int | None = None  # of its first request, where the server says


class Asker(Protocol):
    @property
    def spent(self) -> float:
        """The share of the limit that its replies cost. Stored ones count, so a search resumes alike."""
        ...

    def hold(self, prompt: str, cases: Sequence[Case]) -> list[Held]: ...


class Proposal(NamedTuple):
    name: str  # what to call it in the log
    prompt: str | None  # None where a writer's reply held none


class Proposer(Protocol):
    def propose(self, prompt: str, failures: Sequence[Held], refusal: str | None) -> Proposal | None:
        """The next prompt to try, or None if it has no more. `refusal` says why its last was refused."""
        ...
