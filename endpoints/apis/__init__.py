"""The providers, one for each API. What is slow to import is imported when it is first used."""

import asyncio

from .._model import Model
from .._provider import Provider
from ._access import Access
from ._anthropic import Messages
from ._batch import BATCH_DISCOUNT, MAX_BATCH_BYTES, MAX_BATCH_REQUESTS, BatchApi, batch_line, read_batch_line
from ._chat import ChatCompletions, chat_body
from ._function import Function
from ._json import image_name
from ._listing import model_ids
from ._responses import Responses
from ._sdks import import_sdk
from ._service import Service
from ._shown import http_request

__all__ = [
    "BATCH_DISCOUNT",
    "MAX_BATCH_BYTES",
    "MAX_BATCH_REQUESTS",
    "Access",
    "BatchApi",
    "batch_line",
    "chat_body",
    "http_request",
    "image_name",
    "import_sdk",
    "model_ids",
    "open_provider",
    "read_batch_line",
]


async def open_provider(api: str, model: Model, access: Access) -> Provider:
    if model.function:
        return Function(model.function, model.address.timeout, access.secrets)
    if model.service:
        return await asyncio.to_thread(Service, model.service, access)
    provider = {"chat": ChatCompletions, "responses": Responses, "anthropic": Messages}[api]
    return await asyncio.to_thread(provider, access)  # importing an SDK must not hold up other requests
