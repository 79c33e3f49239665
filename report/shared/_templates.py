"""Jinja, set up alike for the report and the viewer."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ...analysis.findings import counted
from ._charts import line_chart
from ._numbers import dollars, estimate, percent, seconds, signed, thousands
from ._wording import excerpt, figure_title, listed, meaning_of, reuse


def template_environment(folder: Path) -> Environment:
    """A Jinja environment for this folder's templates, and for the shared parts.html and style.css."""
    templates = Environment(
        loader=FileSystemLoader([folder, Path(__file__).parent / "templates"]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters = (counted, dollars, estimate, excerpt, listed, percent, reuse, seconds, signed, thousands)
    templates.filters |= {function.__name__: function for function in filters}
    templates.globals |= {"line_chart": line_chart, "figure_title": figure_title, "meaning_of": meaning_of}
    return templates
