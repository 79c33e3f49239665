"""Reading a user's chat, in any of the known forms, as a list of messages in OpenAI's form.

Each step removes the keys that it uses from the chat, so that a warning can name those that are left.
"""

import json
import re
from typing import Any, NamedTuple

from ...core import InputError, Json, suggestion
from .._messages import message, paragraphs
from ._instructions import RELEASED
from ._keys import lower_keys, refuse_slips, take, unsendable_keys
from ._listed_images import with_listed_images
from ._parts import is_data, messages_from, texts_of

# The keys of a whole chat, in two ranks, and then those of a single question.
CHAT_KEYS = ("messages", "conversations", "history", "turns")
OTHER_CHAT_KEYS = ("conversation", "dialog", "dialogue", "chat", "contents", "prompt", "input", "traj")
QUESTION_KEYS = ("instruction", "prompt", "question", "query", "input")
SYSTEM_KEYS = ("system", "system_prompt", "system_message", "system_instruction", "systeminstruction")
ROLES = {
    **dict.fromkeys(("user", "human", "prompter", "customer", "client", "visitor"), "user"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(
        ("assistant", "gpt", "chatgpt", "bot", "model", "bard", "bing", "ai", "agent"), "assistant"
    ),
    **dict.fromkeys(("support", "chatbot", "operator"), "assistant"),  # as help desks export them
    **dict.fromkeys(("tool", "function", "function_call", "observation"), "tool"),
}
_INSTRUCTION_ID = re.compile(rf"(?:{'|'.join(RELEASED)}):\S")


class Chat(NamedTuple):
    id: Any
    messages: list[Json]
    instructions: Any
    unused_keys: list[str]


def holds_chat(row: Json) -> bool:
    """Whether a row, with its keys in lower case, has a list of messages."""
    return any(row.get(key) and isinstance(row[key], list) for key in (*CHAT_KEYS, *OTHER_CHAT_KEYS))


def read_chat(row: Any) -> Chat:
    chat = lower_keys(row, "a chat")
    _refuse_slips(chat)
    chat_id = chat.get("id", chat.get("question_id"))
    if chat_id is None and not any(chat.get(key) for key in CHAT_KEYS):
        # Not beside CHAT_KEYS: an id seeds a chat's requests, so a new one would lose its stored replies.
        chat_id = take(chat, "conversation_id", "conversation_hash")
    unused: list[str] = []
    messages = _with_system(chat, _messages(chat, unused))
    messages = with_listed_images(chat, messages)
    unused += unsendable_keys(chat) + _unasked_questions(chat, messages)
    return Chat(chat_id, messages, chat.get("instructions"), unused)


def _unasked_questions(chat: Json, messages: list[Json]) -> list[str]:
    """The keys beside a chat that hold a question which is not among its messages."""
    keys = [key for key in QUESTION_KEYS if isinstance(chat.get(key), str)]
    said = "\n".join(text for entry in messages for text in texts_of(entry["content"])) if keys else ""
    return [key for key in keys if chat[key].strip() not in said]


def _refuse_slips(chat: Json) -> None:
    given = [key for key, value in chat.items() if value is not None and not re.fullmatch(r"image\d+", key)]
    if isinstance(text := chat.get("instruction"), str) and not _INSTRUCTION_ID.match(text):
        given.remove("instruction")  # Alpaca's question
    refuse_slips(given, ("instructions", "image", "images"))


def _messages(chat: Json, unused: list[str]) -> list[Json]:
    keys = [key for key in CHAT_KEYS if chat.get(key) and isinstance(chat[key], list)]
    if len(keys) > 1:
        raise InputError(f"a chat can have only one of the keys {' and '.join(keys)}.")
    keys = keys or [key for key in OTHER_CHAT_KEYS if chat.get(key) and isinstance(chat[key], list)]
    if not keys:
        refuse_slips((k for k in chat if isinstance(chat[k], list)), (*CHAT_KEYS, *OTHER_CHAT_KEYS))
        return _single_question(chat) or _refuse_formless(chat)
    key, entries = keys[0], chat.pop(keys[0])
    messages = [
        found
        for number, entry in enumerate(entries, start=1)
        for found in _entry_messages(entry, f"entry {number} of {key}", unused)
    ]
    leads_up_to_a_question = key == "history" and (isinstance(entries[0], list) or "instruction" in chat)
    return messages + _single_question(chat) if leads_up_to_a_question else messages


def _entry_messages(entry: Any, what: str, unused: list[str]) -> list[Json]:
    """Turn one entry of a chat into messages: it is a question, a question and its answer, or a message.

    Files mix the keys of different forms freely, so any mix is taken.
    """
    match entry:
        case str():
            return [message("user", entry)]
        case [str(question), str() | None as answer]:
            return _exchange(question, answer, what)
    entry = lower_keys(entry, what)
    if (role := take(entry, "role", "from")) is not None:
        role = str(role).strip().lower()
        if role not in ROLES:
            raise InputError(f"{what} has the unknown role {role!r}.{suggestion(role, ROLES)}")
        calls = {key: entry[key] for key in ("tool_calls", "tool_call_id") if entry.get(key)}
        if entry.get("function_call"):  # OpenAI's older form
            calls.setdefault("tool_calls", [{"function": entry["function_call"]}])
        content = take(entry, "content", "value", "text", "parts", "message")
        if ROLES[role] == "tool" and is_data(content):
            content = json.dumps(content, ensure_ascii=False, default=str)
        *results, said = messages_from(ROLES[role], content, what)
        messages = [*results, said | calls]
    elif (question := take(entry, "user", "human", "input", "question")) is not None:
        system = messages_from("system", entry.pop("system"), what) if entry.get("system") else []
        answer = take(entry, "bot", "assistant", "output", "answer")
        messages = system + _exchange(question, answer, what)
    else:
        raise InputError(f"{what} needs `role` and `content`, `from` and `value`, or `user`.")
    if any(found["role"] == "user" for found in messages):
        unused += unsendable_keys(entry)
    return messages


def _exchange(question: Any, answer: Any, what: str) -> list[Json]:
    return messages_from("user", question, what) + ([message("assistant", answer)] if answer else [])


def _single_question(chat: Json) -> list[Json]:
    """Make the user's message from a row in Alpaca's form or the like: the task, then its input."""
    texts = {key: text for key, text in chat.items() if isinstance(text, str) and text.strip()}
    keys = [key for key in QUESTION_KEYS if key in texts][:1]
    keys += [key for key in ("input", "context") if keys and key in texts and key not in keys]
    return [message("user", paragraphs(*map(chat.pop, keys)))] if keys else []


def _refuse_formless(chat: Json) -> list[Json]:
    for key in (*CHAT_KEYS, "conversation"):
        if chat.get(key) and not isinstance(chat[key], list):
            raise InputError(f"{key} should be a list.")
    if any(key in chat for key in (*CHAT_KEYS, *OTHER_CHAT_KEYS, *QUESTION_KEYS)):
        raise InputError("the chat has no message from the user.")
    raise InputError(
        f"a chat needs one of these keys: {', '.join(CHAT_KEYS)}, conversation, {', '.join(QUESTION_KEYS)}."
    )


def _with_system(chat: Json, messages: list[Json]) -> list[Json]:
    """Put the text of a key such as `system` before the messages, unless a system message has it already."""
    stated = {text.strip() for m in messages if m["role"] == "system" for text in texts_of(m["content"])}
    for key in SYSTEM_KEYS:
        given = chat.get(key)
        content = given.get("parts") if isinstance(given, dict) else given
        if content and isinstance(content, str | list):
            del chat[key]
            system = messages_from("system", content, key)
            is_new = not stated.issuperset(map(str.strip, texts_of(system[-1]["content"])))
            return system + messages if is_new else messages
    return messages
