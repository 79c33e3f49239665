"""What a result of format 1 did not record, worked out from what it did."""

import json
from contextlib import suppress

from ..core import CHAT_FIGURES, HIERARCHY_FIGURES, Description, Json
from . import paths, schemas
from ._store import DamagedFile, Store

_SETTINGS = ("reference", "aligned", "conflict", "scattered", "repeated", "end-only")


def upgraded(store: Store, result: Json, cells: list[Json]) -> Json:
    is_own_prompt = any(cell["task"] == "user-message" for cell in cells)
    description = Description(
        CHAT_FIGURES if any(cell["metric"] == "pif" for cell in cells) else HIERARCHY_FIGURES,
        secrets=_secrets(store, cells) if is_own_prompt else [],
        is_specification=is_own_prompt,
        settings=[setting for setting in _SETTINGS if any(cell["setting"] == setting for cell in cells)],
        tasks=sorted({cell["task"] for cell in cells}),
    )
    arm = "authority" if result["suite"].endswith("+authority") else None
    return result | {"description": description.to_json(), "arm": arm, "tags": {}}


def _secrets(store: Store, cells: list[Json]) -> list[str]:
    """An own prompt's secrets, read from its first example, since each example lists them all."""
    hashes = [cell["examples_hash"] for cell in cells if cell["examples_hash"]]
    with suppress(DamagedFile):
        turns = store.read([paths.examples(hashes[0])], schemas.EXAMPLES, ["turns"])["turns"][0].as_py()
        checks = json.loads(turns)[0]["expected"].get("checks", [])
        return [check["secret"] for check in checks if "secret" in check]
    return []
