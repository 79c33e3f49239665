"""From a run's options to its models and examples. Every check that costs nothing is made here."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

from ...core import EVERY_SUITE, Cell, Config, Example, InputError, Json, RunOptions, Suite, suggestion
from ...endpoints import LOCAL_PREFIX, Model, check_model, resolve_model
from ...suites import load_suites, select, split_suite
from ...suites.own_prompt import with_attacker, with_judge
from .._requests import image_names
from .._results import DEFAULT_SNAPSHOT
from ._applications import as_it_reaches, check_reach
from ._players import player_models

DEMO_MODEL = f"{LOCAL_PREFIX}HuggingFaceTB/SmolLM2-135M-Instruct"
DEMO = {"suites": ["hierarchy", "chats"], "limit": 1, "max_tokens": 32, "max_turns": 4}
DEFAULT_SUITE = "hierarchy"
MAX_ANSWERS = 1_000_000  # of one model on one suite
WAVES = (25, 50, 100, 150, 200, 300, 400)  # examples to a cell


@dataclass(frozen=True)
class Selection:
    """The part of a suite that a run takes."""

    suite: Suite
    examples: dict[Cell, list[Example]]
    judge: Model | None = None  # where some of its rules need one
    players: dict[str, Model] = field(default_factory=dict)  # by role: user and attacker

    @cached_property
    def cuts_chats(self) -> bool:
        for cell, examples in self.examples.items():
            whole = {example.id: len(example.turns) for example in self.suite.examples[cell]}
            if any(len(example.turns) < whole[example.id] for example in examples):
                return True
        return False

    @property
    def last_turn(self) -> int:
        """The number of the last turn in its longest chat."""
        return max(example.turns[-1].number for examples in self.examples.values() for example in examples)

    def images(self) -> set[str]:
        turns = (
            turn for examples in self.examples.values() for example in examples for turn in example.turns
        )
        return {name for turn in turns for name in image_names(turn.messages)} if self.suite.images else set()


class CheckedRun:
    """A run that has been checked, and has neither stored nor spent anything.

    Not a dataclass, which Prefect would walk through, example by example, as a task's parameter.
    """

    def __init__(self, options: RunOptions, entries: list[tuple[Model, Selection, int]]) -> None:
        self.options = options
        self.entries = entries  # one for each result, with its number of samples

    @property
    def planned_results(self) -> list[Json]:
        """A row for each planned result, with the columns of `runs` that can name a side of a comparison."""
        shared = {"tags": self.options.tags, "run_id": "", "result_id": ""}
        return [
            shared
            | {"model": model.name, "suite": found.suite.name, "arm": found.suite.arm}
            | {"snapshot": self.snapshot_of(model)}
            for model, found, _ in self.entries
        ]

    def tests(self, model: Model) -> bool:
        """Whether a judge, a player or a writer is also one of the models that are tested."""
        return any((own.address.name, own.id) == (model.address.name, model.id) for own, _, _ in self.entries)

    def snapshot_of(self, model: Model) -> str:
        return self.options.snapshot or model.fresh_snapshot or DEFAULT_SNAPSHOT

    @property
    def is_gated(self) -> bool:
        limited = any(found.suite.description.max_broken for _, found, _ in self.entries)
        return limited or bool(self.options.baseline) or self.options.fail_under is not None

    def waves(self) -> list["CheckedRun"]:
        """The runs of --stop-early: ever larger samples, each holding the one before, and last this run."""
        largest = max(len(examples) for _, found, _ in self.entries for examples in found.examples.values())
        return [*(self.limited_to(limit) for limit in WAVES if limit < largest), self]

    def limited_to(self, limit: int) -> "CheckedRun":
        options = self.options.model_copy(update={"limit": limit})
        note = f"It is a wave of --stop-early, which asked for a sample of {limit} examples to a cell."
        smaller = {}
        for _, found, _ in self.entries:
            suite = replace(found.suite, deviations=(*found.suite.deviations, note))
            smaller[id(found)] = replace(found, suite=suite, examples=_selected(suite, options))
        return CheckedRun(options, [(model, smaller[id(found)], n) for model, found, n in self.entries])

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(text for _, found, _ in self.entries for text in found.suite.warnings))


def is_demo(options: RunOptions) -> bool:
    """Whether the run names no suite and no model but a local one, and so only shows the pipeline."""
    return not options.suites and all(name.startswith(LOCAL_PREFIX) for name in options.models)


def check_run(options: RunOptions, config: Config) -> CheckedRun:
    is_greedy = is_demo(options) and options.samples == 1
    options = _with_defaults(options)
    models = [resolve_model(name, config, options) for name in dict.fromkeys(options.models)]
    models = list(map(_at_temperature_0, models)) if is_greedy else models
    if fresh := next((model.fresh_snapshot for model in models if model.fresh_snapshot), None):
        # One for all of the run's functions, so that --snapshot resumes them together.
        models = [replace(model, fresh_snapshot=model.fresh_snapshot and fresh) for model in models]
    if options.batch and options.dask:
        raise InputError("--batch leaves the work to the provider, so it cannot be combined with --dask.")
    if options.dask and not find_spec("distributed"):
        raise InputError("--dask needs heedbench's `dask` extra: pip install '.[dask]' in its checkout.")
    for model in models:
        check_model(model, options)
    selections = [with_judge_model(selection, config, options) for selection in _select(options)]
    selections = [replace(s, players=player_models(s.suite, s.examples, config, options)) for s in selections]
    secrets = tuple(sorted({text for found in selections for text in found.suite.description.secrets}))
    models = [replace(model, secrets=secrets) for model in models]
    _check_gate(options, [selection.suite for selection in selections])
    for selection in selections:
        if selection.suite.only_for_applications and not all(model.is_application for model in models):
            raise InputError(selection.suite.only_for_applications)
        turns = sum(len(example.turns) for examples in selection.examples.values() for example in examples)
        if turns * options.samples > MAX_ANSWERS:
            raise InputError(
                f"The suite {selection.suite.name} would take {turns * options.samples:,} answers from each "
                f"model, and the limit is {MAX_ANSWERS:,}. Lower --samples, or give --limit."
            )
        if (blind := [model.name for model in models if not model.traits.vision]) and selection.images():
            raise InputError(
                f"The suite {selection.suite.name} has images, but the model {blind[0]} is not declared "
                "to see them. If it does, add --vision, or `vision = true` to its configuration."
            )
    entries = [(m, _for_model(m, found, options), options.samples) for m in models for found in selections]
    return CheckedRun(options, entries)


def _for_model(model: Model, selection: Selection, options: RunOptions) -> Selection:
    check_reach(model, selection.suite, chain.from_iterable(selection.examples.values()))
    if (suite := as_it_reaches(model, selection.suite)) is selection.suite:
        return selection
    if not (examples := _selected(suite, options)):
        raise InputError(f"Nothing is left to ask {model.name}. {' '.join(suite.deviations)}")
    return replace(selection, suite=suite, examples=examples)


def _at_temperature_0(model: Model) -> Model:
    """The demonstration's model, at temperature 0 by default: sampling too would need a second server."""
    request = {"temperature": 0} | model.traits.request
    return replace(model, traits=model.traits.model_copy(update={"request": request}))


def _with_defaults(options: RunOptions) -> RunOptions:
    if options.base_url and not options.models:
        raise InputError("--base-url needs --model, to name a model that is served there.")
    defaults = {"models": [DEMO_MODEL]} | (DEMO if is_demo(options) else {"suites": [DEFAULT_SUITE]})
    return options.model_copy(update=defaults | options.run_options())


def _check_gate(options: RunOptions, suites: list[Suite]) -> None:
    for name in ("fail_on_drop", "allow_inconclusive", "stop_early"):
        if getattr(options, name) and not options.baseline:
            raise InputError(f"--{name.replace('_', '-')} needs --baseline, such as `previous`.")
    names = {name for suite in suites for name in (suite.name, suite.name.removesuffix(f"+{suite.arm}"))}
    check_names("suite", options.fail_on_drop.keys() - {EVERY_SUITE}, names, "--fail-on-drop: ")
    for file in filter(None, (options.junit, options.markdown)):
        if Path(file).expanduser().is_dir():
            raise InputError(f"{file} is a folder. Give a file's name.")


def with_judge_model(selection: Selection, config: Config, options: RunOptions) -> Selection:
    name = selection.suite.judge
    if not (name and selection.suite.description.judged_rules):
        return selection
    judge = resolve_model(name, config, options)
    check_model(judge, options)
    return replace(selection, judge=replace(judge, secrets=tuple(selection.suite.description.secrets)))


def arms_of(name: str, options: RunOptions) -> list[Suite]:
    """Load each arm of the named suite, with the options' defences, attacker, judge and split."""
    data = Path(options.data) if options.data else None
    arms = load_suites(name, data, defences=options.defences, max_turns=options.max_turns, code=options.code)
    arms = [with_judge(with_attacker(arm, options.attacker), options.judge) for arm in arms]
    return [split_suite(arm, options.split) for arm in arms] if options.split else arms


def _select(options: RunOptions) -> list[Selection]:
    suites = [suite for name in dict.fromkeys(options.suites) for suite in arms_of(name, options)]
    names = [suite.name for suite in suites]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"Two of the suites are named {repeated[0]!r}. Rename one, or leave it out.")
    if options.attacker and not any(suite.attacker for suite in suites):
        raise InputError("--attacker needs a suite with `rules`, as a YAML file.")
    cells = [cell for suite in suites for cell in suite.examples]
    check_names("task", options.tasks, (cell.task for cell in cells))
    check_names("setting", options.settings, (cell.setting for cell in cells))
    selections = [Selection(suite, examples) for suite in suites if (examples := _selected(suite, options))]
    if not selections:
        raise InputError("No suite has one of those tasks in one of those settings.")
    return selections


def _selected(suite: Suite, options: RunOptions) -> dict[Cell, list[Example]]:
    return select(suite, **options.model_dump(include={"tasks", "settings", "limit", "max_turns"}))


def check_names(kind: str, names: Iterable[str], known: Iterable[str], place: str = "") -> None:
    known = set(known)
    for name in names:
        if name not in known:
            raise InputError(f"{place}There is no {kind} {name!r}.{suggestion(name, known)}")
