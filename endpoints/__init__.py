"""Talking to models. Internal to heedbench."""

from ._client import ModelClient, Sent
from ._keys import default_key_variable
from ._local import LOCAL_DEVIATION
from ._model import LOCAL_SAMPLING, TOKEN_CAPS, Address, Model, token_cap
from ._provider import CachePoint, Completion, Prompt, Provider
from ._reply import (
    ANSWERED,
    FILTERED,
    SESSION_LOST,
    UNFINISHED,
    Reply,
    reply_for,
    sentences,
    usual_finish_reason,
    with_answer_only,
)
from ._resolving import LOCAL_PREFIX, check_model, configured_address, resolve_model
from ._threads import in_a_thread
from .apis import (
    BATCH_DISCOUNT,
    MAX_BATCH_BYTES,
    MAX_BATCH_REQUESTS,
    BatchApi,
    batch_line,
    chat_body,
    http_request,
    image_name,
    import_sdk,
    model_ids,
    read_batch_line,
)
from .faults import Fault, Kind
from .pacing import Availability, EndpointLimits, Tries

__all__ = [
    "ANSWERED",
    "BATCH_DISCOUNT",
    "FILTERED",
    "LOCAL_DEVIATION",
    "LOCAL_PREFIX",
    "LOCAL_SAMPLING",
    "MAX_BATCH_BYTES",
    "MAX_BATCH_REQUESTS",
    "SESSION_LOST",
    "TOKEN_CAPS",
    "UNFINISHED",
    "Address",
    "Availability",
    "BatchApi",
    "CachePoint",
    "Completion",
    "EndpointLimits",
    "Fault",
    "Kind",
    "Model",
    "ModelClient",
    "Prompt",
    "Provider",
    "Reply",
    "Sent",
    "Tries",
    "batch_line",
    "chat_body",
    "check_model",
    "configured_address",
    "default_key_variable",
    "http_request",
    "image_name",
    "import_sdk",
    "in_a_thread",
    "model_ids",
    "read_batch_line",
    "reply_for",
    "resolve_model",
    "sentences",
    "token_cap",
    "usual_finish_reason",
    "with_answer_only",
]
