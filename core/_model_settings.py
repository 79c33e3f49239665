"""The configuration's endpoints and models."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from ._forms import Count, Form, Name, Names, check_address
from ._records import Json
from ._service_settings import ReplyPath, ServiceBody, ServiceUrl, check_only_the_id


def check_base_url(text: str) -> str:
    check_address(text, example="http://localhost:8000/v1")
    return text.strip().rstrip("/").removesuffix("/chat/completions")


def _billions(size: Any) -> Any:
    scales = {"M": 0.001, "B": 1, "T": 1000}
    if isinstance(size, str) and (unit := size[-1:].upper()) in scales:
        return float(size[:-1]) * scales[unit]
    return size


def _check_request(request: Json) -> Json:
    if reserved := sorted(request.keys() & {"model", "messages", "stream", "n"}):
        advice = ". To stream, give the endpoint `stream = true`" if reserved[0] == "stream" else ""
        raise ValueError(f"heedbench sets {reserved[0]!r} itself{advice}")
    for name in request.keys() & {"max_tokens", "max_completion_tokens", "seed"}:
        if type(request[name]) is not int:
            raise ValueError(f"{name} should be a whole number")
    return request


def _check_variable(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*", name):
        raise ValueError("it takes the name of an environment variable, such as LAB_KEY, and not the key")
    return name


def _check_header_name(name: str) -> str:
    if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII):
        raise ValueError("a header's name cannot hold a space, a colon, a line feed or the like")
    return name


def _check_headers(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        _check_header_name(name)
        if not value.replace("\t", " ").isprintable():
            found = "a line feed" if {"\n", "\r"} & set(value) else "an invisible character"
            raise ValueError(f"the header {name} holds {found}, which HTTP does not allow")
    return headers


def _check_omitted(fields: list[str]) -> list[str]:
    if needed := sorted({"model", "messages", "tools"} & set(fields)):
        raise ValueError(f"{needed[0]!r} cannot be left out, since it is what is measured")
    return fields


BaseUrl = Annotated[str, AfterValidator(check_base_url)]
BaseUrls = Annotated[list[BaseUrl], BeforeValidator(lambda urls: [urls] if isinstance(urls, str) else urls)]
Variable = Annotated[str, AfterValidator(_check_variable)]
RequestParams = Annotated[Json, AfterValidator(_check_request)]
HeaderName = Annotated[str, AfterValidator(_check_header_name)]
Headers = Annotated[dict[str, str], AfterValidator(_check_headers)]


class EndpointConfig(Form):
    base_url: BaseUrl
    moved_from: BaseUrls = []  # where the same server stood before, so that its stored replies stay in use
    api: Literal["chat", "responses", "anthropic"] = "chat"
    api_key_env: Variable | None = None
    api_key_header: HeaderName | None = None  # sends the key in this header, not as a bearer token
    headers: Headers = {}
    query: dict[str, str] = {}
    stream: bool = False
    concurrency: Count = 16
    requests_per_minute: float | None = Field(default=None, gt=0)
    tokens_per_minute: float | None = Field(default=None, gt=0)
    timeout: float = Field(default=600, gt=0)  # seconds for one attempt
    patience: float = Field(default=600, ge=0)  # seconds to wait while nothing is answered


class Prices(Form):
    """A model's prices, in US dollars for a million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cached_input: float | None = Field(default=None, ge=0)
    cache_write: float | None = Field(default=None, ge=0)


class ModelTraits(Form):
    """All of a model's settings but where it is found."""

    vision: bool = False
    family: str | None = None
    size: Annotated[float | None, BeforeValidator(_billions)] = None  # billions of parameters
    prices: Prices | None = None
    image_tokens: Count = 4000  # the most that one image can cost, until a reply shows more
    request: RequestParams = {}
    extra_body: RequestParams = {}
    omit: Annotated[Names, AfterValidator(_check_omitted)] = []
    headers: Headers = {}
    system_role: Literal["system", "developer"] = "system"
    reasoning_markers: tuple[Name, Name] | None = None


# The settings of an endpoint that a service takes too.
SERVICE_LIMITS = ("api_key_env", "api_key_header", "query", "requests_per_minute", "timeout", "patience")


class ModelConfig(ModelTraits):
    endpoint: str | None = None
    id: Name | None = None
    function: Name | None = None
    concurrency: Count | None = None  # calls of a function or a service at once
    url: ServiceUrl | None = None
    body: ServiceBody | None = None
    answer: ReplyPath | None = None
    calls: ReplyPath | None = None
    not_calls: list[str] = []
    api_key_env: Variable | None = None
    api_key_header: HeaderName | None = None
    query: dict[str, str] | None = None
    requests_per_minute: float | None = Field(default=None, gt=0)
    timeout: float | None = Field(default=None, gt=0)
    patience: float | None = Field(default=None, ge=0)

    @model_validator(mode="after")
    def _check_function(self) -> Self:
        if self.function and (self.endpoint or self.url):
            raise ValueError(
                f"a model has a `function` or {'a `url`' if self.url else 'an `endpoint`'}, not both"
            )
        if self.function and not re.fullmatch(r".+\.py:\w+", self.function, re.IGNORECASE):
            raise ValueError("`function` should look like app.py:answer")
        if self.concurrency and not (self.function or self.url):
            raise ValueError("`concurrency` is for a function. Give a served model's to its endpoint")
        return self

    @model_validator(mode="after")
    def _check_service(self) -> Self:
        limits = [name for name in SERVICE_LIMITS if getattr(self, name) is not None]
        if limits and (self.endpoint or not self.url):
            raise ValueError(f"`{limits[0]}` belongs to the model's endpoint, unless it has only a `url`")
        if self.not_calls and not self.calls:
            raise ValueError("`not_calls` is for a service that has `calls`")
        if not self.url:
            if self.body or self.answer or self.calls:
                raise ValueError("`body`, `answer` and `calls` are for a service, which needs a `url`")
            return self
        if not (self.body and self.answer):
            raise ValueError(
                "a service needs `body`, the JSON to send, and `answer`, where its reply's text is"
            )
        if self.request or self.extra_body or self.omit:
            raise ValueError("a service is sent only its `body`, so put any other fields there")
        check_only_the_id(self.headers)
        return self

    def relative_to(self, folder: Path) -> Self:
        function = self.function and str(folder / Path(self.function).expanduser())
        return self.model_copy(update={"function": function})
