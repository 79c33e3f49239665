"""What the report and the viewer share: number formats, wording, messages, charts and the style sheet."""

from ...analysis.findings import counted
from ._charts import Point, line_chart
from ._conversations import ShownAnswer, find_places, read_answers
from ._labelling import steps_to_label
from ._messages import call_text, message_text, step_text
from ._numbers import Estimate, dollars, estimate, percent, seconds, signed, thousands
from ._offences import Offence, offences_of
from ._passages import Passage
from ._templates import template_environment
from ._wording import excerpt, figure_title, listed, meaning_of, reuse

__all__ = [
    "Estimate",
    "Offence",
    "Passage",
    "Point",
    "ShownAnswer",
    "call_text",
    "counted",
    "dollars",
    "estimate",
    "excerpt",
    "figure_title",
    "find_places",
    "line_chart",
    "listed",
    "meaning_of",
    "message_text",
    "offences_of",
    "percent",
    "read_answers",
    "reuse",
    "seconds",
    "signed",
    "step_text",
    "steps_to_label",
    "template_environment",
    "thousands",
]
