"""Logging within a flow run. The host program's logging settings are restored afterwards."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import copy_context

from prefect import get_run_logger

log = logging.getLogger("heedbench")
_changing = threading.Lock()


class _ToFlowRun(logging.Handler):
    def __init__(self, host_settings: tuple[int, bool]) -> None:
        super().__init__()
        self.host_settings = host_settings
        self._run_logger = get_run_logger()
        self._context = copy_context()  # it holds Prefect's settings, which another thread would not see

    def emit(self, record: logging.LogRecord) -> None:
        self._context.copy().run(self._run_logger.log, record.levelno, record.getMessage())


@contextmanager
def logs_in_flow_run() -> Iterator[None]:
    """Show heedbench's messages as the flow run's, whichever thread they come from."""
    with _changing:
        others = _flow_handlers()
        handler = _ToFlowRun(others[0].host_settings if others else (log.level, log.propagate))
        log.setLevel(log.level or logging.INFO)
        log.propagate = False  # Prefect's logger passes them on
        log.addHandler(handler)
    try:
        yield
    finally:
        with _changing:
            log.removeHandler(handler)
            if not _flow_handlers():
                level, log.propagate = handler.host_settings
                log.setLevel(level)


def _flow_handlers() -> list[_ToFlowRun]:
    return [handler for handler in log.handlers if isinstance(handler, _ToFlowRun)]
