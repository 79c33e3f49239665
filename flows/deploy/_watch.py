"""Watching an endpoint for new models."""

import time

from prefect import flow, get_client
from prefect.client.schemas.filters import FlowFilter, FlowFilterName, FlowRunFilter
from prefect.client.schemas.objects import StateType

from ...core import load_config
from ...endpoints import configured_address
from ...generation.planning import check_names
from ...generation.releases import Announcement, Listings, list_models
from ...store import open_store
from .._deployed import store_for
from ._announce import send_release
from ._release import evaluate_release

TRIGGER_SECONDS = 30  # how long an event may take to become a flow run


@flow(name="heedbench-watch", persist_result=False)
def watch(release: str, config: str | None = None, store: str | None = None) -> list[str]:
    """Send `heedbench.model.released` for each new model that the release's endpoint lists."""
    configuration = load_config(config)
    check_names("release", [release], configuration.releases)
    entry = configuration.releases[release]
    listings = Listings(
        open_store(store_for(configuration, entry.store or store), create=True), release, entry
    )
    listed = list_models(configured_address(entry.endpoint, configuration), entry.model.headers)
    under_way = _under_way(release)  # read first, so that a run that ends meanwhile counts as seen
    new = [model for model in listings.unreleased(listed) if model not in under_way]
    for model in new:
        send_release(Announcement(model=model, release=release, listed=True))
    deadline = time.monotonic() + TRIGGER_SECONDS
    while set(new) - _under_way(release) - listings.seen() and time.monotonic() < deadline:
        time.sleep(1)  # wait for their flow runs, or the next watch would announce them again
    return new


def _under_way(release: str) -> set[str]:
    """The models whose release has a flow run that waits or runs, or that someone cancelled."""
    states = set(StateType) - {StateType.COMPLETED, StateType.FAILED, StateType.CRASHED}
    with get_client(sync_client=True) as client:
        runs = client.read_flow_runs(
            flow_filter=FlowFilter(name=FlowFilterName(any_=[evaluate_release.name])),
            flow_run_filter=FlowRunFilter.model_validate({"state": {"type": {"any_": list(states)}}}),
        )
    payloads = (run.parameters.get("payload") for run in runs)
    return {
        str(p.get("model")) for p in payloads if isinstance(p, dict) and p.get("release") in (release, None)
    }
