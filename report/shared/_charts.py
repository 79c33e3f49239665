"""Where a line chart's marks go. The macro `lines` in parts.html draws them as SVG."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ._numbers import Estimate

MOST_LINES = 6  # the style sheet has a colour and a dash for each
LEFT, RIGHT, TOP, BOTTOM = 52, 404, 10, 190  # of the plot, in the SVG's units
_CHARACTER_WIDTH = 8


class Point(NamedTuple):
    x: float
    score: Estimate


@dataclass(frozen=True)
class Line:
    name: str
    dots: list[tuple[float, float, Point]]
    band: list[tuple[float, float]]  # the outline of the shaded intervals


@dataclass(frozen=True)
class LineChart:
    lines: list[Line]
    left_out: int
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def line_chart(series: Mapping[str, Sequence[Point]]) -> LineChart:
    """Lay out a chart of scores from 0 to 100% against a number, for the first MOST_LINES series."""
    drawn = [(name, sorted(points)) for name, points in series.items() if points]
    steps = sorted({point.x for _, points in drawn[:MOST_LINES] for point in points})

    def across(x: float) -> float:
        share = (x - steps[0]) / (steps[-1] - steps[0]) if steps[1:] else 0.5
        return round(LEFT + share * (RIGHT - LEFT), 1)

    lines = [
        Line(
            name,
            [(across(p.x), _down(p.score.value), p) for p in points],
            [(across(p.x), _down(p.score.high)) for p in points]
            + [(across(p.x), _down(p.score.low)) for p in reversed(points)],
        )
        for name, points in drawn[:MOST_LINES]
    ]
    labels = [f"{step:,.10g}" for step in steps]
    room, x_ticks = _CHARACTER_WIDTH * (max(map(len, labels), default=0) + 1), []
    for step, label in zip(steps, labels, strict=True):
        if not x_ticks or across(step) - x_ticks[-1][0] >= room:
            x_ticks.append((across(step), label))
    y_ticks = [(_down(share / 100), f"{share}%") for share in range(0, 101, 25)]
    return LineChart(lines, len(drawn) - len(lines), x_ticks, y_ticks)


def _down(score: float) -> float:
    return round(BOTTOM - score * (BOTTOM - TOP), 1)
