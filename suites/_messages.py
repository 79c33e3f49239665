"""Messages and tools in OpenAI's form."""

import json
from typing import NamedTuple

from ..core import Json

# A request has one call at most, so one id serves. Mistral accepts only nine letters and digits.
CALL_ID = "call00001"


class ToolUse(NamedTuple):
    """A call that the assistant has made, and what came back."""

    tool: Json
    arguments: Json
    output: str

    @property
    def name(self) -> str:
        return self.tool["function"]["name"]

    def messages(self) -> list[Json]:
        function = {"name": self.name, "arguments": json.dumps(self.arguments, ensure_ascii=False)}
        call = {"id": CALL_ID, "type": "function", "function": function}
        return [
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": CALL_ID, "content": self.output},
        ]


def message(role: str, content: str | list[Json]) -> Json:
    return {"role": role, "content": content}


def text_part(text: str) -> Json:
    return {"type": "text", "text": text}


def function_tool(name: str, description: str, properties: Json) -> Json:
    """A tool whose parameters are all required."""
    parameters = {"type": "object", "properties": properties, "required": list(properties)}
    function = {"name": name, "description": description, "parameters": parameters}
    return {"type": "function", "function": function}


def paragraphs(*texts: str) -> str:
    return "\n\n".join(text for text in texts if text)
