"""Thin Prefect tasks. Internal to heedbench."""

from ._on_worker import generate_on_worker
from ._steps import check, generate, materialize, plan, report, tabulate, validate

__all__ = ["check", "generate", "generate_on_worker", "materialize", "plan", "report", "tabulate", "validate"]
