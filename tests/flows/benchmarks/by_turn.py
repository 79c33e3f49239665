"""Shaped like Multi-IF: chats of three turns in two languages."""

from heedbench.checkers import checker
from heedbench.suites import Figure, benchmark, chat_example, make_suite


@checker("thanks")
def thanks(text, answer):
    assert len(answer.messages) == 2 * answer.turn - 1
    return "thanks" in text


@benchmark("by-turn")
def by_turn():
    turns = [[(f"Turn {turn} of chat {n}", {}) for turn in (1, 2, 3)] for n in range(20)]
    chats = [
        chat_example(n, own, thanks, labels={"language": "fr" if n % 2 else "en"})
        for n, own in enumerate(turns)
    ]
    return make_suite(chats, [Figure("kept", split_by=["turn", "language"])])
