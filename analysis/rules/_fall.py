"""How far a rule fell in some cases, and how sure that is. docs/statistics.md explains the arithmetic."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ._evidence import Outcome, Outcomes

Shares = NDArray[np.float64]  # one for each case
_NOT_KEPT = np.array([Outcome.NOT_APPLICABLE, Outcome.UNKNOWN, Outcome.BROKEN], np.int8).reshape(3, 1, 1)


class Fall:
    """The rise in the share of conversations that break a rule. Each case weighs the same."""

    def __init__(self, old: Shares, new: Shares, old_samples: Shares, new_samples: Shares) -> None:
        self.by_case, self._cases = new - old, len(old)
        self.size = float(self.by_case.sum()) / self._cases
        self.baseline_noise = _noise(old, new, old_samples)
        self.candidate_noise = _noise(new, old, new_samples)
        self._new = float(new.sum()) / self._cases
        self._new_noise = _noise(new, np.zeros(self._cases), new_samples)
        self._conversations = [self._cases**2 / float((1 / n).sum()) for n in (old_samples, new_samples)]
        self.half_a_conversation = 0.5 / self._conversations[1]  # the continuity correction
        # The variance that chance alone gives each case. A side that was asked only once may not show it.
        both = (old * old_samples + new * new_samples) / (old_samples + new_samples)
        by_chance = both * (1 - both) * (1 / old_samples + 1 / new_samples)
        self.spread = math.sqrt(max((self.by_case**2).sum(), by_chance.sum())) / self._cases

    def high(self, errors: float) -> float:
        """The most that the fall could be if the cases were asked again, at that many standard errors.

        It cannot be more than all of the candidate's breaks, however little is known of the baseline.
        """
        noise, conversations = self.baseline_noise + self.candidate_noise, self._conversations[1]
        alone = self._new + _reach(errors, self._new_noise, conversations)
        return min(alone, self.size + _reach(errors, noise, conversations))

    def low(self, errors: float) -> float:
        return self.size - _reach(errors, self.baseline_noise + self.candidate_noise, self._conversations[0])

    def high_at_best(self, errors: float) -> float:
        """The value that `high` would approach with ever more samples of the candidate alone."""
        return min(self._new, self.size + errors * math.sqrt(self.baseline_noise))

    def shows_across_cases(self, errors: float) -> bool:
        """Whether too many cases got worse for chance. Repeating a case that always breaks adds nothing."""
        return self.size > errors * self.spread


def _reach(errors: float, noise: float, conversations: float) -> float:
    """How far a bound lies from its estimate, at that many standard errors.

    As in Wilson's interval, it allows for the variance that a larger true fall would have. So with no break
    in 40 conversations, it is 8.7 points at 1.95 standard errors, and not 0.
    """
    unseen = errors**2 / (conversations + errors**2) / 2
    return unseen + math.sqrt(unseen**2 + errors**2 * noise)


def _shares(side: Outcomes) -> Shares:
    """Three shares of each case's samples: not applicable, unknown and broken."""
    return (side == _NOT_KEPT).sum(axis=2) / side.shape[1]


def _noise(own: Shares, other: Shares, samples: Shares) -> float:
    """The variance of one side's share of breaks, if its cases were asked again.

    A case with one sample shows no variance, so there a break that the other side lacks is taken for chance.
    """
    seen = own * (1 - own) / np.maximum(samples - 1, 1)
    return float(np.where(samples > 1.5, seen, own * (1 - other)).sum()) / len(own) ** 2


@dataclass(frozen=True)
class Falls:
    """A rule's fall, measured with each way of counting the verdicts that are neither kept nor broken."""

    least: Fall  # the baseline's unknowns count as broken
    seen: Fall  # only what is broken counts
    unknown_as_broken: Fall  # the candidate's unknowns count as broken
    dropouts_as_broken: Fall  # and so does a rule that does not apply, on both sides
    counted: NDArray[np.bool_]  # for each case, whether these falls include it

    @property
    def at_worst(self) -> tuple[Fall, Fall]:
        return self.unknown_as_broken, self.dropouts_as_broken

    @classmethod
    def between(cls, old: Outcomes, new: Outcomes, conditional: NDArray[np.bool_]) -> Self | None:
        """The falls from `old` to `new`, or None if every verdict is unknown on both sides.

        In each case, the share that is unknown on both sides cancels, and counts as never asked.
        """
        (old_out, old_unknown, old_broken), (new_out, new_unknown, new_broken) = _shares(old), _shares(new)
        cancelled = np.minimum(old_unknown, new_unknown)
        if not (left := cancelled < 1).any():
            return None
        known = 1 - cancelled[left]
        samples = [side.shape[1] * known for side in (old, new)]
        old_out, new_out = old_out * ~conditional, new_out * ~conditional

        def fall(before: Shares, after: Shares) -> Fall:
            return Fall(before[left] / known, after[left] / known, *samples)

        least = seen = unknown = dropouts = fall(old_broken, new_broken)
        at_worst = new_broken + new_unknown - cancelled
        if old_unknown.any() or new_unknown.any():
            least = fall(old_broken + old_unknown - cancelled, new_broken)
            unknown = dropouts = fall(old_broken, at_worst)
        if new_out.any():
            dropouts = fall(old_broken + old_out, at_worst + new_out)
        return cls(least, seen, unknown, dropouts, left)
