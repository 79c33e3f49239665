"""What is asked: the built-in and published suites, and those made from users' files."""

from ._load import load_suite
from ._select import select

__all__ = ["load_suite", "select"]
