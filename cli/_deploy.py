"""The commands for unattended runs: serve and announce."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ._options import ConfigFile, Snapshot, Store
from ._output import prepare_for_flows


def serve(store: Store = None, config: ConfigFile = None) -> None:
    """Serve the configuration's schedules and releases as Prefect deployments."""
    prepare_for_flows(with_prefect=True)
    from ..core import load_config, store_location
    from ..engine import check_ready_to_serve

    path = _absolute(config)
    configuration = load_config(path)
    location = store_location(configuration.store_or(store), Path.cwd())
    check_ready_to_serve(configuration, location)
    from ..flows._serve import serve

    serve(configuration, path, location)


def announce(
    model: Annotated[str, Argument(help="The model's id at its release's endpoint, or a configured name.")],
    release: Annotated[str | None, Option(metavar="NAME", help="The release that evaluates it.")] = None,
    snapshot: Snapshot = None,
    store: Store = None,  # every command takes it; `serve` decides where the results go
    config: ConfigFile = None,
) -> None:
    """Tell `heedbench serve` that a model is ready to be evaluated."""
    prepare_for_flows()
    from ..core import load_config, parse_form
    from ..engine import Announcement, release_for

    path = _absolute(config)
    announcement = parse_form(Announcement, {"model": model, "release": release, "snapshot": snapshot}, "")
    if path:  # a training machine may have no configuration
        release_for(announcement, load_config(path))
    from ..flows._announce import announce

    print(f"Announced {model} to {announce(announcement, path)}.")


def _absolute(config: Path | None) -> Path | None:
    from ..core import DEFAULT_CONFIG

    return (config or DEFAULT_CONFIG).expanduser().resolve() if config or DEFAULT_CONFIG.exists() else None
