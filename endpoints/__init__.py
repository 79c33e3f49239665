"""Talking to models. Internal to heedbench."""

from ._batch_api import BATCH_DISCOUNT, MAX_BATCH_BYTES, MAX_BATCH_REQUESTS, BatchApi, batch_line
from ._faults import Fault, Kind
from ._late import open_client
from ._local import LOCAL_DEVIATION, LocalServer, check_local_extra
from ._model import LOCAL_PREFIX, LOCAL_SAMPLING, Address, Model, configured_address, resolve_model
from ._reply import ANSWERED, Reply, reply_for, split_reasoning
from ._slots import Slots

__all__ = [
    "ANSWERED",
    "BATCH_DISCOUNT",
    "LOCAL_DEVIATION",
    "LOCAL_PREFIX",
    "LOCAL_SAMPLING",
    "MAX_BATCH_BYTES",
    "MAX_BATCH_REQUESTS",
    "Address",
    "BatchApi",
    "Fault",
    "Kind",
    "LocalServer",
    "Model",
    "Reply",
    "Slots",
    "batch_line",
    "check_local_extra",
    "configured_address",
    "open_client",
    "reply_for",
    "resolve_model",
    "split_reasoning",
]
