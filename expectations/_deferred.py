"""Importing Great Expectations late, in the scoring process alone: it takes seconds and hundreds of MB."""

from importlib import import_module

from ..store import Store


def load_validator() -> None:
    """Import Great Expectations ahead of its use, while the requests run."""
    import_module("._validate", __package__)


def validate_results(store: Store, run_id: str, result_ids: list[str]) -> list[str]:
    """Validate these results, store each outcome, and return the names of the expectations that failed."""
    from . import _validate

    return _validate.validate_results(store, run_id, result_ids)
