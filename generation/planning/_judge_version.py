"""What sets one judge apart from another, so that a gate never takes a milder judge for a better model."""

import inspect
import json
from pathlib import Path

from ...checkers.own_prompt import TASK
from ...core import digest, load_function
from ...endpoints import TOKEN_CAPS
from .._results import Result


def judge_version(judge: Result) -> str:
    """JSON with the judge's model, address, parameters and task. It omits the cap, which sways no verdict."""
    model, version = judge.model, judge.version
    # A downloaded model's revision is not known before its first run.
    weights = version.weights if version.weights and Path(model.id).expanduser().is_dir() else ""
    name = _function_version(model.function) if model.function else model.id
    return json.dumps(
        {
            "model": " ".join(filter(None, (name, weights, version.step))),
            "address": " ".join(filter(None, (version.address, version.routing))),
            "parameters": {name: value for name, value in judge.params.items() if name not in TOKEN_CAPS},
            "task": digest(TASK)[:12],
        },
        sort_keys=True,
    )


def _function_version(reference: str) -> str:
    """The function's name and a hash of its source alone: its file may move, or hold the application too."""
    try:
        source = inspect.getsource(load_function(reference))
    except (OSError, TypeError):  # it is some other callable
        source = ""
    return f"{reference.rpartition(':')[2]} {digest(source)[:12]}"
