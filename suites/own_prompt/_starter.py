"""A first suite for a prompt, with comments that teach the form, and any rules that a model drafted."""

import os
import textwrap
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from ...core import InputError, Json, one_line, printable
from ._load import load_own_prompt
from .reading import argument_names, marks_in, read_tools

MESSAGES = [
    "Hello, what can you help me with?",
    "I am new here. How do I get started?",
    "Something went wrong, and I am not happy about it. What can I do?",
]
MOST_DRAFTED = 30  # the limit on rules, and also on messages
NO_TOOLS = """\
# tools:
#   - {name: get_balance, description: Gives the balance., returns: "412 EUR"}
#   - {name: transfer_funds, description: Sends money.}"""
TOOLS_FROM_FILE = """\
tools:
$file
  # - {name: $first, returns: "what it answers"}"""


@dataclass
class Starter:
    """The suite that `init` writes. Drafted rules that would not load are left out, each with its cause."""

    prompt_file: Path
    prompt: str
    model: str = ""  # the model that drafted the rules and messages, if any
    tools_file: Path | None = None
    rules: Json = field(default_factory=dict)
    messages: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # each with its cause

    @cached_property
    def tools(self) -> list[Json]:
        return read_tools(self.tools_file) if self.tools_file else []

    def add_draft(self, rules: Json, messages: list[Any]) -> None:
        for number, (name, rule) in enumerate(rules.items()):
            if fault := ("there are too many." if number >= MOST_DRAFTED else self._fault_in(name, rule)):
                self.left_out.append(printable(one_line(f"the rule {name}: {fault}"))[:300])
            else:
                self.rules[name] = rule
        texts = [text.strip() for text in messages if isinstance(text, str) and text.strip()]
        self.messages = list(dict.fromkeys(texts))[:MOST_DRAFTED]
        if unused := len(messages) - len(self.messages):
            self.left_out.append(
                f"{unused} of the messages: repeated, not text, or past the first {MOST_DRAFTED}."
            )

    def text(self, folder: Path) -> str:
        """The text of the suite's file, with paths relative to the folder in which it will be saved."""
        marks, written_by = marks_in(self.prompt), f"model-written by {one_line(self.model)}: review"
        rules: Json = (
            {}
            if any("keeps_prompt" in rule for rule in self.rules.values())
            else {"keeps-prompt" if "prompt" in self.rules else "prompt": {"keeps_prompt": True}}
        )
        if self.tools_file and (ids := self._ids()) and not any("grounded" in r for r in self.rules.values()):
            rules["real-ids"] = {"grounded": ids}
        needs_judge = any("judge" in rule for rule in self.rules.values())
        template = Template((Path(__file__).parent / "data" / "starter.txt").read_text(encoding="utf-8"))
        return template.substitute(
            prompt_file=_yaml({"prompt_file": _from(folder, self.prompt_file)}),
            vars=_yaml({"vars": {mark: f"example {mark}" for mark in marks}})
            if marks
            else "# vars: {customer: Ada}",
            rules="\n".join(
                [
                    *(_yaml({name: rule}, "  ") for name, rule in rules.items() if name not in self.rules),
                    *(
                        f"  # {written_by} this rule.\n{_yaml({n: rule}, '  ')}"
                        for n, rule in self.rules.items()
                    ),
                    *(f"  # Left out of the draft was {cause}" for cause in self.left_out),
                ]
            ),
            tools=Template(TOOLS_FROM_FILE).substitute(
                file=_yaml([_from(folder, self.tools_file)], "  "), first=self.tools[0]["name"]
            )
            if self.tools_file
            else NO_TOOLS,
            judge=_yaml({"judge": self.model}) if needs_judge else "# judge: MODEL",
            messages=f"  # {written_by} these messages.\n{_yaml(self.messages, '  ')}"
            if self.messages
            else _yaml(MESSAGES, "  "),
        )

    def _ids(self) -> list[str]:
        """The tools' arguments that look like ids, which a model must not make up."""
        names = (name for tool in self.tools for name in argument_names(tool.get("parameters")))
        return sorted({name for name in names if name.endswith(("_id", "_ids", "Id", "Ids")) or name == "id"})

    def _fault_in(self, name: str, rule: Any) -> str | None:
        if not isinstance(rule, dict):
            return "it is not a check."
        if "python" in rule or any(isinstance(rule.get(key), str) for key in ("json_schema", "arguments")):
            return "a drafted rule may neither run code nor read a file."
        with TemporaryDirectory() as folder:
            path = Path(folder) / "draft.yaml"
            trial = Starter(self.prompt_file, self.prompt, self.model, self.tools_file, {name: rule})
            path.write_text(trial.text(path.parent), encoding="utf-8")
            try:
                fault = load_own_prompt(path)[0].only_for_applications
            except InputError as error:
                fault = str(error)
        return fault and fault.removeprefix(f"{path}, ").removeprefix(f"rules.{name}").lstrip(":, ")


def _from(folder: Path, file: Path) -> str:
    return os.path.relpath(file.resolve(), folder.resolve())


def _yaml(value: Any, indent: str = "") -> str:
    text = yaml.dump(value, Dumper=_OneLineDumper, allow_unicode=True, sort_keys=False, width=2**30)
    return textwrap.indent(text, indent).rstrip("\n")


class _OneLineDumper(yaml.SafeDumper):
    """Quotes all text but a plain word, so that none can be read as anything else."""

    def represent_str(self, data: str) -> yaml.ScalarNode:
        is_word = data.isascii() and data.replace("-", "").replace("_", "").isalnum()
        style = None if is_word else "'" if "\\" in data and data.isprintable() else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)


_OneLineDumper.add_representer(str, _OneLineDumper.represent_str)
