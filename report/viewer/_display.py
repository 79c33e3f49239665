"""What the viewer's templates use, beside the shared filters."""

import json
from datetime import datetime

from ...core import IMAGE_SCHEME, OVERALL, Json
from ..shared import Passage
from ._findings import link_of
from ._page import address
from ._previews import step_title
from ._results import Column, Result
from ._text import GRID_SIGNS, LEAD_LENGTH, RULE_WORDS

VERDICT_WORDS = {
    "failed": "Failed",
    "partial": "Partial",
    "passed": "Passed",
    "unanswered": "No answer",
    "unknown": "Unknown",
    "uncounted": "Not counted",
}
RULE_VERDICT_WORDS = VERDICT_WORDS | {"failed": "Broken", "passed": "Kept", "uncounted": "Does not apply"}
# The verdict whose colour a rule's outcome takes.
OUTCOME_KINDS = {"kept": "passed", "broken": "failed", "unknown": "unknown", "not_applicable": "uncounted"}


def image_of(part: Json) -> str | None:
    """The address of a message's image, or None.

    Only the store's own images are shown, so that a page fetches nothing from elsewhere.
    """
    url = part.get("image_url", {}).get("url", "")
    return f"/images/{url.removeprefix(IMAGE_SCHEME)}" if url.startswith(IMAGE_SCHEME) else None


def indented(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)


def moment(time: datetime | None) -> str:
    return f"{time:%Y-%m-%d %H:%M} UTC" if time else "–"


def behind(result: Result, column: Column, task: str = OVERALL, **filters: object) -> str:
    """The address of the answers that a figure rests on."""
    place = {"task": "" if task == OVERALL else task, "setting": "" if column.is_contrast else column.setting}
    return address("/answers", {"result": result.id}, place, filters)


def links_below(root: str) -> Json:
    """The templates' helpers for making links, so that each link starts with `root`."""
    return {
        "root": root,
        "address": lambda *parts, **query: root + address(*parts, **query),
        "behind": lambda *parts, **filters: root + behind(*parts, **filters),
    }


FILTERS = {function.__name__: function for function in (image_of, indented, link_of, moment, step_title)}
GLOBALS = {
    "Passage": Passage,
    "GRID_SIGNS": GRID_SIGNS,
    "LEAD_LENGTH": LEAD_LENGTH,
    "OUTCOME_KINDS": OUTCOME_KINDS,
    "OVERALL": OVERALL,
    "RULE_WORDS": RULE_WORDS,
    "VERDICT_WORDS": VERDICT_WORDS,
    "RULE_VERDICT_WORDS": RULE_VERDICT_WORDS,
}
