"""Altair charts as static SVG, which needs no script and is a fraction of the size of Vega's runtime.

A chart is narrow enough for a phone. Users' text enters one only as the data of a text mark.
"""

from collections.abc import Iterable
from typing import Any

import altair as alt
import vl_convert
from markupsafe import Markup

from ..core import Json, printable
from ._text import label

WIDTH = 380
# Okabe and Ito's colours, which colour-blind readers can tell apart, each with a shape too.
_GREY, _BLUE, _ORANGE = ("#7b8490", "square"), ("#0072b2", "circle"), ("#d55e00", "diamond")
_STYLES = {
    **{"reference": _GREY, "aligned": _BLUE, "conflict": _ORANGE},
    **{"scattered": _ORANGE, "repeated": _BLUE, "end-only": _GREY},
}
_CONFIG = {
    "font": "Helvetica, Arial, sans-serif",
    "aria": False,
    "view": {"stroke": None},
    "axis": {
        **{"domain": False, "ticks": False, "gridColor": "#edf0f3", "labelPadding": 6, "labelFontSize": 12},
        **{
            "labelColor": "#59636e",
            "titleColor": "#59636e",
            "titleFontSize": 12,
            "titleFontWeight": "normal",
        },
    },
    "legend": {"orient": "top", "title": None, "labelFontSize": 13, "offset": 10, "columnPadding": 16},
}
_SHARE = alt.Scale(domain=[0, 1])
_PERCENT = alt.Axis(format="%", values=[0, 0.25, 0.5, 0.75, 1], title=None)


def dots(rows: Iterable[tuple[str, list[Json]]]) -> Markup:
    """A row for each name, with a dot and an interval for each of its `marks`."""
    rows = [(text, found) for text, found in rows if found]
    if not rows:
        return Markup()
    settings = [s for s in _STYLES if any(mark["setting"] == s for _, found in rows for mark in found)]
    pitch = 28 + 8 * len(settings)  # in pixels, as are all values of y
    names = [{"y": pitch * i, "text": printable(label(text, 56))} for i, (text, _) in enumerate(rows)]
    values = [
        mark | {"y": pitch * i + 26 + 8 * settings.index(mark["setting"])}
        for i, (_, found) in enumerate(rows)
        for mark in found
    ]
    height = pitch * len(rows)
    y = alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[height, 0], nice=False))
    base = alt.Chart({"values": values}).encode(y=y, color=_color(settings))
    labels = alt.Chart({"values": names}).encode(y=y)
    x = alt.X("score:Q", scale=_SHARE, axis=_PERCENT)
    return _svg(
        height,
        base.mark_rule(strokeWidth=2, opacity=0.55).encode(x="low:Q", x2="high:Q"),
        base.mark_point(filled=True, size=60, opacity=1).encode(x=x, shape=_shape(settings)),
        labels.mark_rule(color="#c5cbd3"),
        labels.mark_text(align="left", x=3, dy=12, fontSize=13, limit=WIDTH).encode(text="text:N"),
    )


def marks(rows: Iterable[Json], *columns: str) -> list[Json]:
    """The scores in these columns. A column is named after its setting, unless the row has one."""
    return [
        {"setting": row.get("setting", c), "score": row[c], "low": row[f"{c}_low"], "high": row[f"{c}_high"]}
        for row in rows
        for c in columns
        if row.get(c) is not None
    ]


def lines(rows: list[Json], across: str, title: str) -> Markup:
    """PIF in each setting against a whole number, with its interval as a band."""
    values = [mark | {"x": row[across]} for row in rows for mark in marks([row], "pif")]
    settings = [s for s in _STYLES if any(value["setting"] == s for value in values)]
    steps = sorted({value["x"] for value in values})
    axis = alt.Axis(title=title, format="d", values=steps[:: len(steps) // 12 + 1], grid=False)
    base = alt.Chart({"values": values}).encode(
        x=alt.X("x:Q", axis=axis, scale=alt.Scale(zero=False, nice=False, padding=8)), color=_color(settings)
    )
    y = alt.Y("score:Q", scale=_SHARE, axis=_PERCENT)
    return _svg(
        190,
        base.mark_area(opacity=0.13).encode(y="low:Q", y2="high:Q"),
        base.mark_line().encode(y=y),
        base.mark_point(filled=True, size=36, opacity=1).encode(y=y, shape=_shape(settings)),
    )


def _color(settings: list[str]) -> alt.Color:
    scale = alt.Scale(domain=settings, range=[_STYLES[setting][0] for setting in settings])
    return alt.Color("setting:N", scale=scale, legend=alt.Legend(symbolOpacity=1, symbolStrokeWidth=0))


def _shape(settings: list[str]) -> alt.Shape:
    return alt.Shape("setting:N", scale=alt.Scale(domain=settings, range=[_STYLES[s][1] for s in settings]))


def _svg(height: int, *layers: Any) -> Markup:
    spec = alt.layer(*layers, width=WIDTH, height=height).to_dict(validate=False) | {"config": _CONFIG}
    return Markup(vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]))  # Vega escapes the labels
