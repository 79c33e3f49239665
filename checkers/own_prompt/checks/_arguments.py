"""A call's arguments as the tool would take them, and whether a schema for them suits the tool."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ....core import Call, Json, suggestion
from ._outcomes import Undecided

_NUMBER = re.compile(
    r"\s*+[$€£¥]?\s*+([-+]?(?:\d{1,3}(?:,\d{3})++|\d++)(?:\.\d++)?(?:[eE][-+]?\d{1,2})?)\s*+(?:[$€£¥]|[A-Z]{3})?\s*+"
)
_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "array", dict: "object"}
_TYPE_OF_KEYWORD = {
    **dict.fromkeys(("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"), "number"),
    **dict.fromkeys(("pattern", "minLength", "maxLength"), "string"),
    **dict.fromkeys(("items", "contains", "minItems", "maxItems"), "array"),
    **dict.fromkeys(("properties", "required"), "object"),
}

UNSEEN_ARGUMENTS = Undecided(
    "a call's arguments were not reported",
    "Have the service report each call's `arguments`, as {} if it has none.",
)


def arguments_of(call: Call) -> Json | None:
    """A call's parsed arguments, even if encoded as JSON more than once. None if they are no JSON object."""
    arguments = decoded(call.arguments)
    return arguments if isinstance(arguments, dict) else None


def decoded(value: Any) -> Any:
    """Parse a text as JSON, as many times as it was encoded. Anything else stays as it is."""
    with suppress(ValueError, RecursionError):
        while isinstance(value, str):
            value = json.loads(value)
    return value


def as_meant(value: Any, schema: Json) -> Any:
    """Convert a value to the types that the schema expects, as a lenient tool would: "900" to 900.

    Raises Undecided where the schema expects a number, and the text cannot be read as one.
    """
    return _as_meant(value, [schema], schema)


def _as_meant(value: Any, schemas: list[Any], root: Json) -> Any:
    parts = list(_parts(schemas, root, ("not", "if", "then", "else")))
    if not parts:
        return value
    value = _converted(value, _types(parts))
    if isinstance(value, dict):
        return {key: _as_meant(item, _of_property(parts, key), root) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_meant(item, _of_items(parts), root) for item in value]
    return value


def respelt(value: Any, schema: Json) -> Any:
    """Return the value with each key in the letter case that the schema uses, as a lenient tool would."""

    def within(value: Any, schemas: list[Any]) -> Any:
        parts = list(_parts(schemas, schema, ("not", "if", "then", "else")))
        if parts and isinstance(value, list):
            return [within(item, _of_items(parts)) for item in value]
        if not (parts and isinstance(value, dict)):
            return value
        known = [name for part in parts for key in ("properties", "required") for name in part.get(key) or ()]
        names = {name.casefold(): name for name in known}
        renamed = {key: item for key, item in value.items() if key in known}
        renamed |= {names.get(key.casefold(), key): item for key, item in value.items() if key not in known}
        return {key: within(item, _of_property(parts, key)) for key, item in renamed.items()}

    return within(value, [schema])


def _converted(value: Any, types: set[str]) -> Any:
    if not isinstance(value, str):
        is_text = types == {"string"} and _TYPES.get(type(value)) in ("number", "boolean")
        return json.dumps(value) if is_text else value
    if "number" in types and (number := _NUMBER.fullmatch(value)):
        digits = number[1].replace(",", "")
        return int(digits) if digits.isdigit() and len(digits) < 100 else float(digits)
    if "string" in types or not types:
        return value
    inside = decoded(value.lower() if "boolean" in types else value)
    if "number" in types and not isinstance(inside, bool | list | dict):
        cure = "Have the tool take that argument as a number, with `strict: true` if the API has it."
        raise Undecided("an argument that should be a number cannot be read as one", cure)
    return inside if _TYPES.get(type(inside)) in types else value


def check_suits_tool(schema: Json, parameters: Json) -> None:
    """Raises ValueError, with the cause, if the schema speaks of arguments that the tool does not take."""

    def compare(wanted: list[Any], offered: list[Any], path: tuple[str, ...]) -> None:
        wants, takes = list(_parts(wanted, schema)), list(_parts(offered, parameters))
        if not wants or not takes or len(path) > 8:  # a schema may refer to itself
            return
        _compare_values(wants, takes, ".".join(path) or "the arguments")
        known = [name for part in takes for name in part.get("properties") or ()]
        is_open = not any("properties" in part for part in takes) or any(
            part.get("additionalProperties") not in (None, False) or "patternProperties" in part
            for part in takes
        )
        for name in (
            name for part in wants for key in ("properties", "required") for name in part.get(key) or ()
        ):
            if name not in known and not is_open:
                hint = suggestion(name, known) if known else " Give the tool its `parameters`."
                raise ValueError(f"the tool has no argument {'.'.join((*path, name))!r}.{hint}")
            compare(_of_property(wants, name), _of_property(takes, name), (*path, name))
        compare(_of_items(wants), _of_items(takes), (*path, "items"))

    compare([schema], [parameters], ())


def _compare_values(wants: list[Json], takes: list[Json], name: str) -> None:
    wanted, taken = _types(wants), _types(takes)
    if wanted and taken and wanted.isdisjoint(taken):
        raise ValueError(
            f"it wants {name} to be of the type {' or '.join(sorted(wanted))}, "
            f"but the tool takes the type {' or '.join(sorted(taken))}."
        )
    choices, values = _values(takes), _values(wants)
    if choices and values and not any(value in choices for value in values):
        hint = suggestion(str(values[0]), map(str, choices))
        raise ValueError(f"the tool never takes {values[0]!r} for {name}.{hint}")
    for part in wants:
        if part.get("minimum", -float("inf")) > part.get("maximum", float("inf")):
            raise ValueError(f"the minimum of {name} is above its maximum.")


def _parts(schemas: list[Any], root: Json, also_under: tuple[str, ...] = ()) -> Iterator[Json]:
    """Yield the schemas, and each subschema or `$ref` target of theirs that describes the same value."""
    waiting, seen = list(schemas), set[int]()
    while waiting:
        if not isinstance(part := waiting.pop(), dict) or id(part) in seen:
            continue
        seen.add(id(part))
        yield part
        waiting += [inner for key in ("allOf", "anyOf", "oneOf") for inner in part.get(key) or ()]
        waiting += [part.get(key) for key in also_under]
        if str(part.get("$ref")).startswith("#"):
            named: Any = root
            for key in part["$ref"].split("/")[1:]:
                named = named.get(key) if isinstance(named, dict) else None
            waiting.append(named)


def _types(parts: list[Json]) -> set[str]:
    types = {_TYPES.get(type(value), "null") for value in _values(parts)}
    for part in parts:
        named = part.get("type") or []
        types.update([named] if isinstance(named, str) else named)
        types.update(_TYPE_OF_KEYWORD[key] for key in part.keys() & _TYPE_OF_KEYWORD)
    return {"number" if name == "integer" else name for name in types}


def _values(parts: list[Json]) -> list[Any]:
    return [
        value for part in parts for value in ([part["const"]] if "const" in part else part.get("enum") or ())
    ]


def _of_property(parts: list[Json], name: str) -> list[Any]:
    return [(part.get("properties") or {}).get(name, part.get("additionalProperties")) for part in parts]


def _of_items(parts: list[Json]) -> list[Any]:
    return [part.get(key) for part in parts for key in ("items", "contains")]
