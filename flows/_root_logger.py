"""Leaving the host's root logger as it is."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def root_logger_kept() -> Iterator[None]:
    """Restore the root logger after a block that imports Prefect, which takes that logger over.

    Prefect's handler is moved to Prefect's own logger, so that it gets none of the host's messages.
    """
    root = logging.getLogger()
    handlers, level = list(root.handlers), root.level
    yield
    for added in set(root.handlers) - set(handlers):
        added.addFilter(lambda _: not root.handlers)  # a handler that the host adds shows them already
        logging.getLogger("prefect").addHandler(added)
    root.handlers, root.level = handlers, level
