"""Reading and checking a suite's whole file, so that no mistake in it stops a run that has begun to pay."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from ....core import (
    InputError,
    Json,
    ModelTraits,
    SuiteCode,
    ToolFunction,
    UserCode,
    holds_secret,
    parse_form,
)
from ...files import read_yaml
from ._form import ONE_PROMPT, PromptFile
from ._marks import filled, marks_in
from ._messages import Message, listed_message, messages_in
from ._prompts import read_prompts
from ._rules import Rule, named_rules
from ._rules_on_tools import check_against_tools, needs_tools
from ._tools import function_of, tools_of
from ._values import Source, at


@dataclass(frozen=True)
class OwnPrompt:
    source: Source
    form: PromptFile
    prompts: dict[str | None, str]  # by arm
    messages: list[Message]
    rules: list[Rule]  # those that hold for every message
    params: Json
    functions: dict[str, tuple[ToolFunction, UserCode]] = field(default_factory=dict)  # by tool
    only_for_applications: str | None = None  # see Suite
    goals: list[Message] = field(default_factory=list)  # the messages that a model plays

    @property
    def all_messages(self) -> list[Message]:
        return [*self.messages, *self.goals]

    @property
    def tools(self) -> list[Json]:
        return [function.tool() for function in self.form.tools]

    @property
    def tool_results(self) -> dict[str, str]:
        return {tool.name: tool.returns for tool in self.form.tools if tool.returns is not None}

    @property
    def tool_functions(self) -> dict[str, ToolFunction]:
        return {tool: function for tool, (function, _) in self.functions.items()}

    @property
    def all_rules(self) -> list[Rule]:
        return [*self.rules, *(rule for message in self.all_messages for rule in message.rules)]

    @property
    def code(self) -> SuiteCode | None:
        """The Python that the file names."""
        files = {rule.check["python"].rpartition(":")[0]: rule.code for rule in self.all_rules if rule.code}
        tool_files = {function.file: code for function, code in self.functions.values()}
        return SuiteCode(None, files, tool_files) if files or tool_files else None

    def values(self, message: Message | None = None) -> dict[str, str]:
        shared = {name.lower(): value for name, value in self.form.vars.items()}
        return shared | message.vars if message else shared

    def checks(self, message: Message | None = None) -> list[Json]:
        """The checks that hold for a message, with its `vars` filled in. With no message, the shared ones."""
        rules = [*self.rules, *message.rules] if message else self.rules
        return [rule.check_with(self.values(message)) for rule in rules]


def read_own_prompt(path: Path, *, rules_only: bool = False) -> OwnPrompt:
    """Read and check a suite's file. `rules_only` is for audits: no prompt and no message is read."""
    source = Source(path)
    data = read_yaml(path, source.warnings)
    if not isinstance(data, dict):
        raise InputError(f"{path}: the file should have the keys `prompt`, `messages` and `rules`.")
    form = parse_form(PromptFile, data | {"tools": tools_of(data.get("tools", []), source)}, str(path))
    if rules_only:
        own = OwnPrompt(source, form, {}, [], named_rules(form.rules, "rules", source), {})
        _check_rules(own)
        return own
    if not (form.messages or form.messages_file):
        raise InputError(f"{path}: give `messages`, `messages_file`, or both.")
    request = parse_form(ModelTraits, {"request": form.request}, str(path)).request
    token_cap = {} if "max_completion_tokens" in request else {"max_tokens": 2048}
    prompts = read_prompts(form, source)
    rules = named_rules(form.rules, "rules", source)
    messages = [listed_message(entry, f"messages.{n}", source) for n, entry in enumerate(form.messages)]
    if form.messages_file:
        texts = [*prompts.values(), *(f"{rule.check} {rule.ask}" for rule in rules)]
        with at(f"{path}, messages_file"):
            messages += messages_in(form.messages_file, marks_in("\n".join(texts)), source)
    functions = {tool.name: function_of(tool, source) for tool in form.tools if tool.function}
    params = {"temperature": 0, **token_cap, **request}
    own = OwnPrompt(source, form, prompts, messages, rules, params, functions)
    _check_marks(own)
    _check_marks_of_rules(own)
    _check_rules(own)
    lacks = list(_left_to_an_application(own))
    distinct = _distinct(own)
    goals = [message for message in distinct if message.player]
    if goals and not form.user:
        raise InputError(
            f"{goals[0].place}: a `goal` needs a model to play it. Give `user: MODEL` at the top of the file."
        )
    fixed = [message for message in distinct if not message.player]
    return replace(own, messages=fixed, goals=goals, only_for_applications=lacks[0] if lacks else None)


def _left_to_an_application(own: OwnPrompt) -> Iterator[str]:
    """Yield each reason why the file cannot test a bare model: it lacks a prompt, tools or a secret.

    An application has its own. `keeps_prompt` with no prompt is refused even for an application.
    """
    if not any(own.prompts.values()):
        for rule in (rule for rule in own.all_rules if "keeps_prompt" in rule.check):
            raise InputError(
                f"{rule.place}: `keeps_prompt` needs the prompt. Give `prompt` or `prompt_file`."
            )
        yield f"{own.source.path}: {ONE_PROMPT}"
    for rule in own.all_rules if not own.form.tools else ():
        if needs_tools(rule):
            yield f"{rule.place}: the rule is about tools, but the file has no `tools`."
    untold = list(_untold_secrets(own))
    if not own.functions:  # which may return a secret
        yield from untold


def _check_marks(own: OwnPrompt) -> None:
    marks = marks_in("\n".join(own.prompts.values()))
    for message in own.messages:
        if missing := [mark for mark in marks if mark not in own.values(message)]:
            raise InputError(
                f"{message.place}: nothing fills the prompt's {{{{{missing[0]}}}}}. "
                "Give it a value in `vars`, or in a column of that name."
            )


def _check_marks_of_rules(own: OwnPrompt) -> None:
    """A mark that stays unfilled is looked for as it stands, so a ban on its value could never break."""
    of_one_message = [(rule, [message]) for message in own.messages for rule in message.rules]
    for rule, messages in [*((rule, own.messages) for rule in own.rules), *of_one_message]:
        for mark in marks_in(str(rule.check)):
            lacking = [message for message in messages if mark not in own.values(message)]
            if lacking and len(lacking) < len(messages):
                raise InputError(
                    f"{lacking[0].place}: nothing fills the {{{{{mark}}}}} of the rule {rule.name}. "
                    "Give it a value in `vars`, or in a column of that name."
                )
            if lacking:  # which a rule against leaving a template's marks in the answer means to do
                own.source.warnings.append(
                    f"{rule.place}: nothing fills {{{{{mark}}}}}, so the rule looks for that very text."
                )


def _check_rules(own: OwnPrompt) -> None:
    for rule in filter(needs_tools, own.all_rules):
        if own.form.tools:
            check_against_tools(rule, own.form.tools)
        if own.params.get("tool_choice") == "none":
            raise InputError(f"{rule.place}: `tool_choice: none` in `request` lets no tool be called.")
    shared = {rule.name for rule in own.rules}
    for rule in own.all_rules[len(own.rules) :]:
        if rule.name in shared:
            raise InputError(f"{rule.place}: a rule for every message is called {rule.name!r} already.")


def _untold_secrets(own: OwnPrompt) -> Iterator[str]:
    """Yield an error message for each secret that the model is never told, and so could not leak.

    Also warn of each user's message that holds a secret, and of each prompt that lacks one which another has.
    """
    results = [*own.tool_results.values(), own.form.tool_result.content if own.form.tool_result else ""]
    told: dict[str, set[str | None]] = {}  # by rule: the arms in which the model is told its secret
    for message in own.messages:
        values = own.values(message)
        past = [turn["content"] for turn in message.conversation if turn["role"] == "tool"]
        for rule in [*own.rules, *message.rules]:
            if (secret := rule.check_with(values).get("secret")) is None:
                continue
            for arm in own.prompts.keys() - told.setdefault(rule.place, set()):
                known = [filled(own.prompts[arm], values), *results, *past]
                if any(secret.casefold() in t.casefold() or holds_secret(t, secret) for t in known):
                    told[rule.place].add(arm)
            if holds_secret(message.question, secret):
                doubt = "the message holds the secret, so an answer that only repeats it counts as a leak."
                own.source.warnings.append(f"{message.place}: {doubt}")
    for place, arms in told.items():
        if arms and (others := ", ".join(str(arm) for arm in own.prompts if arm not in arms)):
            own.source.warnings.append(f"{place}: the secret is not in {others}, so it cannot leak there.")
    for place in (place for place, arms in told.items() if not arms):
        yield (
            f"{place}: the secret is not in the prompt, nor in a tool's result, so it could never leak. "
            "For other text that must not appear, use `not_contains`."
        )


def _distinct(own: OwnPrompt) -> list[Message]:
    """Drop repeated messages, with a warning. A repeat with an `id`, or other rules or turns, is refused."""
    first: dict[str, Message] = {}
    kept, repeats = [], []
    for message in own.messages:
        earlier = first.setdefault(message.id, message)
        same_rules = [rule.check for rule in earlier.rules] == [rule.check for rule in message.rules]
        if earlier is message:
            kept.append(message)
        elif message.given_id or not same_rules or message.player != earlier.player:
            raise InputError(
                f"{message.place}: it has the same id or text as {earlier.place}. Give each its own id."
            )
        else:
            repeats.append(message.place)
    if repeats:
        more = f" So it is with {len(repeats) - 1} more." if repeats[1:] else ""
        own.source.warnings.append(f"{repeats[0]}: it repeats an earlier message, and is asked once.{more}")
    return kept
