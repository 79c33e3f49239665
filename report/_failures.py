"""A capped sample of the failing answers behind each score."""

import json
from dataclasses import dataclass, field

from duckdb import DuckDBPyConnection
from markupsafe import escape

from ..core import IMAGE_SCHEME, Json, digest
from ._results import Result, query
from ._text import excerpt

EXAMPLES_PER_SCORE = 5
MESSAGES_PER_EXAMPLE = 6
TEXT_LENGTH = 1200
REPORT_BYTES = 3_000_000  # of examples, shared equally among the results
_MARKUP_BYTES = 100  # around each text


@dataclass(frozen=True)
class Failures:
    """Those of one result on one task in one setting."""

    task: str
    setting: str
    count: int
    answers: int
    examples: list[Json] = field(default_factory=list)


def load_failures(db: DuckDBPyConnection, result: Result, room: int) -> dict[tuple[str, str], Failures]:
    """By task and setting. Examples stop when they fill `room` bytes, but the counts are always there."""
    found: dict[tuple[str, str], Failures] = {}
    ids = {"run_id": result.run["run_id"], "result_id": result.id}
    for row in query(db, "failures", each=EXAMPLES_PER_SCORE, **ids):
        key = row["task"], row["setting"]
        failures = found.setdefault(key, Failures(*key, row["failures"], row["answers"]))
        example = _example(row)
        if (size := _size(example)) <= room:
            failures.examples.append(example)
            room -= size
    return dict(sorted(found.items()))


def anchor(*names: str) -> str:
    """An id for the page that holds none of the user's text."""
    return f"at-{digest(names)[:12]}"


def link(
    failures: dict[str, dict[tuple[str, str], Failures]], result: Result, task: str, setting: str
) -> str:
    """The anchor of a score's failures, or nothing if no answer failed."""
    failed = any(its == setting and task in (name, "overall") for name, its in failures[result.id])
    return anchor(result.id, task, setting) if failed else ""


def _example(row: Json) -> Json:
    broken = [verdict for verdict in row["verdicts"] or [] if not verdict["followed"]]
    reason = "\n".join(f"{verdict['instruction']}: {verdict['reason']}" for verdict in broken)
    answer = {"content": row["response"], "tool_calls": json.loads(row["tool_calls"] or "[]")}
    messages = json.loads(row["messages"] or "[]")
    left_out = max(0, len(messages) - MESSAGES_PER_EXAMPLE)
    del messages[1 : 1 + left_out]  # the first is often the system message
    return {
        **{name: row[name] for name in ("variant", "example_id", "turn", "score", "status", "finish_reason")},
        "reason": excerpt(reason or row["reason"] or "", TEXT_LENGTH),
        "error": excerpt(row["error"] or "", TEXT_LENGTH),
        "answer": _text(answer),
        "messages": [(message.get("role", ""), _text(message)) for message in messages],
        "left_out": left_out,
    }


def _text(message: Json) -> str:
    content = message.get("content") or ""
    lines = [content] if isinstance(content, str) else [_part(part) for part in content]
    lines += [f"[tool call] {_call(call)}" for call in message.get("tool_calls") or []]
    return excerpt("\n".join(filter(None, lines)), TEXT_LENGTH)


def _part(part: Json) -> str:
    if "image_url" not in part:
        return part.get("text", "")
    url = part["image_url"]["url"]
    return f"[image {url.removeprefix(IMAGE_SCHEME)[:8]}]" if url.startswith(IMAGE_SCHEME) else "[image]"


def _call(call: object) -> str:
    """A model's tool call is stored as the server gave it, in whatever shape."""
    match call:
        case {"function": {"name": name, "arguments": arguments}}:
            return f"{name}({arguments})"
    return json.dumps(call)


def _size(example: Json) -> int:
    texts = [example[name] for name in ("variant", "example_id", "reason", "error", "answer")]
    texts += [text for _, text in example["messages"]]
    return sum(len(escape(text).encode(errors="replace")) + _MARKUP_BYTES for text in texts)
