"""The expectations that gate the marts. Internal to heedbench."""

from ._late import load_validator, validate_result

__all__ = ["load_validator", "validate_result"]
