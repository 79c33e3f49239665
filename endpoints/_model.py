"""Which model a name means, and where it is served."""

import os
from dataclasses import dataclass

from ..core import (
    Config,
    EndpointConfig,
    InputError,
    Json,
    ModelConfig,
    ModelTraits,
    RunOptions,
    check_base_url,
    suggestion,
)

LOCAL_PREFIX = "local:"
LOCAL_SAMPLING = '{"do_sample": true, "top_k": 0}'  # else `transformers serve` is greedy at any temperature
OPENAI_URL = "https://api.openai.com/v1"
OPENAI_KEY = "OPENAI_API_KEY"
_DEFAULTS = EndpointConfig(base_url=OPENAI_URL)


@dataclass(frozen=True)
class Address:
    """An endpoint. It holds the name of its key's variable, never the key."""

    name: str  # part of each reply's key: the configured name, else the URL
    base_url: str = ""  # empty where heedbench starts the server itself
    key_env: str | None = None
    needs_key: bool = False
    concurrency: int = _DEFAULTS.concurrency
    timeout: float = _DEFAULTS.timeout

    @property
    def is_local(self) -> bool:
        return self.name == "local"

    def key(self) -> str:
        key = os.environ.get(self.key_env or "", "").strip()
        if self.needs_key and not key:
            raise InputError(f"The endpoint {self.name} needs a key, but {self.key_env} is not set.")
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{self.key_env} holds a character that cannot be part of a key.")
        return key


@dataclass(frozen=True)
class Model:
    name: str  # in the tables
    id: str  # in requests
    address: Address
    traits: ModelTraits

    def params(self, suite_params: Json, max_tokens: int | None) -> Json:
        """The suite's request parameters, overridden by the model's and then by the run's token cap."""
        params = suite_params | self.traits.request | self.traits.extra_body
        if "max_completion_tokens" in params:
            params.pop("max_tokens", None)
        if max_tokens:
            params["max_completion_tokens" if "max_completion_tokens" in params else "max_tokens"] = (
                max_tokens
            )
        if self.address.is_local and params.get("temperature"):
            params.setdefault("generation_config", LOCAL_SAMPLING)
        return params

    def cost(self, prompt_tokens: int | None, completion_tokens: int | None) -> float | None:
        prices = self.traits.prices
        if prices is None or prompt_tokens is None or completion_tokens is None:
            return 0.0 if self.address.is_local else None
        return (prompt_tokens * prices.input + completion_tokens * prices.output) / 1e6


def configured_address(name: str, config: Config, concurrency: int | None = None) -> Address:
    entry = config.endpoints[name]
    needs_key = entry.api_key_env is not None
    limit = concurrency or entry.concurrency
    return Address(name, entry.base_url, entry.api_key_env, needs_key, limit, entry.timeout)


def resolve_model(name: str, config: Config, options: RunOptions) -> Model:
    entry = config.models.get(name, ModelConfig())
    if options.vision:
        entry = entry.model_copy(update={"vision": True})
    model_id = entry.id or name
    if entry.endpoint:
        return Model(name, model_id, configured_address(entry.endpoint, config, options.concurrency), entry)
    if model_id.startswith(LOCAL_PREFIX):
        address = Address("local", concurrency=options.concurrency or 8, timeout=3600)
        return Model(name, model_id.removeprefix(LOCAL_PREFIX), address, entry)
    url = options.base_url or _url_from_environment()
    if url == OPENAI_URL and name not in config.models and not options.dry_run and not os.getenv(OPENAI_KEY):
        raise InputError(
            f"The model {name!r} is not in the configuration, so it would be asked at OpenAI, but "
            f"{OPENAI_KEY} is not set. Set it, or give --base-url.{suggestion(name, config.models)}"
        )
    address = Address(url, url, OPENAI_KEY, url == OPENAI_URL, options.concurrency or Address.concurrency)
    return Model(name, model_id, address, entry)


def _url_from_environment() -> str:
    try:
        return check_base_url(os.environ.get("OPENAI_BASE_URL") or OPENAI_URL)
    except ValueError as error:
        raise InputError(f"OPENAI_BASE_URL: {error}.") from None
