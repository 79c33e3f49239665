"""heedbench.toml, and the options of a run."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, HttpUrl, ValidationError, model_validator

from ._errors import InputError, suggestion
from ._files import read_text, tidy
from ._forms import Form, parse_form
from ._records import Json

DEFAULT_CONFIG = Path("heedbench.toml")
DEFAULT_STORE = "heedbench-store"
SUITE_FILE_SUFFIXES = (".yaml", ".yml", ".jsonl", ".json")
MAX_CONFIG_BYTES = 2**20


def check_base_url(text: str) -> str:
    try:
        url = HttpUrl(text)
    except ValidationError:
        raise ValueError("the address should look like http://localhost:8000/v1") from None
    if url.username or url.password or url.query:
        raise ValueError("the address is stored with results, so it cannot hold a password or a query")
    return text.strip().rstrip("/").removesuffix("/chat/completions")


def _billions(size: Any) -> Any:
    scales = {"M": 0.001, "B": 1, "T": 1000}
    if isinstance(size, str) and (unit := size[-1:].upper()) in scales:
        return float(size[:-1]) * scales[unit]
    return size


def _check_request(request: Json) -> Json:
    if reserved := sorted(request.keys() & {"model", "messages", "stream", "n"}):
        raise ValueError(f"heedbench sets {reserved[0]!r} itself")
    for name in request.keys() & {"max_tokens", "max_completion_tokens", "seed"}:
        if type(request[name]) is not int:
            raise ValueError(f"{name} should be a whole number")
    return request


BaseUrl = Annotated[str, AfterValidator(check_base_url)]
Count = Annotated[int, Field(ge=1)]
Name = Annotated[str, Field(min_length=1)]
Names = Annotated[list[Name], BeforeValidator(lambda names: [names] if isinstance(names, str) else names)]
RequestParams = Annotated[Json, AfterValidator(_check_request)]


class EndpointConfig(Form):
    base_url: BaseUrl
    api_key_env: Annotated[str, Field(pattern=r"^[A-Za-z_]\w*$")] | None = None
    concurrency: Count = 16
    timeout: float = Field(default=600, gt=0)  # seconds for one attempt


class Prices(Form):
    """US dollars for a million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)


class ModelTraits(Form):
    """All of a model's settings but where it is found."""

    vision: bool = False
    family: str | None = None
    size: Annotated[float | None, BeforeValidator(_billions)] = None  # billions of parameters
    prices: Prices | None = None
    image_tokens: Count = 4000  # the most that one image can cost, for budgets
    request: RequestParams = {}
    extra_body: RequestParams = {}
    headers: dict[str, str] = {}
    system_role: Literal["system", "developer"] = "system"


class ModelConfig(ModelTraits):
    endpoint: str | None = None
    id: Name | None = None


class RunOptions(Form):
    """What `heedbench run` takes. Schedules and releases take the same."""

    models: Names = []
    base_url: BaseUrl | None = None
    suites: Names = []
    data: str | None = None
    tasks: Names = []
    settings: Names = []
    limit: Count | None = None
    samples: Count = 1
    vision: bool = False
    concurrency: Count | None = None
    snapshot: Name | None = None
    allow_unanswered: float = Field(default=0, ge=0, le=1)
    dry_run: bool = False
    budget: float | None = Field(default=None, ge=0)
    batch: bool = False
    dask: Name | None = None
    authority: bool = False
    max_tokens: Count | None = None
    max_turns: Count | None = None
    max_requests: Count | None = None
    store: Name | None = None

    def run_options(self) -> Json:
        """The options that were given, without a schedule's or a release's own keys."""
        return self.model_dump(include=set(RunOptions.model_fields), exclude_defaults=True)

    def relative_to(self, folder: Path) -> Self:
        suites = [str(folder / name) if names_a_file(name) else name for name in self.suites]
        data = self.data and str(folder / Path(self.data).expanduser())
        store = self.store and store_location(self.store, folder)
        return self.model_copy(update={"suites": suites, "data": data, "store": store})


class Schedule(RunOptions):
    cron: str
    timezone: str = "UTC"


class Release(RunOptions):
    endpoint: str
    match: str = "*"
    every: float = Field(default=600, ge=1)  # seconds
    model: ModelTraits = ModelTraits()
    baseline: Name | None = None
    fail_on_drop: float = Field(default=5, ge=0, le=100)  # points


class Config(Form):
    store: Name | None = None
    endpoints: dict[str, EndpointConfig] = {}
    models: dict[str, ModelConfig] = {}
    schedules: dict[str, Schedule] = {}
    releases: dict[str, Release] = {}

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        if "local" in self.endpoints:
            raise ValueError("endpoints.local: that name is kept for `local:` models. Choose another.")
        for section, entries in (("models", self.models), ("releases", self.releases)):
            for name, entry in entries.items():
                if entry.endpoint is not None and entry.endpoint not in self.endpoints:
                    hint = suggestion(entry.endpoint, self.endpoints)
                    raise ValueError(f"{section}.{name}: there is no endpoint {entry.endpoint!r}.{hint}")
        return self

    def store_or(self, given: str | None) -> str:
        """The store given on the command line, else the configured one, else the default."""
        return given or self.store or DEFAULT_STORE


def names_a_file(suite: str) -> bool:
    return suite.lower().endswith(SUITE_FILE_SUFFIXES)


def store_location(store: str, folder: Path) -> str:
    """A URL as it is, and a path as seen from the folder."""
    return store if "://" in store else str(folder / Path(store).expanduser())


def load_config(path: str | Path | None) -> Config:
    """The configuration, with its paths as seen from its own folder. Only the default file may be absent."""
    if path is None and not DEFAULT_CONFIG.exists():
        return Config()
    path = Path(path or DEFAULT_CONFIG).expanduser()
    try:
        data = tidy(tomllib.loads(read_text(path, MAX_CONFIG_BYTES)), str(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}.") from None
    config = parse_form(Config, data, str(path))
    folder = path.parent
    return config.model_copy(
        update={
            "store": config.store and store_location(config.store, folder),
            "schedules": {name: entry.relative_to(folder) for name, entry in config.schedules.items()},
            "releases": {name: entry.relative_to(folder) for name, entry in config.releases.items()},
        }
    )
