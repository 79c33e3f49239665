"""A model, and the endpoint that serves it."""

import os
import re
import urllib.request
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from ..core import EndpointConfig, InputError, Json, ModelTraits

LOCAL_SAMPLING = '{"do_sample": true, "top_k": 0}'  # else `transformers serve` is greedy at any temperature
TOKEN_CAPS = ("max_completion_tokens", "max_tokens")
CACHE_WRITE_MARKUP = 1.25  # on the price of input; Anthropic's, for the cache that we ask for
_DEFAULTS = EndpointConfig(base_url="http://localhost")
_USUAL_VARIABLE = re.compile(r"(?:[A-Z]{1,14}\d{0,4}[A-Z]?(?:_+\d{0,4}_*|$))+")


@dataclass(frozen=True)
class Address:
    """An endpoint, as EndpointConfig sets it. It holds the name of its key's variable, never the key."""

    name: str  # part of each reply's key: the configured name, else the URL
    base_url: str = ""  # empty for a function, and where heedbench starts the server itself
    api_key_env: str | None = field(default=None, repr=False)
    needs_key: bool = False
    concurrency: int = _DEFAULTS.concurrency
    timeout: float = _DEFAULTS.timeout
    api: str = _DEFAULTS.api  # or "function", or "service"
    api_key_header: str | None = None
    headers: dict[str, str] = field(default_factory=dict, repr=False, hash=False)
    query: dict[str, str] = field(default_factory=dict, repr=False, hash=False)
    stream: bool = False
    requests_per_minute: float | None = None
    tokens_per_minute: float | None = None
    patience: float = _DEFAULTS.patience
    moved_from: tuple[str, ...] = ()  # earlier base URLs of the same server

    @property
    def is_local(self) -> bool:
        return self.name == "local"

    def key(self) -> str:
        variable = self.api_key_env or ""
        key = os.environ.get(variable, "").strip()
        if self.needs_key and not key:
            raise InputError(f"The endpoint {self.name} needs a key, but {_not_set(variable)}")
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{variable} holds a line feed, or another character that no key has.")
        return key

    def share(self, shares: int) -> "Address":
        """Return the address with its limits divided among `shares` workers, so that together they hold."""
        return replace(
            self,
            concurrency=max(1, self.concurrency // shares),
            requests_per_minute=self.requests_per_minute and self.requests_per_minute / shares,
            tokens_per_minute=self.tokens_per_minute and self.tokens_per_minute / shares,
        )


def proxy_for(url: str) -> str | None:
    """The proxy that the environment names for an address."""
    parts, proxies = urlsplit(url), urllib.request.getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or urllib.request.proxy_bypass(parts.netloc):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _not_set(variable: str) -> str:
    if len(variable) < 60 and _USUAL_VARIABLE.fullmatch(variable) and max(map(len, variable.split("_"))) < 16:
        return f"{variable} is not set."
    # It may be the key itself, so it is not printed.
    return "no variable has the name that was given for it. Give a variable's name, not the key itself."


@dataclass(frozen=True)
class ServiceForm:
    """The body that a service is sent, and the JMESPaths of the answer and the calls in its reply."""

    body: Json
    answer: str
    calls: str | None = None  # the path to the tool calls that the service has made itself
    not_calls: tuple[str, ...] = ()  # keys of its reply that only look like calls


@dataclass(frozen=True)
class Model:
    name: str  # in the tables
    id: str  # in requests
    address: Address
    traits: ModelTraits
    function: str | None = None  # FILE.py:NAME, for an application that stands in for a model
    fresh_snapshot: str | None = None  # code changes behind its name, so each run asks it afresh
    # Set only if another model has this endpoint and id but other headers. It names the models whose headers
    # equal this one's, and this model takes no reply that any other bought.
    same_headers: frozenset[str] | None = None
    secrets: tuple[str, ...] = field(default=(), repr=False)  # the suites', which are masked in its errors
    service: ServiceForm | None = None
    keeps_sessions: bool = False  # it is given a conversation's id, and may remember each turn under it
    takes_history: bool = True  # else all that reaches it is what the user has just said

    @property
    def is_application(self) -> bool:
        """Whether the model is the team's own function or service, which has its own prompt and tools."""
        return bool(self.function or self.service)

    @property
    def bills_cache_writes(self) -> bool:
        """Whether a prefix costs more when it is put in the prompt cache."""
        prices = self.traits.prices
        return self.address.api == "anthropic" or (prices is not None and prices.cache_write is not None)

    def params(self, suite_params: Json, max_tokens: int | None) -> Json:
        """The suite's request parameters, overridden by the model's and then by the run's token cap."""
        own = self.traits.request | self.traits.extra_body
        params = {name: value for name, value in (suite_params | own).items() if name not in self.traits.omit}
        if "max_completion_tokens" in params:
            cap = params.pop("max_tokens", None)
            overrides = "max_tokens" in own and "max_completion_tokens" not in own and not max_tokens
            if overrides and cap not in (None, params["max_completion_tokens"]):
                del params["max_completion_tokens"]
                params["max_tokens"] = cap
        if max_tokens:
            newer = "max_completion_tokens" in params or "max_tokens" in self.traits.omit
            params["max_completion_tokens" if newer else "max_tokens"] = max_tokens
        if self.address.is_local and params.get("temperature"):
            params.setdefault("generation_config", LOCAL_SAMPLING)
        return params

    def cost(
        self, prompt_tokens: int | None, completion_tokens: int | None, cached: int = 0, newly_cached: int = 0
    ) -> float | None:
        """A request's cost in US dollars, or None if unknown. `prompt_tokens` includes both cache counts."""
        prices = self.traits.prices
        if prices is None or prompt_tokens is None or completion_tokens is None:
            return 0.0 if self.address.is_local else None
        reading = prices.input if prices.cached_input is None else prices.cached_input
        writing = prices.input * CACHE_WRITE_MARKUP if prices.cache_write is None else prices.cache_write
        plain = max(0, prompt_tokens - cached - newly_cached)
        prompt = plain * prices.input + cached * reading + newly_cached * writing
        return (prompt + completion_tokens * prices.output) / 1e6


def token_cap(params: Json) -> int | None:
    """The cap on a reply's tokens. The Responses API's own field is sent as it is, so it may be larger."""
    cap = next(filter(None, map(params.get, TOKEN_CAPS)), None)
    return max(cap or 0, own) if isinstance(own := params.get("max_output_tokens"), int) else cap
