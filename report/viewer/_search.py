"""What a search matches: its words in order, in any case, with any white space between them."""

import re

from ...core import Json


def pattern_for(searched: str | None) -> re.Pattern[str] | None:
    words = (searched or "").split()
    return re.compile(r"\s+".join(map(re.escape, words)), re.IGNORECASE) if words else None


def search_parameters(searched: str | None, within: str | None) -> Json:
    """The parameters of answers.sql for a search.

    `word` is a part of it that JSON never escapes, so that most rows are ruled out without being parsed.
    """
    words = (searched or "").split()
    places = ("answers", "prompts", "reasons")
    return {f"in_{place}": bool(words) and within in (None, place) for place in places} | {
        "pattern": "(?i)" + r"[\s\pZ]+".join(map(re.escape, words)) if words else None,
        "word": max(re.findall("[a-z0-9]+", " ".join(words).lower()), key=len, default=""),
    }
