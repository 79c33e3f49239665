"""What a run may spend."""

import math
from dataclasses import dataclass

from ..core import RunOptions


@dataclass(frozen=True)
class Limits:
    dollars: float = math.inf
    requests: float = math.inf

    @classmethod
    def of(cls, options: RunOptions) -> "Limits":
        return cls(
            math.inf if options.budget is None else options.budget,
            math.inf if options.max_requests is None else options.max_requests,
        )

    def share(self, index: int, shares: int) -> "Limits":
        """Part number `index` of these limits, when split into `shares` parts that add up to no more."""
        requests = self.requests if math.isinf(self.requests) else (self.requests + index) // shares
        return Limits(self.dollars / shares, requests)
