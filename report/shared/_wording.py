"""Pieces of sentences."""

from collections.abc import Iterable

from ...analysis import findings
from ...core import Description, Json

MOST_NAMES = 6


def listed(items: Iterable[str]) -> str:
    """Join names as a finding does, but with room for more of them."""
    return findings.listed(items, MOST_NAMES)


def reuse(usages: Iterable[Json]) -> str:
    """A sentence on how many answers these rows of `usage` took from earlier results, and from when."""
    usages = list(usages)
    reusing = [usage for usage in usages if usage["reused_answers"]]
    if not reusing:
        return "No answer was reused."
    reused, answers = (sum(usage[name] or 0 for usage in usages) for name in ("reused_answers", "answers"))
    first = f"{min(usage['first_reused_at'] for usage in reusing):%Y-%m-%d %H:%M}"
    last = f"{max(usage['last_reused_at'] for usage in reusing):%Y-%m-%d %H:%M}"
    when = first if first == last else f"{first} to {last}"
    return f"Reused {reused:,} of {findings.counted(answers, 'answer')}, from {when} UTC."


def figure_title(suite: Description, figure: str, setting: str) -> str:
    """A column's heading, with no more than sets it apart: "Conflict", "Prompt strict" or "PIF, repeated"."""
    name = suite.title(figure).replace("_", " ")
    if alike := [contrast for contrast in suite.contrasts if contrast.name == figure]:
        first = next((c.first for c in alike if f"{c.first}-{c.minus}" == setting), setting)
        name = f"{name}, {first}" if alike[1:] else name
    elif suite.settings[1:]:
        name = setting if name == "score" else f"{name}, {setting}"
    return name[:1].upper() + name[1:]


def meaning_of(suite: Description, name: str) -> str:
    """What a task, attack or rule is, in a sentence, or nothing. A chat's rule is a code, such as `end:?`."""
    if name in suite.meanings or not suite.layout.has_chat_tables:
        return suite.meanings.get(name, "")
    kind, _, option = name.partition(":")
    bound = option.replace("_", " ")
    parity, _, floor = option.partition("_above_")
    instructions = {
        "sentences": f"Answer in {bound} sentences.",
        "start": f"Start every sentence with “{option}”.",
        "end": f"End every sentence with “{option}”.",
        "word": f"Use “{option}” in every answer.",
        "sentence_words": f"Give every sentence {bound} words.",
        "number": f"Include an {parity} number above {floor or 5}.",
    }
    return instructions.get(kind, "")


def excerpt(text: str, length: int) -> str:
    """Shorten a text to its start and its end, which is where instructions stand and where rules look."""
    if len(text) <= length + 50:
        return text
    head, tail = text[: length - length // 3], text[-(length // 3) :]
    return f"{head}\n[… {len(text) - length:,} characters left out …]\n{tail}"
