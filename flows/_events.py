"""The Prefect events that heedbench sends. Their names and payloads are public."""

from prefect import get_client
from prefect.events import Event, RelatedResource, Resource
from prefect.runtime import flow_run

from ..core import Json

MODEL_RELEASED = "heedbench.model.released"
MODEL_SKIPPED = "heedbench.model.skipped"
RULE_WORSENED = "heedbench.rule.worsened"
RUN_COMPLETED = "heedbench.run.completed"
RUN_FAILED = "heedbench.run.failed"


def send_event(name: str, resource_id: str, payload: Json, labels: dict[str, str] | None = None) -> None:
    """Send an event to Prefect. Unlike Prefect's `emit_event`, this returns only once the server has it."""
    related = {"prefect.resource.id": f"prefect.flow-run.{flow_run.id}", "prefect.resource.role": "flow-run"}
    event = Event(
        event=name,
        resource=Resource({"prefect.resource.id": f"heedbench.{resource_id}", **(labels or {})}),
        related=[RelatedResource(related)] if flow_run.id else [],
        payload=payload,
    )
    with get_client(sync_client=True) as client:
        client.request("POST", "/events", json=[event.model_dump(mode="json")]).raise_for_status()
