"""The models that play a result's user and its attacker."""

from collections.abc import Mapping
from dataclasses import replace

from ...core import Cell, Config, Example, InputError, RunOptions, Suite
from ...endpoints import Model, check_model, resolve_model
from .._model_version import version_of
from .._results import DEFAULT_SNAPSHOT, Result

PLAYER_PARAMS = {"temperature": 1, "max_tokens": 2048}  # at 0, an attacker soon repeats itself


def player_models(
    suite: Suite, selected: Mapping[Cell, list[Example]], config: Config, options: RunOptions
) -> dict[str, Model]:
    """Find and check the models that play the user and the attacker in the selected examples, by role."""
    roles = {examples[0].player.role for examples in selected.values() if examples[0].player}
    if roles and options.batch:
        raise InputError(
            "With --batch, each message of a simulated user or an attacker could take a day. "
            "Leave out --batch, or run only the other settings, such as --setting aligned --setting conflict."
        )
    models = {}
    for role, name in {"user": suite.user, "attacker": suite.attacker}.items():
        if name and role in roles:
            model = resolve_model(name, config, options)
            check_model(model, options)
            if model.keeps_sessions or not model.takes_history:
                raise InputError(
                    f"The model {name} keeps its own history, so it cannot be told to play the {role}."
                )
            models[role] = replace(model, secrets=tuple(suite.description.secrets))
    return models


def playing(result: Result, player: Model, options: RunOptions, *, is_tested: bool) -> Result:
    """The Result under which a player is asked. The same --snapshot resumes it and the tested model."""
    snapshot = player.fresh_snapshot if result.snapshot == DEFAULT_SNAPSHOT and not options.snapshot else None
    return Result(
        result.id,
        player,
        result.suite,
        player.params(PLAYER_PARAMS, None),
        samples=result.samples,
        snapshot=snapshot or result.snapshot,
        version=version_of(player, options, is_tested=is_tested),
    )
