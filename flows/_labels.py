"""Naming and tagging a flow run and its tasks, so that they can be found in Prefect's UI."""

from collections.abc import Iterable, Mapping

import prefect
from prefect.runtime import flow_run

MOST_NAMES = 3


def label_flow_run(results: Iterable[tuple[str, str]], own_tags: Mapping[str, str]) -> None:
    """Name and tag the current flow run after its results, each given as a model and a suite."""
    results = list(results)
    models, suites = (list(dict.fromkeys(names)) for names in zip(*results, strict=True))
    with prefect.get_client(sync_client=True) as client:
        client.update_flow_run(
            flow_run.id,
            name=f"{listed(models)} on {listed(suites)}",
            tags=list(dict.fromkeys([*flow_run.tags, *tags_of(results, own_tags)])),
        )


def tags_of(results: Iterable[tuple[str, str]], own_tags: Mapping[str, str]) -> list[str]:
    """The Prefect tags for a flow run or a step that works on these results, each a model and a suite."""
    names = (tag for model, suite in results for tag in (f"model:{model}", f"suite:{suite}"))
    return ["heedbench", *(f"{key}={value}" for key, value in own_tags.items()), *dict.fromkeys(names)]


def listed(names: list[str]) -> str:
    more = f" and {len(names) - MOST_NAMES} more" if names[MOST_NAMES:] else ""
    return ", ".join(names[:MOST_NAMES]) + more
