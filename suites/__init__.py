"""What is asked: the built-in and published suites, and those made from users' files."""

from ._load import load_suite
from ._pull import Pulled, pull
from ._select import select

__all__ = ["Pulled", "load_suite", "pull", "select"]
