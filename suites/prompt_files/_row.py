"""One row of a file of prompts."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    field_validator,
)

from ...checkers import as_before_arrow, read_expected, read_messages
from ...core import MAX_TOOL_CALLS, OVERALL, Cell, Example, InputError, Json, Turn, digest, parse_form
from .._building import DEFAULT_PARAMS
from ..files import Images

Name = Annotated[str, Field(min_length=1)]


def _from_json_text(value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else as_before_arrow(value)
    except (ValueError, RecursionError):
        raise ValueError("not valid JSON.") from None


class _Message(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool"]
    content: str | list[Json] | None = None


class Row(BaseModel):
    """The columns of a file of prompts. Others are ignored, since a trainer may add its own."""

    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)

    exact_arguments: Annotated[list[str], BeforeValidator(_from_json_text)] = []  # read before `prompt`
    prompt: list[Json] = Field(min_length=1, validation_alias=AliasChoices("prompt", "messages"))
    checker: Name
    expected: Annotated[Json, BeforeValidator(read_expected)]
    suite: str = ""
    task: Name = "all"
    setting: Name = "default"
    variant: Name = "default"
    id: str = Field(default="", validation_alias=AliasChoices("example_id", "id"))
    cluster: str = ""
    turn: int = Field(default=1, ge=1, lt=10**6)
    special: bool = False
    tools: Annotated[list[Json] | None, BeforeValidator(_from_json_text)] = None
    tool_results: Annotated[dict[str, str], BeforeValidator(_from_json_text)] = {}
    params: Annotated[Json, BeforeValidator(_from_json_text)] = Field(DEFAULT_PARAMS, alias="suite_params")
    labels: Annotated[dict[str, str], BeforeValidator(_from_json_text)] = {}
    suite_description: str = ""
    checker_code: str = ""
    images: Any = None  # for the parts {"type": "image"}, in order

    @field_validator("prompt", mode="before")
    @classmethod
    def _as_messages(cls, prompt: Any, info: ValidationInfo) -> Any:
        if isinstance(prompt, str):
            return [{"role": "user", "content": prompt}]
        return read_messages(prompt, info.data.get("exact_arguments", ()))

    @property
    def cell(self) -> Cell:
        return Cell(self.task, self.setting, self.variant)

    def example(self, images: Images, folder: Path) -> Example:
        listed = iter(self.images if isinstance(self.images, list) else ())
        messages = [_message(message, listed, images, folder) for message in self.prompt]
        if next(listed, None) is not None:
            raise InputError('`images` has more images than `prompt` has parts {"type": "image"}.')
        # Never named by its place in the file: removing a row must not rename the others.
        example_id = self.id or digest([messages, self.expected])[:12]
        turns = [Turn(messages, self.expected, self.turn)]
        return Example(
            example_id if self.turn == 1 else f"{example_id}:{self.turn}",
            self.cluster or example_id,
            self.checker,
            turns,
            self.tools or [],
            self.special,
            labels=self.labels,
            tool_results=self.tool_results,
            max_calls=self.expected.get("max_calls", MAX_TOOL_CALLS),
        )


def read_row(record: Any) -> Row:
    if not isinstance(record, dict):
        raise InputError("a row should be a JSON object.")
    row = parse_form(Row, {key.strip().lower(): v for key, v in record.items() if v is not None}, "")
    if row.task == OVERALL:
        raise InputError(f"no task can be called {OVERALL!r}.")
    return row


def _message(given: Json, listed: Iterator[Any], images: Images, folder: Path) -> Json:
    message = parse_form(_Message, given, "prompt")
    content = message.content
    if content is None and not given.get("tool_calls"):
        raise InputError("a message has no `content`.")
    if isinstance(content, list):
        content = [_part(part, listed, images, folder) for part in content]
        if len(content) <= 1 and all(part["type"] == "text" for part in content):
            content = content[0]["text"] if content else ""  # an export with images gives all text as parts
    # An export gives a call's null content as empty text.
    return given | {"content": content or (None if given.get("tool_calls") else "")}


def _part(part: Json, listed: Iterator[Any], images: Images, folder: Path) -> Json:
    match part:
        case {"type": "text", "text": str()}:
            return part
        case {"type": "image_url", "image_url": {"url": str(address)}}:
            return images.from_address(address, folder)
        case {"type": "image"}:
            return _listed_image(next(listed, None), images, folder)
    raise InputError("a message should be text, or a list of `text`, `image` and `image_url` parts.")


def _listed_image(image: Any, images: Images, folder: Path) -> Json:
    match image:
        case {"bytes": bytes(content)}:
            return images.from_bytes(content, "images")
        case str(address) | {"path": str(address)}:
            return images.from_address(address, folder)
    raise InputError('each part {"type": "image"} needs an image in the column `images`.')
