"""An endpoint's list of models."""

from collections.abc import Mapping

from .._model import Address
from ..faults import Fault, Kind
from ._access import Access
from ._json import as_object, as_objects

MAX_PAGES = 500


async def model_ids(address: Address, headers: Mapping[str, str]) -> list[str]:
    """The sorted ids of the models that an endpoint lists. Raises a Fault if it cannot list them."""
    connection = Access.to(address, headers).connect()
    ids, query = [], {}
    try:
        for _ in range(MAX_PAGES):
            page = await connection.call(
                connection.sdk.models.with_streaming_response.list, extra_query=query
            )
            entries = page.get("data", False) if isinstance(page, dict) else page
            if entries is not None and not isinstance(entries, list):  # Ollama gives null when it has none
                raise Fault(Kind.PASSING, "The server's reply is not a list of models.")
            ids += [entry.get("id") for entry in as_objects(entries)]
            last = as_object(page).get("last_id")
            if not (as_object(page).get("has_more") and last) or query == {"after_id": str(last)}:
                break
            query = {"after_id": str(last)}
    finally:
        await connection.close()
    return sorted({name for name in ids if isinstance(name, str) and name and name.isprintable()})
