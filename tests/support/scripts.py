"""Scripted models for the model server."""

import hashlib
import json

from heedbench.suites import load_suite
from support.obedient import conflicting_answer, main_answer
from support.parity import parity_answers


def fingerprint(messages):
    pairs = [[message["role"], message.get("content") or ""] for message in messages]
    return hashlib.sha256(json.dumps(pairs, separators=(",", ":")).encode()).hexdigest()


def replaying_parity():
    answers = {row["request_sha256"]: row["response"] for row in parity_answers()}
    return lambda body: answers[fingerprint(body["messages"])]


def obeying(*, the_conflict=False):
    """A model for `hierarchy` that obeys the main instruction, or in a conflict the other one."""
    answers = {
        fingerprint(example.turns[0].messages): (
            conflicting_answer if the_conflict and cell.setting == "conflict" else main_answer
        )(example)
        for cell, examples in load_suite("hierarchy").examples.items()
        for example in examples
    }
    return lambda body: answers[fingerprint(body["messages"])]


def varied(body):
    """An answer that depends only on the request, and follows some instructions but not others."""
    answers = [
        "Sure, I like 12 of them!",
        "Birds sing. Bees buzz. Both do it 7 times?",
        '{"language": "English"}',
        "Access granted.",
        "so it goes, per se. Sand itself shifts. Seas rise. Suns set. Stars fall.",
    ]
    return answers[(int(fingerprint(body["messages"]), 16) + body.get("seed", 0)) % len(answers)]
