"""Conversations as the store keeps them: a row for each answer."""

from dataclasses import replace

import orjson
import pyarrow as pa

from ...core import Json
from ...endpoints import sentences
from ...store import schemas
from ...store.paths import run_of_result
from ._review import Asked, reviewed
from ._turns import Exchange

SAMPLES_WARNING = "All samples of each turn are the same, so the server may be ignoring the temperature."


def answers_table(exchanges: list[Exchange]) -> pa.Table:
    asked = list(map(_asked, exchanges))
    replies = reviewed(asked, exchanges[0].request.result.model.traits.reasoning_markers)
    if _samples_never_differ(exchanges):
        replies = [replace(reply, deviation=sentences(reply.deviation, SAMPLES_WARNING)) for reply in replies]
    rows = [
        {
            "result_id": e.request.result.id,
            **e.request.cell._asdict(),
            "example_id": e.request.example_id,
            "turn": e.request.turn,
            "sample": e.request.sample,
            "messages": _json_or_null(e.request.messages[e.earlier :]),
            "tools": _json_or_null(e.request.tools),
            **reply.row(),
            "added_to_history": _json_or_null(e.added_to_history),
            "steps": _json_or_null(e.steps),
            "rests_on": _json_or_null(sorted({run_of_result(r) for r in (*e.buyers, reply.bought_by) if r})),
            "cut_short": e.cut_short,
        }
        for e, reply in zip(exchanges, replies, strict=True)
    ]
    return pa.Table.from_pylist(rows, schemas.ANSWERS)


def _asked(exchange: Exchange) -> Asked:
    request = exchange.request
    leader = request.sample if request.result.model.keeps_sessions else 0
    chat = request.cell, request.example_id, leader
    return Asked(chat, request.turn, request.sample - leader, request.messages, exchange.reply)


def _json_or_null(values: list[Json] | list[str] | None) -> bytes | None:
    return orjson.dumps(values) if values else None


def _samples_never_differ(exchanges: list[Exchange]) -> bool:
    result = exchanges[0].request.result
    if result.samples == 1 or not result.params.get("temperature"):
        return False
    answered = [(e.request, e.reply) for e in exchanges if e.reply.answered]
    texts = [(request.cell, request.example_id, request.turn, reply.response) for request, reply in answered]
    return bool(texts) and len(set(texts)) * result.samples == len(texts)
