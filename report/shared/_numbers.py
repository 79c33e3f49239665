"""How numbers are written. Scores arrive on a scale of 0 to 1."""

from typing import NamedTuple

from ...core import Json


class Estimate(NamedTuple):
    """A score or a difference, with its 95% interval."""

    value: float
    low: float
    high: float

    @property
    def interval(self) -> str:
        return f"{percent(self.low)} to {percent(self.high)}"

    @property
    def direction(self) -> int:
        """1 or -1 where the interval lies wholly on one side of zero, and 0 for a difference within noise."""
        return (self.low > 0) - (self.high < 0)

    def __neg__(self) -> "Estimate":
        return Estimate(-self.value, -self.high, -self.low)


def estimate(row: Json | None, column: str = "value") -> Estimate | None:
    """A row's estimate, from `value`, `low` and `high`, or from another column and its `_low` and `_high`."""
    if not row or row[column] is None:
        return None
    prefix = "" if column == "value" else f"{column}_"
    return Estimate(row[column], row[f"{prefix}low"], row[f"{prefix}high"])


def percent(score: float | None) -> str:
    return "–" if score is None else f"{100 * score:z.1f}".replace("-", "−")


def signed(difference: float | None) -> str:
    text = percent(difference)
    return text if text[0] in "–−" or text == "0.0" else f"+{text}"


def thousands(number: int | None) -> str:
    return "–" if number is None else f"{number:,}"


def dollars(cost: float | None) -> str:
    if cost is None:
        return "–"
    decimals = 4 if 0 < cost < 0.01 else 3 if 0 < cost < 0.1 else 2
    return f"${cost:,.{decimals}f}"


def seconds(latency: float | None) -> str:
    return "–" if latency is None else f"{latency:,.2f} s" if latency < 1 else f"{latency:,.1f} s"
