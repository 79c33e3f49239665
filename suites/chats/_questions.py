"""From a chat's messages to its questions, each with any instruction that is given with it."""

from pathlib import Path
from typing import Any

from ...checkers import check_instruction
from ...core import InputError, Json, digest
from .._messages import paragraphs, text_part
from ..files import Images
from ._suite import Question, with_instructions, with_seeded_instructions


def questions_of(messages: list[Json], images: Images, folder: Path, most: int) -> list[Question]:
    """Make a question of each user's message, up to `most`, with the system messages just before it.

    Other messages are dropped, since the model's own answers take their place.
    """
    questions: list[Question] = []
    system: list[str] = []
    for entry in messages:
        if entry["role"] not in ("user", "system") or len(questions) == most:
            continue
        lead, text = _lead_and_text(entry["content"], images, folder)
        if entry["role"] == "system":
            if lead:
                raise InputError("a system message cannot hold an image.")
            system += [text] if text else []
        elif lead or text:
            questions.append(Question(len(questions) + 1, text, lead, system))
            system = []
        else:
            raise InputError(f"question {len(questions) + 1} is empty.")
    if not questions:
        raise InputError("the chat has no message from the user.")
    return questions


def instructed(questions: list[Question], wanted: Any, asked: int, seed: str) -> list[Question]:
    """Give the questions the instructions that the chat lists in `wanted`, or else a seeded draw.

    `asked` counts the chat's questions before it was cut. With no seed, its questions are the seed.
    """
    if wanted is None:
        # Never seeded by its place in the file: adding a chat must not change the others' requests.
        seed = seed or digest([[question.lead, question.text] for question in questions])
        return with_seeded_instructions(questions, seed)
    if not (isinstance(wanted, list) and any(wanted) and all(isinstance(i, str | None) for i in wanted)):
        raise InputError('instructions should be a list of ids, such as ["start:T", null, "word:thanks"].')
    if len(wanted) > asked:
        raise InputError(f"there are more instructions than the {asked} questions that they go with.")
    ids = [instruction for instruction in wanted if instruction is not None]
    for instruction in ids:
        check_instruction(instruction, "")  # refuses an id that it cannot read
    categories = [instruction.partition(":")[0] for instruction in ids]
    if doubled := [category for category in set(categories) if categories.count(category) > 1]:
        raise InputError(f"a chat can have only one `{min(doubled)}` instruction.")
    return with_instructions(questions, wanted)


def _lead_and_text(content: Any, images: Images, folder: Path) -> tuple[list[Json], str]:
    """Split a message's content into its parts up to the last image, and the text after that."""
    lead: list[Json] = []
    texts: list[str] = []
    for part in content if isinstance(content, list) else [text_part("" if content is None else content)]:
        match part:
            case {"type": "text", "text": str(text)}:
                texts += [text] if text.strip() else []
            case {"type": "image_url", "image_url": {"url": source}}:
                lead += [*map(text_part, texts), _image(source, images, folder)]
                texts = []
            case {"type": str(kind)} if kind != "text":
                raise InputError(f"a part of the type {kind!r} cannot be sent: only text and images can.")
            case _:
                raise InputError("a message should be text, or a list of `text` and `image_url` parts.")
    return lead, paragraphs(*texts)


def _image(source: Any, images: Images, folder: Path) -> Json:
    if isinstance(source, bytes):
        return images.from_bytes(source, "an image in the file")
    if not isinstance(source, str):
        raise InputError("an image has no path, data: URL or bytes, in its part or under `images`.")
    return images.from_address(source, folder)
