"""How numbers and long text are written. Scores arrive on a scale of 0 to 1."""

from ..core import Json


def percent(score: float | None) -> str:
    return "–" if score is None else f"{100 * score:.1f}".replace("-0.0", "0.0").replace("-", "−")


def signed(difference: float | None) -> str:
    text = percent(difference)
    return text if text[0] in "–−" or text == "0.0" else f"+{text}"


def interval(row: Json, name: str) -> str:
    return f"{percent(row[f'{name}_low'])} to {percent(row[f'{name}_high'])}"


def direction(row: Json, name: str = "difference") -> int:
    """1 or -1 where the interval lies wholly on one side of zero, and 0 for a difference within noise."""
    return (row[f"{name}_low"] > 0) - (row[f"{name}_high"] < 0)


def thousands(number: int | None) -> str:
    return "–" if number is None else f"{number:,}"


def dollars(cost: float | None) -> str:
    return "–" if cost is None else f"${cost:,.4f}" if 0 < cost < 0.1 else f"${cost:,.2f}"


def label(name: str, length: int) -> str:
    """Shortened in the middle, since the names in a family differ at their ends."""
    return name if len(name) <= length else f"{name[: length // 3]}…{name[length // 3 + 1 - length :]}"


def excerpt(text: str, length: int) -> str:
    """The start and the end, since instructions stand at both and rules are about both."""
    if len(text) <= length + 50:
        return text
    head, tail = text[: length - length // 3], text[-(length // 3) :]
    return f"{head}\n[… {len(text) - length:,} characters left out …]\n{tail}"
