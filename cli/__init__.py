"""The `heedbench` command."""

from ._app import main

__all__ = ["main"]
