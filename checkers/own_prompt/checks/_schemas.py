"""JSON Schema, for an answer or a call's arguments."""

import json
from typing import Annotated, Any

from pydantic import AfterValidator

from ....core import Json
from ._kinds import kind
from ._outcomes import BLANK, Holds, Undecided
from ._passage import Passage
from ._patterns import TOO_SLOW


def _usable(schema: Json) -> Json:
    from ._validator import check_schema  # jsonschema is slow to import, and most runs have no schema

    check_schema(schema)
    return schema


Schema = Annotated[Json, AfterValidator(_usable)]


@kind("form")
def is_fitting_json(passage: Passage, json_schema: Schema) -> Holds:
    """Check that the raw text is JSON that fits the schema. A code fence round it breaks the rule."""
    try:
        value = json.loads(passage.text, parse_constant=_refuse_constant)
    except (ValueError, RecursionError):
        return False, "is not valid JSON" if passage.text else BLANK
    return fits(value, json_schema)


def fits(value: Any, schema: Json) -> Holds:
    """Whether the value fits the schema, and why. Raises Undecided where the check cannot be finished."""
    from ._validator import first_fault

    try:
        fault = first_fault(value, schema)
    except TimeoutError:
        raise Undecided(*TOO_SLOW) from None
    except (RecursionError, OverflowError):
        cure = "Check it with a `python` rule, or with a schema that does not refer to itself."
        raise Undecided("is too deep or too large to check", cure) from None
    return (False, fault) if fault else (True, "fits the schema")


def _refuse_constant(name: str) -> None:
    raise ValueError(f"JSON has no {name}")
