"""What stood behind a model's name when it gave a reply, so that old answers never stand for a new model."""

import hashlib
import json
import re
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

from ..core import RunOptions, digest
from ..endpoints import Model

# Headers and query fields that say who asks, and not which model answers. Only the end of a name
# counts, since `x-portkey-provider` and `x-agent-id` do choose a model.
_OF_THE_CALLER = re.compile(
    r"(key|token|auth|authorization|secret|\bsig|signature|password|cookie|organization|project|referer|title"
    r"|user-agent|(api|anthropic)[-_]?version)([-_]id)?$",
    re.IGNORECASE,
)
_NOT_LOADED = re.compile(r"\..*|train(er|ing)_.*|.*\.(pt|pth|md|log)")  # in a checkpoint's folder


@dataclass(frozen=True)
class ModelVersion:
    address: str = ""
    routing: str = ""  # a hash of the headers and query, by which a gateway may choose the model
    weights: str = ""  # of a local model
    step: str = ""
    moved_from: tuple[str, ...] = field(default=(), compare=False)

    @cached_property
    def as_json(self) -> str:
        return json.dumps({name: getattr(self, name) for name in ("address", "routing", "weights", "step")})

    def takes(self, stored: str) -> bool:
        """Whether a reply that was stored under the version `stored` (JSON) counts as this model's."""
        other = ModelVersion(**json.loads(stored))
        if other.address in self.moved_from:
            other = replace(other, address=self.address, routing=self.routing)
        return other == self

    def with_weights_of(self, model: Model) -> "ModelVersion":
        """This version, with the weights of a local model that was not yet downloaded when the run began."""
        return self if self.weights or not model.address.is_local else replace(self, weights=_weights(model))


def version_of(model: Model, options: RunOptions, *, is_tested: bool) -> ModelVersion:
    """The model's version in this run.

    The tag `step` applies only to a tested model, and `--moved-from` to those and to any at `--base-url`.
    """
    address = model.address
    given = address.query | address.headers | model.traits.headers
    routing = sorted(
        (name.lower(), value) for name, value in given.items() if not _OF_THE_CALLER.search(name)
    )
    if service := model.service:  # its replies are stored as they were read, so the paths count too
        routing.append(("service", digest([service.body, service.answer, service.calls])))
    return ModelVersion(
        address.base_url,
        digest(routing)[:12] if routing else "",
        _weights(model),
        step_in(options.tags) if is_tested else "",
        (
            *address.moved_from,
            *(options.moved_from if is_tested or address.base_url == options.base_url else ()),
        ),
    )


def step_in(tags: dict[str, str] | None) -> str:
    return (tags or {}).get("step", "")


def _weights(model: Model) -> str:
    """A hash of a local folder's files, or the revision that was downloaded from Hugging Face."""
    if not model.address.is_local:
        return ""
    if (folder := Path(model.id).expanduser()).is_dir():
        files = [path for path in folder.iterdir() if path.is_file() and not _NOT_LOADED.fullmatch(path.name)]
        return digest(sorted((path.name, _file_hash(path, path.stat().st_ctime_ns)) for path in files))[:24]
    try:
        from huggingface_hub import try_to_load_from_cache  # of the `local` extra

        config = try_to_load_from_cache(model.id, "config.json")
    except (ImportError, ValueError):  # the model's server says what is wrong
        return ""
    return Path(config).parent.name if isinstance(config, str) else ""


@cache
def _file_hash(path: Path, changed_at: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
