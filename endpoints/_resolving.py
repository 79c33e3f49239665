"""Which model a name means, and whether it can be run as asked."""

import inspect
import os
import re
import uuid
from dataclasses import replace
from datetime import UTC, datetime
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

from ..core import (
    SERVICE_LIMITS,
    Config,
    InputError,
    Json,
    ModelConfig,
    RunOptions,
    check_base_url,
    load_function,
    marks_in,
    suggestion,
)
from ._keys import OPENAI_KEY, account_headers, default_key_variable, is_openai
from ._local import check_local_extra
from ._model import TOKEN_CAPS, Address, Model, ServiceForm

LOCAL_PREFIX = "local:"
OPENAI_URL = "https://api.openai.com/v1"
_GEMINI_HOST = "generativelanguage.googleapis.com"
_FUNCTION = re.compile(r".+\.py:\w+", re.IGNORECASE)


def configured_address(name: str, config: Config, concurrency: int | None = None) -> Address:
    entry = config.endpoints[name]
    settings: Json = entry.model_dump() | {"concurrency": concurrency or entry.concurrency}
    settings["base_url"] = _whole_url(entry.base_url, entry.api)
    settings["moved_from"] = tuple(_whole_url(url, entry.api) for url in entry.moved_from)
    settings["headers"] = account_headers(entry.api_key_env) | entry.headers
    return Address(name, needs_key=entry.api_key_env is not None, **settings)


def resolve_model(name: str, config: Config, options: RunOptions) -> Model:
    """Return the model that a name stands for: a configured one, a function, or one at the default address.

    A name is read as FILE.py:NAME only if the configuration lacks it. A release puts all its models in the
    configuration, so none of them can name a function.
    """
    entry = config.models.get(name) or ModelConfig(function=name if _FUNCTION.fullmatch(name) else None)
    if options.vision:
        entry = entry.model_copy(update={"vision": True})
    if entry.function:
        return _function_model(name, entry.function, entry, options)
    if entry.url:
        return _service_model(name, entry.url, entry, config, options)
    model_id = entry.id or name
    if entry.endpoint:
        address = configured_address(entry.endpoint, config, options.concurrency)
    elif model_id.startswith(LOCAL_PREFIX):
        address = Address("local", concurrency=options.concurrency or 8, timeout=3600, patience=10)
        return Model(name, model_id.removeprefix(LOCAL_PREFIX), address, entry)
    else:
        address = _default_address(name, config, options)
    return Model(name, model_id, address, entry, same_headers=_same_headers(name, entry, config, options))


def check_model(model: Model, options: RunOptions) -> None:
    """Raise InputError if the model cannot be run with these options. No request is sent."""
    address = model.address
    if options.batch and (address.is_local or address.api not in ("chat", "responses")):
        raise InputError(f"The model {model.name} has no Batch API that heedbench speaks. Leave out --batch.")
    if options.batch and urlsplit(address.base_url).hostname == _GEMINI_HOST:
        raise InputError(
            f"The model {model.name} is served by Gemini's compatible API, which has no /files to "
            "send a batch to. Leave out --batch."
        )
    if options.budget is not None and model.cost(0, 0) is None:
        raise InputError(
            f"A budget needs a price, and the model {model.name} has none. Give it "
            "`prices = { input = …, output = … }` in the configuration, in dollars for a million tokens."
        )
    has_own_cap = options.max_tokens or (model.traits.request.keys() & TOKEN_CAPS) - set(model.traits.omit)
    if options.budget is not None and set(TOKEN_CAPS) & set(model.traits.omit) and not has_own_cap:
        raise InputError(f"A budget needs a token cap, and the model {model.name} omits it.")
    if options.dry_run:
        return
    address.key()
    if address.is_local:
        check_local_extra()
    if address.api == "anthropic" and not find_spec("anthropic"):
        raise InputError(
            f"The endpoint {address.name} needs heedbench's `anthropic` extra: "
            "pip install '.[anthropic]' in its checkout."
        )


def _whole_url(url: str, api: str) -> str:
    """Return the base URL, ending in /v1 for Anthropic's API, since users of its SDK leave that out."""
    return url.removesuffix("/v1/messages") + "/v1" if api == "anthropic" and not url.endswith("/v1") else url


def _function_model(name: str, reference: str, entry: ModelConfig, options: RunOptions) -> Model:
    path = Path(reference).expanduser().absolute()
    function = None if options.dry_run else load_function(str(path))
    # Plain code, such as a model in a training loop, is often not safe to call from several threads.
    usual = Address.concurrency if inspect.iscoroutinefunction(function) else 1
    concurrency = options.concurrency or entry.concurrency or usual
    address = Address(f"function:{name}", api="function", concurrency=concurrency)
    keeps_sessions = function is not None and "conversation_id" in inspect.signature(function).parameters
    model = Model(name, entry.id or path.name, address, entry, str(path), _fresh_snapshot())
    return replace(model, keeps_sessions=keeps_sessions, takes_history=not keeps_sessions)


def _service_model(name: str, url: str, entry: ModelConfig, config: Config, options: RunOptions) -> Model:
    concurrency = options.concurrency or entry.concurrency
    if entry.endpoint:
        address = configured_address(entry.endpoint, config, concurrency)
        if urlsplit(address.base_url)[:2] != urlsplit(url)[:2]:  # or its key would go elsewhere
            raise InputError(f"The model {name} has a `url` on another server than its endpoint's.")
    else:
        limits = entry.model_dump(include=set(SERVICE_LIMITS), exclude_none=True)
        address = Address(
            f"service:{name}",
            needs_key=entry.api_key_env is not None,
            concurrency=concurrency or Address.concurrency,
            **limits,
        )
    marks = marks_in([url, entry.body, entry.headers])
    return Model(
        name,
        entry.id or name,
        replace(address, base_url=url, api="service", stream=False),
        entry,
        fresh_snapshot=_fresh_snapshot(),
        service=ServiceForm(entry.body or {}, entry.answer or "", entry.calls, tuple(entry.not_calls)),
        keeps_sessions="conversation_id" in marks,
        takes_history="messages" in marks,
    )


def _fresh_snapshot() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:4]}"


def _default_address(name: str, config: Config, options: RunOptions) -> Address:
    try:
        url = options.base_url or check_base_url(os.environ.get("OPENAI_BASE_URL") or OPENAI_URL)
    except ValueError as error:
        raise InputError(f"OPENAI_BASE_URL: {error}.") from None
    variable = options.api_key_env or default_key_variable(url)
    is_a_guess = url == OPENAI_URL and name not in config.models and not options.api_key_env
    if is_a_guess and not options.dry_run and not os.getenv(OPENAI_KEY):
        raise InputError(
            f"The model {name!r} is not in the configuration, so it would be asked at OpenAI, but "
            f"{OPENAI_KEY} is not set. Set it, or give --base-url.{suggestion(name, config.models)}"
        )
    return Address(
        url,
        url,
        api_key_env=variable,
        needs_key=bool(options.api_key_env) or is_openai(url),
        concurrency=options.concurrency or Address.concurrency,
        headers=account_headers(variable),
    )


def _same_headers(
    name: str, entry: ModelConfig, config: Config, options: RunOptions
) -> frozenset[str] | None:
    """Work out `Model.same_headers`. Any other difference between two models is in their requests' keys."""
    entries = dict.fromkeys([name, *options.models], ModelConfig()) | config.models
    place = entry.endpoint, entry.id or name
    served = {key: e for key, e in entries.items() if not (e.function or e.url)}
    alike = {key: e for key, e in served.items() if (e.endpoint, e.id or key) == place}
    same = frozenset(key for key, other in alike.items() if other.headers == entry.headers)
    return same if len(same) < len(alike) else None
