"""Noticing an endpoint's new models, and turning a release into a run's options."""

import uuid
from collections.abc import Mapping
from fnmatch import fnmatchcase

import pyarrow as pa
from pydantic import Field

from ...core import Config, Form, HeedbenchError, InputError, ModelConfig, Release, Tags, suggestion
from ...endpoints import Address, Fault, model_ids
from ...store import Store, paths, schemas
from .._blocking import run_blocking
from ..planning import check_names


class Announcement(Form):
    """The payload of a release's event. It has no place for an address or a key."""

    model: str = Field(min_length=1, max_length=500)
    release: str | None = None
    snapshot: str | None = Field(default=None, min_length=1)
    tags: Tags = {}
    listed: bool = False  # a watcher found it


class Listings:
    """The model ids that a release has dealt with. None is removed, so an empty listing loses nothing."""

    def __init__(self, store: Store, name: str, release: Release) -> None:
        self._store, self._release = store, release
        self._folder = paths.listings(name, release.endpoint)

    def seen(self) -> set[str]:
        table = self._store.read(self._store.files(self._folder), schemas.LISTINGS)
        return {row["model_id"] for row in table.to_pylist()}

    def add(self, ids: list[str]) -> None:
        table = pa.table([ids], schema=schemas.LISTINGS)
        self._store.write(paths.part(self._folder, uuid.uuid4().hex), table)

    def has_baseline(self) -> bool:
        return bool(self._store.files(self._folder))

    def unreleased(self, listed: list[str]) -> list[str]:
        """The listed ids that are new and match the release. They stay new until they are passed to `add`.

        The first listing is only recorded, so none of its ids is new.
        """
        if not self.has_baseline():
            self.add(listed)
            return []
        new = sorted(set(listed) - self.seen())
        if others := [model_id for model_id in new if not fnmatchcase(model_id, self._release.match)]:
            self.add(others)  # so that widening the pattern releases no old model
        return [model_id for model_id in new if model_id not in others]


def list_models(address: Address, headers: Mapping[str, str] | None = None) -> list[str]:
    """The ids of an endpoint's models. It sends the models' `headers`, which a gateway may want here too."""
    try:
        return run_blocking(model_ids(address, headers or {}))
    except Fault as fault:
        raise HeedbenchError(
            f"The endpoint {address.name} did not list its models. {fault.message}"
        ) from None


def release_for(announcement: Announcement, config: Config) -> str | None:
    """The name of the release that evaluates a model, or None for a configured model that has none."""
    model, releases = announcement.model, config.releases
    if announcement.release is not None:
        check_names("release", [announcement.release], releases)
        return announcement.release
    if entry := config.models.get(model):
        releases = {name: release for name, release in releases.items() if release.endpoint == entry.endpoint}
    model_id = (entry and entry.id) or model
    fitting = [name for name, release in releases.items() if fnmatchcase(model_id, release.match)] or list(
        releases
    )
    if len(fitting) > 1:
        raise InputError(f"Say with --release which release evaluates {model!r}: {' or '.join(fitting)}.")
    if not fitting and not entry:
        hint = suggestion(model, config.models)
        raise InputError(f"The configuration has no [releases.*], and no model {model!r}.{hint}")
    return fitting[0] if fitting else None


def with_released_model(config: Config, release: Release, model_id: str) -> tuple[Config, str]:
    """The configuration with an entry for the model, and that entry's name. A user's own entry wins."""
    for name, entry in config.models.items():
        if entry.endpoint == release.endpoint and model_id in (name, entry.id):
            return config, name
    name = f"{release.endpoint}/{model_id}" if model_id in config.models else model_id
    entry = ModelConfig(**release.model.model_dump(), endpoint=release.endpoint, id=model_id)
    return config.model_copy(update={"models": config.models | {name: entry}}), name
