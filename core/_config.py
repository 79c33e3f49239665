"""Loading and checking the configuration, heedbench.toml."""

from difflib import get_close_matches
from pathlib import Path
from typing import Any, Self

from pydantic import model_validator

from ._audit_options import ScheduledAudit
from ._errors import suggestion
from ._forms import Form, Name, parse_form
from ._locations import store_location
from ._model_settings import EndpointConfig, ModelConfig
from ._options import Release, Schedule
from ._toml import read_toml

DEFAULT_CONFIG = Path("heedbench.toml")
DEFAULT_STORE = "heedbench-store"


class Config(Form):
    store: Name | None = None
    endpoints: dict[str, EndpointConfig] = {}
    models: dict[str, ModelConfig] = {}
    schedules: dict[str, Schedule] = {}
    releases: dict[str, Release] = {}
    audits: dict[str, ScheduledAudit] = {}

    @model_validator(mode="before")
    @classmethod
    def _check_dotted_names(cls, data: Any) -> Any:
        """Refuse an unquoted name with a dot: TOML reads [models.llama-3.1] as a table `1` in `llama-3`."""
        forms = {
            "endpoints": EndpointConfig,
            "models": ModelConfig,
            "schedules": Schedule,
            "releases": Release,
            "audits": ScheduledAudit,
        }
        for section, form in forms.items():
            entries = data.get(section) if isinstance(data, dict) else None
            for name, entry in entries.items() if isinstance(entries, dict) else ():
                whole = name
                while rest := _rest_of_name(entry, form):
                    whole, entry = f"{whole}.{rest}", entry[rest]
                if whole != name:
                    raise ValueError(f'a name with a dot needs quotes, as in [{section}."{whole}"].')
        return data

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


def _rest_of_name(entry: Any, form: type[Form]) -> str | None:
    tables = (
        [key for key, value in entry.items() if isinstance(value, dict)] if isinstance(entry, dict) else []
    )
    return next((key for key in tables if not get_close_matches(key, form.model_fields, cutoff=0.75)), None)


def load_config(path: str | Path | None) -> Config:
    """The configuration, with its paths as seen from its own folder. Only the default file may be absent."""
    if path is None and not DEFAULT_CONFIG.exists():
        return Config()
    path = Path(path or DEFAULT_CONFIG).expanduser()
    config = parse_form(Config, read_toml(path), str(path))
    folder = path.parent
    return config.model_copy(
        update={
            "store": config.store and store_location(config.store, folder),
            "models": {name: entry.relative_to(folder) for name, entry in config.models.items()},
            "schedules": {name: entry.relative_to(folder) for name, entry in config.schedules.items()},
            "releases": {name: entry.relative_to(folder) for name, entry in config.releases.items()},
            "audits": {name: entry.relative_to(folder) for name, entry in config.audits.items()},
        }
    )
