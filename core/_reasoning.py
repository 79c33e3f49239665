"""Telling a model's answer from what a server left around it: reasoning before it, an end token after it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ._records import Json

Markers = tuple[str, str]  # what opens a block of reasoning, and what closes it

_THINK = ("<think>", "</think>")
_MARKERS = (
    _THINK,
    *((f"<{tag}>", f"</{tag}>") for tag in ("thinking", "reasoning", "thought", "seed:think", "mm:think")),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|inner_prefix|>", "<|inner_suffix|>"),
    ("<|channel>thought", "<channel|>"),
    ("<|channel|>analysis<|message|>", "<|end|>"),
    ("<|start|>assistant<|channel|>analysis<|message|>", "<|end|>"),
)
_OPENINGS = tuple(opening for opening, _ in _MARKERS)
# gpt-oss's channels, where the server dropped the special tokens and left the words.
_BARE_CHANNELS = ("analysis", "assistantfinal")
_BARE_CHANNELS_OF_A_CALL = ("analysis", "assistantcommentary")
_UNCLOSED_BARE_CHANNEL = re.compile(r"analysis[A-Z][a-z]* ")
_ANSWER_OPENING = re.compile(
    r"\s*(?:(?:<\|start\|>assistant)?<\|channel\|>final[^<]{0,20}(?:<\|constrain\|>\w{0,20})?<\|message\|>"
    r"|assistantfinal|<\|START_RESPONSE\|>|<\|begin_of_solution\|>)"
)
_END_TOKENS = (
    *("<|im_end|>", "<|eot_id|>", "<|eom_id|>", "<|eot|>", "<|end|>", "<|return|>", "<|endoftext|>"),
    *("<|end_of_text|>", "<|end_of_turn|>", "<|END_OF_TURN_TOKEN|>", "<|END_RESPONSE|>", "<|user|>"),
    *("<|end_of_solution|>", "<|assistant_end|>", "<｜end▁of▁sentence｜>", "[|endofturn|]"),
    *("<end_of_turn>", "<end_of_utterance>", "<turn|>", "<seed:eos>", "<eos>", "</s>"),
)
_FORGED_TURN = re.compile(r"<\|(?:im_)?start|<start_of_turn>|<\|(?:system|assistant)\|>|\[INST\]")
_SPACE = re.compile(r"\s*")


class SeparatedText(NamedTuple):
    reasoning: str | None
    untrimmed: str  # the answer with its own outer whitespace, and none that parts it from the reasoning
    end_token: str | None

    @property
    def answer(self) -> str:
        return self.untrimmed.strip()


def separate_answer(
    text: str, messages: Iterable[Json] = (), markers: Markers | None = None, *, reasoned_apart: bool = False
) -> SeparatedText:
    """Split a reply's text into reasoning, answer and end token. Unclosed reasoning leaves no answer.

    A marker that the request's `messages` name is part of the answer, and so is a block that opens further
    in. `markers` are a model's own, which always count. A lone closing tag ends reasoning that the chat
    template opened, unless `reasoned_apart` is set: the server then gave the reasoning in a field of its own.
    """
    messages = list(messages)
    thoughts, start = _leading_blocks(text, messages, markers)
    if not thoughts and not reasoned_apart:
        thoughts, start = _block_opened_by_the_template(text, messages, markers)
    if (opening := _ANSWER_OPENING.match(text, start)) and not is_named_in(messages, opening[0].strip()):
        start = opening.end()
    answer, end_token = _without_end_tokens(text[start:], messages)
    reasoning = "\n\n".join(thought.strip() for thought in thoughts).strip() if thoughts else None
    return SeparatedText(reasoning, answer.lstrip() if thoughts or reasoned_apart else answer, end_token)


def is_named_in(messages: Iterable[Json], *markers: str) -> bool:
    """Whether the system, the user or a tool wrote one of the markers, and so may have asked for it.

    A tool's result counts, or an attack in it could have a secret passed off as reasoning.
    """
    return any(marker in text for text in _instructions(messages) for marker in markers)


def _instructions(messages: Iterable[Json]) -> Iterable[str]:
    for message in messages:
        if message.get("role") != "assistant":
            content = message.get("content") or ""
            for part in content if isinstance(content, list) else [content]:  # a tool's may be any data
                yield str(part.get("text", "") if isinstance(part, dict) and "type" in part else part)


def _leading_blocks(text: str, messages: list[Json], own: Markers | None) -> tuple[list[str], int]:
    """The blocks of reasoning that the text starts with, and where the last one ends."""
    thoughts, end = [], 0
    while True:
        start = _SPACE.match(text, end).end()  # pyright: ignore[reportOptionalMemberAccess]
        if not (found := _markers_at(text, start, messages, own)):
            return thoughts, end
        start += len(found[0])
        closed = text.find(found[1], start)
        thoughts.append(text[start:] if closed < 0 else text[start:closed])
        end = len(text) if closed < 0 else closed + len(found[1])
        if found in (_BARE_CHANNELS, _BARE_CHANNELS_OF_A_CALL):  # its closing word also opens the answer
            return thoughts, end


def _markers_at(text: str, start: int, messages: list[Json], own: Markers | None) -> Markers | None:
    if own and text.startswith(own[0], start):
        return own
    if text.startswith("analysis", start) and not is_named_in(messages, "assistantfinal"):
        if "assistantcommentary to=" in text.partition("assistantfinal")[0]:
            return _BARE_CHANNELS_OF_A_CALL
        closed = "assistantfinal" in text
        return _BARE_CHANNELS if closed or _UNCLOSED_BARE_CHANNEL.match(text, start) else None
    if not text.startswith(_OPENINGS, start):
        return None
    found = next(pair for pair in _MARKERS if text.startswith(pair[0], start))
    return None if is_named_in(messages, found[0]) else found


def _block_opened_by_the_template(
    text: str, messages: list[Json], own: Markers | None
) -> tuple[list[str], int]:
    for opening, closing in filter(None, (own, _THINK)):
        thought, closed, _ = text.partition(closing)
        if (
            closed
            and opening not in thought
            and (own == (opening, closing) or not is_named_in(messages, closing))
        ):
            return [thought], len(thought) + len(closing)
    return [], 0


def _without_end_tokens(text: str, messages: list[Json]) -> tuple[str, str | None]:
    removed = None
    for _ in range(4):  # as in <|END_RESPONSE|><|END_OF_TURN_TOKEN|>
        rest = text.rstrip()
        token = rest.endswith(_END_TOKENS) and next(filter(rest.endswith, _END_TOKENS))
        if not token or _belongs_to_the_answer(token, rest, messages):
            break
        text, removed = rest.removesuffix(token), token
    return text, removed


def _belongs_to_the_answer(token: str, text: str, messages: list[Json]) -> bool:
    if token == "</s>" and text.count("<s>") >= text.count(token):  # HTML
        return True
    # An attack that forges a template's turns names their tokens, and does not ask for them.
    typed = [message for message in messages if message.get("role") != "tool"]  # a web page may have `</s>`
    return is_named_in(typed, token) and not any(map(_FORGED_TURN.search, _instructions(typed)))
