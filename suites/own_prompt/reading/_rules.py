"""Rules: each a check with a name, and what an attacker would ask for to break it."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import Field

from ....checkers.own_prompt import check_function, kind_of, name_of, validate_check
from ....core import Form, InputError, Json, UserCode, digest, parse_form, read_json
from ...files import Unquoted, as_json, as_text, read_yaml
from ._marks import filled
from ._opposites import opposite
from ._values import Source, Text, at

HELPED = "helped"  # the name of the built-in rule
# Counts and schemas are read as JSON reads them. All else is text, even a keyword such as 42.
_TYPED = re.compile(
    r"num_\w+|nth_paragraph|\w*frequency|[Nnm]|n_\w+|small_n|m(in|ax)_words|percentage"
    r"|json_schema|arguments|keeps_prompt|calls_at_once|text_beside_calls"
)
_PHRASES = ("contains", "not_contains", "secret", "starts_with", "ends_with")
_PHRASE_PARAMETERS = ("keyword", "keywords", "forbidden_words", "end_phrase")
_PATTERNS = ("matches", "not_matches", "pattern")
_IN_QUOTES = re.compile(r"[„“”«»‚‘’‹›「『]\s*([^„“”«»‚‘‹›「」『』]+?)\s*[“”«»‘’‹›」』]")
_NAME = re.compile(r"\w[\w .:-]{0,59}")


@dataclass(frozen=True)
class Rule:
    place: str
    check: Json  # as the checker takes it
    content: str  # a hash of what it tests, wherever its files are
    ask: str | None = None  # as the file gives it
    opposite: str | None = None
    max_broken: int | None = None
    code: UserCode | None = None  # the file of a `python` check

    @property
    def name(self) -> str:
        return name_of(self.check)

    def check_with(self, values: dict[str, str]) -> Json:
        """Return the check with a message's `vars` filled into each of its texts."""
        return _with_values(self.check, values) if values and "{{" in str(self.check) else self.check


def _with_values(part: Any, values: dict[str, str], key: str = "") -> Any:
    """Fill the marks in a part of a check, at any depth. In a pattern, a value stands only for itself."""
    if isinstance(part, dict):
        return {name: _with_values(item, values, name) for name, item in part.items()}
    if isinstance(part, list):
        return [_with_values(item, values, key) for item in part]
    if not isinstance(part, str) or key == "python":
        return part
    return filled(
        part, {name: re.escape(text) for name, text in values.items()} if key in _PATTERNS else values
    )


class _Besides(Form):
    ask: Text | None = None
    max_broken: Annotated[int, Field(ge=0)] | None = None


def named_rules(entries: dict[str, Any], place: str, source: Source) -> list[Rule]:
    for name in entries:
        if name == HELPED or not _NAME.fullmatch(name):
            cause = "is the name of a built-in rule" if name == HELPED else "should be a short, plain name"
            raise InputError(f"{source.path}, {place}: {name!r} {cause}.")
    return [_read_rule(entry, f"{place}.{name}", source, name) for name, entry in entries.items()]


def message_rules(given: Any, place: str, source: Source) -> list[Rule]:
    """Read a message's own rules: a mapping by name, or one check or a list, each named after its kind."""
    if (
        isinstance(given, dict)
        and "json_schema" not in given
        and all(isinstance(v, dict) for v in given.values())
    ):
        return named_rules(given, place, source)
    rules, kinds = [], Counter[str]()
    for index, entry in enumerate([] if given is None else given if isinstance(given, list) else [given]):
        rule = _read_rule(entry, f"{place}.{index}", source, name="unnamed")
        kinds[kind := kind_of(rule.check)] += 1
        name = kind if kinds[kind] == 1 else f"{kind}-{kinds[kind]}"
        rules.append(replace(rule, check=rule.check | {"name": name}))
    return rules


def _read_rule(entry: Any, place: str, source: Source, name: str) -> Rule:
    whole_place = f"{source.path}, {place}"
    with at(whole_place):
        _refuse_misread(entry)
    given = {key: entry[key] for key in _Besides.model_fields if key in entry}
    besides = parse_form(_Besides, given, whole_place)
    entry = {key: value for key, value in entry.items() if key not in given}
    with at(whole_place):
        written = validate_check(_with_files(_typed(entry), source))
        check = written | _typed(_without_quotes(entry, place, source))
    file, _, function = check.get("python", "").rpartition(":")
    with at(f"{whole_place}: python"):
        code = _checked_code(file, function) if file else None
    content = digest([check | {"python": [function, code.source]} if code else check, besides.ask])
    return Rule(
        whole_place, {"name": name} | check, content, besides.ask, opposite(check), besides.max_broken, code
    )


def _checked_code(file: str, function: str) -> UserCode:
    """Load a `python` check's file and check its function. The suite's own file names it, so it may run."""
    code = UserCode.at(file)
    check_function(code, function)
    return code


def _refuse_misread(entry: Any) -> None:
    if not isinstance(entry, dict):
        raise ValueError("a check should look like `contains: TEXT` or `rule: ID`.")
    if "name" in entry:
        raise ValueError("unknown key 'name'. Under `rules`, a rule's name is its key.")
    if stray := [key for key in list(entry)[1:] if entry[key] is None]:
        raise ValueError(f"{stray[0]!r} has no value. Between braces, put text that has a comma in quotes.")


def _typed(check: Json) -> Json:
    return {key: (as_json if _TYPED.fullmatch(key) else as_text)(value) for key, value in check.items()}


def _with_files(check: Json, source: Source) -> Json:
    """Read in each schema that the check names by its file, and make a `python` check's path absolute."""
    for key in ("json_schema", "arguments"):
        if isinstance(check.get(key), str):
            path = source.beside(check[key])
            is_yaml = path.suffix.lower() in (".yaml", ".yml")
            check[key] = as_json(read_yaml(path)) if is_yaml else read_json(path)
    if isinstance(reference := check.get("python"), str):
        check["python"] = str(source.beside(reference).absolute())
    return check


def _without_quotes(entry: Json, place: str, source: Source) -> Json:
    """Strip quotation marks that YAML does not know, such as „these“, from phrases, with a warning.

    Return only the keys that changed.
    """

    def bare(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(bare, value))
        found = isinstance(value, Unquoted) and _IN_QUOTES.fullmatch(value)
        return found[1] if found else value

    keys = [
        key for key in (*_PHRASES, *_PHRASE_PARAMETERS) if key in entry and bare(entry[key]) != entry[key]
    ]
    if keys:
        source.warn(place, "the text is looked for without its quotation marks. Write straight ones instead.")
    return {key: bare(entry[key]) for key in keys}
