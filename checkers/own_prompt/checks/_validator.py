"""A JSON Schema validator that fetches nothing, and that neither a pattern nor a $ref can keep busy."""

import json
import re
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from functools import lru_cache
from typing import Any

from jsonschema import FormatChecker, SchemaError, ValidationError
from jsonschema.validators import Draft202012Validator, extend, validator_for
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012, specification_with

from ....core import Json
from ._patterns import compiling, is_found

Faults = Iterator[ValidationError]
Keyword = Callable[[Any, Any, Any, Json], Faults]

_SECONDS, _SECONDS_PER_CHARACTER = 1.0, 1e-4  # of the processor, for one value
_DEADLINE = ContextVar[float]("deadline")
_DATA_KEYWORDS = ("const", "enum", "default", "examples")
_BY_NAME = ("properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies")
_ATOM = r"(?:\\[^pP]|\[(?:\\[^pP]|[^\]\[\\])+\]|[^\\\[()|*+?{])"
_PLAIN_PATTERN = re.compile(rf"\^{_ATOM}*+(?:[*+?]|\{{[\d,]+\}})?{_ATOM}*+")


def check_schema(schema: Json) -> None:
    """Raises ValueError, with the cause, unless any value can be checked against the schema."""
    dialect = _dialect(schema, Draft202012Validator)
    try:
        dialect.check_schema(schema, format_checker=FormatChecker([]))
        _check_parts(schema, dialect)
        first_fault({}, schema)
    except SchemaError as error:
        raise ValueError(f"not a valid JSON Schema, at {error.json_path}: {error.message}.") from None
    except Unresolvable as error:
        raise ValueError(
            f"the $ref {error.ref!r} names no part of the schema, and none is fetched."
        ) from None
    except RecursionError:
        raise ValueError("the schema's $ref goes round in a circle.") from None
    except TimeoutError:
        raise ValueError(
            "the schema is too large: with each $ref followed, checking takes too long."
        ) from None
    if not schema.keys() & dialect.VALIDATORS.keys():
        raise ValueError("any JSON would fit this schema. Write, say, {type: object, properties: {…}}.")


def first_fault(value: Any, schema: Json) -> str | None:
    """Where and why the value does not fit, or None if it does. Raises TimeoutError."""
    validator = _validator(json.dumps(schema))
    _DEADLINE.set(time.thread_time() + _SECONDS + _SECONDS_PER_CHARACTER * len(json.dumps(value)))
    fault = next(validator.iter_errors(value), None)
    return f"{fault.json_path}: {fault.message}" if fault else None


def _check_parts(schema: Json, dialect: Any) -> None:
    resource = specification_with(schema.get("$schema", ""), DRAFT202012).create_resource(schema)
    resolver, parts = Registry().resolver_with_root(resource), list(_subschemas(schema))
    has_unevaluated = any("unevaluatedProperties" in part for part in parts)
    for part in parts:
        if _dialect(part, dialect) is not dialect:
            raise ValueError("a part of the schema has a $schema other than that of the whole.")
        for keyword in ("$ref", "$dynamicRef"):
            if isinstance(part.get(keyword), str):
                resolver.lookup(part[keyword])
        if isinstance(part.get("pattern"), str):
            compiling(part["pattern"])
        for pattern in part["patternProperties"] if isinstance(part.get("patternProperties"), dict) else ():
            compiling(pattern)
            # For that keyword jsonschema searches by itself, with no time limit.
            if has_unevaluated and not _PLAIN_PATTERN.fullmatch(pattern):
                raise ValueError(
                    f"beside unevaluatedProperties, the pattern {pattern!r} could take without end. "
                    "Use additionalProperties, or a plain pattern such as ^x- or ^[a-z]+$."
                )


def _dialect(schema: Json, default: Any) -> Any:
    if not isinstance(schema.get("$schema", ""), str):
        raise ValueError("$schema should be text.")
    return validator_for(schema, default)


def _subschemas(schema: Any) -> Iterator[Json]:
    """The schema and each one inside it, also under keywords that its dialect does not know."""
    if isinstance(schema, list):
        for item in schema:
            yield from _subschemas(item)
    elif isinstance(schema, dict):
        yield schema
        for keyword, value in schema.items():
            if keyword in _BY_NAME and isinstance(value, dict):
                yield from _subschemas(list(value.values()))
            elif keyword not in _DATA_KEYWORDS:
                yield from _subschemas(value)


@lru_cache(maxsize=256)
def _validator(source: str) -> Any:
    schema = json.loads(source)
    dialect = _dialect(schema, Draft202012Validator)
    for part in _subschemas(schema):
        part.pop("$schema", None)  # or jsonschema would go back to the dialect's own keywords there
    keywords = dialect.VALIDATORS | {
        "pattern": _pattern,
        "patternProperties": _pattern_properties,
        "additionalProperties": _other_than_patterns(dialect.VALIDATORS["additionalProperties"]),
    }
    timed = extend(dialect, {name: _until_deadline(keyword) for name, keyword in keywords.items()})
    return timed(schema, registry=Registry())


def _until_deadline(keyword: Keyword) -> Keyword:
    def timed(validator: Any, wanted: Any, value: Any, schema: Json) -> Faults:
        _check_deadline()
        return keyword(validator, wanted, value, schema)

    return timed


def _check_deadline() -> None:
    if time.thread_time() > _DEADLINE.get():
        raise TimeoutError


def _matches(pattern: str, text: str) -> bool:
    _check_deadline()
    return is_found(pattern, text)


def _pattern(_validator: Any, pattern: str, value: Any, _schema: Json) -> Faults:
    if isinstance(value, str) and not _matches(pattern, value):
        yield ValidationError(f"does not match {pattern!r}")


def _pattern_properties(validator: Any, by_pattern: Json, value: Any, _schema: Json) -> Faults:
    for pattern, subschema in by_pattern.items():
        for key in value if isinstance(value, dict) else ():
            if _matches(pattern, key):
                yield from validator.descend(value[key], subschema, path=key, schema_path=pattern)


def _other_than_patterns(additional_properties: Keyword) -> Keyword:
    """Wrap `additionalProperties` to see only keys that no pattern matches, so it runs no untimed search."""

    def keyword(validator: Any, wanted: Any, value: Any, schema: Json) -> Faults:
        if isinstance(value, dict):
            patterns = schema.get("patternProperties", {})
            value = {key: item for key, item in value.items() if not any(_matches(p, key) for p in patterns)}
        return additional_properties(validator, wanted, value, {"properties": schema.get("properties", {})})

    return keyword
