"""Checking schedules and releases at start-up, and not when they first fire."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from ...core import Config, HeedbenchError, InputError, RunOptions
from ...endpoints import configured_address
from ...store import open_store
from ..planning import check_run
from ._baseline import baseline_run_of
from ._listings import Listings, list_models, with_released_model

log = logging.getLogger("heedbench")


def check_ready_to_serve(config: Config, location: str) -> None:
    """Check the endpoints' keys, the schedules and the releases.

    It also takes each release's first listing, so that a model which appears from now on is new.
    """
    for name in config.endpoints:
        configured_address(name, config).key()
    for name, schedule in config.schedules.items():
        with _section("schedules", name):
            if not schedule.models or name == "on-demand":
                raise InputError("a schedule needs `models`, and a name other than on-demand.")
            check_run(RunOptions(**schedule.run_options()), config)
            open_store(schedule.store or location, create=True)
    for name, release in config.releases.items():
        with _section("releases", name):
            if release.models:
                raise InputError("a release finds its own models. Name one to compare with as `baseline`.")
            extended, model = with_released_model(config, release, "that it finds")
            checked = check_run(RunOptions(**release.run_options(), models=[model]), extended)
            store = open_store(release.store or location, create=True)
            baseline_run_of(release, checked, extended, store.url)
            listings = Listings(store, name, release)
        try:
            listings.unreleased(
                list_models(configured_address(release.endpoint, config), release.model.headers)
            )
        except HeedbenchError as error:
            log.warning(f"releases.{name}: {error} The watcher will keep trying.")
    open_store(location, create=True)


@contextmanager
def _section(kind: str, name: str) -> Iterator[None]:
    try:
        if set(name) & set("/%&><"):
            raise InputError("Prefect takes none of / % & > < in a name.")
        yield
    except InputError as error:
        raise InputError(f"{kind}.{name}: {error}") from None
