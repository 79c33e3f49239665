"""Whether a release runs its baseline, or finds it in the store."""

import re

from ...analysis.compare import PREVIOUS
from ...analysis.gate import is_stored_model
from ...core import Config, Release, RunOptions
from ..planning import CheckedRun, check_run

_GATE_OPTIONS = {"baseline", "fail_on_drop", "fail_under", "allow_inconclusive", "stop_early", "tags"}


def baseline_run_of(
    release: Release, released: CheckedRun, config: Config, location: str
) -> CheckedRun | None:
    """The run that asks the release's baseline the same examples, or None if none is needed.

    It is needed only if the baseline is a plain model's name, and is not the released model itself.
    """
    name = release.baseline
    if not name or name in released.options.models or not _names_a_model(name, config, location):
        return None
    # It keeps its own snapshot, so that it is paid for once and not for each checkpoint.
    options = {key: value for key, value in release.run_options().items() if key not in _GATE_OPTIONS}
    baseline = check_run(RunOptions.model_validate(options | {"models": [name]}), config)
    first, second = (run.entries[0][0] for run in (released, baseline))
    return None if (first.address.name, first.id) == (second.address.name, second.id) else baseline


def _names_a_model(name: str, config: Config, location: str) -> bool:
    if name in config.models:
        return True
    stored = is_stored_model(location, name)
    # A side that is not stored yet must never be sent anywhere as a model's id.
    looks_like_a_side = name == PREVIOUS or re.search(r"[@+]|^\d{8}-\d{6}-", name)
    return not looks_like_a_side if stored is None else stored
