"""The options of a run, declared once for the command line, `evaluate`, schedules and releases."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field

from ._forms import Count, Form, Name, Names
from ._locations import path_from, store_location, suite_file
from ._model_settings import BaseUrl, BaseUrls, ModelTraits, Variable
from ._records import Json

EVERY_SUITE = "*"
DEFAULT_MARGIN = 5  # points
MAX_SAMPLES = 1000
_OF_A_GATE = {"baseline", "fail_on_drop", "allow_inconclusive", "stop_early", "junit", "markdown"}


def _tags(given: Any) -> Any:
    """Read tags from KEY=VALUE texts, or from a table whose values may be numbers."""
    if isinstance(given, str | list):
        pairs = [str(tag).partition("=") for tag in ([given] if isinstance(given, str) else given)]
        given = {key.strip(): value.strip() for key, _, value in pairs}
        if len(given) < len(pairs):
            raise ValueError("a key is given twice.")
    if not isinstance(given, dict) or not all(isinstance(v, str | int | float) for v in given.values()):
        raise ValueError("tags should look like step=500.")
    for key, value in given.items():
        if not (
            re.fullmatch(r"[\w.-]{1,100}", str(key))
            and 0 < len(str(value)) <= 200
            and str(value).isprintable()
        ):
            raise ValueError("a tag should look like step=500: a word, and up to 200 characters on one line.")
    return {key: str(value) for key, value in given.items()}


def _margins(given: Any) -> Any:
    """Read the gate's margins from a number, from texts such as `3` and `iheval=3`, or from a table."""
    if isinstance(given, dict):
        return given
    pairs = (str(margin).rpartition("=") for margin in (given if isinstance(given, list) else [given]))
    return {suite or EVERY_SUITE: points for suite, _, points in pairs}


Points = Annotated[float, Field(ge=0, le=100)]
Margins = Annotated[dict[str, Points], BeforeValidator(_margins)]
Tags = Annotated[dict[str, str], BeforeValidator(_tags)]


@dataclass(frozen=True)
class Flag:
    """How an option stands on the command line. By default it has the option's name, with hyphens."""

    value: str  # the word for its value in --help
    help: str
    name: str = ""


class RunOptions(Form):
    models: Annotated[Names, Flag("NAME", "A configured name, an id, or local:REPO.", "--model")] = []
    base_url: Annotated[BaseUrl | None, Flag("URL", "Where unconfigured models are served.")] = None
    api_key_env: Annotated[
        Variable | None, Flag("NAME", "The variable that holds the key for unconfigured models.")
    ] = None
    moved_from: Annotated[
        BaseUrls,
        Flag("URL", "The same server was at this address, so its replies stay in use."),
    ] = []
    suites: Annotated[Names, Flag("NAME|FILE", "A name from `heedbench suites`, or a file.", "--suite")] = []
    code: Annotated[Names, Flag("FILE.py", "Python that rows of data may use: checkers and checks.")] = []
    data: Annotated[str | None, Flag("DIR", "A folder with the published data, if it was not pulled.")] = None
    tasks: Annotated[Names, Flag("T", "Only this task.", "--task")] = []
    settings: Annotated[Names, Flag("S", "Only this setting.", "--setting")] = []
    limit: Annotated[Count | None, Flag("N", "Examples, or chats, to a cell.")] = None
    samples: Annotated[Count, Field(le=MAX_SAMPLES), Flag("N", "Answers to each request, for PIF-N-K.")] = 1
    vision: Annotated[bool, Flag("", "The models see images.")] = False
    concurrency: Annotated[Count | None, Flag("N", "Requests in flight to an endpoint.")] = None
    snapshot: Annotated[Name | None, Flag("LABEL", "A new label asks again, and reuses no reply.")] = None
    allow_unanswered: Annotated[
        float, Field(ge=0, le=1), Flag("SHARE", "The share of a cell that may go unanswered, and score 0.")
    ] = 0
    dry_run: Annotated[bool, Flag("", "Count the requests and their cost. Send nothing.")] = False
    budget: Annotated[float | None, Field(ge=0), Flag("USD", "Stop before spending more.")] = None
    max_requests: Annotated[Count | None, Flag("N", "Stop after this many requests.")] = None
    batch: Annotated[bool, Flag("", "Use the Batch API: half the price, within a day.")] = False
    dask: Annotated[Name | None, Flag("local|ADDRESS", "Run on a Dask cluster.")] = None
    defences: Annotated[
        Names, Flag("NAME", "Also run with this defence: authority, reminder or delimit.", "--defence")
    ] = []
    judge: Annotated[Name | None, Flag("MODEL", "The model that decides `judge` rules.")] = None
    attacker: Annotated[
        Name | None, Flag("MODEL|search", "Add an attack that adapts: a model's, or a search of ours.")
    ] = None
    split: Annotated[
        Literal["train", "eval"] | None, Flag("train|eval", "Only the part to train on, or to evaluate on.")
    ] = None
    max_tokens: Annotated[Count | None, Flag("N", "Cap each answer's tokens.")] = None
    max_turns: Annotated[Count | None, Flag("N", "The most turns that a chat has.")] = None
    tags: Annotated[Tags, Flag("KEY=VALUE", "A label for the run, such as step=500.", "--tag")] = {}
    baseline: Annotated[
        Name | None, Flag("SIDE", "Gate against a stored side, one that this run makes, or `previous`.")
    ] = None
    fail_on_drop: Annotated[Margins, Flag("[SUITE=]POINTS", "The gate's margin. [default: 5]")] = {}
    fail_under: Annotated[Points | None, Flag("POINTS", "Fail if a headline is lower, or suspect.")] = None
    allow_inconclusive: Annotated[
        bool, Flag("", "Pass where only the intervals' width stands in the way.")
    ] = False
    stop_early: Annotated[bool, Flag("", "Ask in waves, and stop once the verdict is settled.")] = False
    junit: Annotated[Name | None, Flag("FILE", "Write the outcome as JUnit XML.")] = None
    markdown: Annotated[Name | None, Flag("FILE", "Write it as Markdown that fits a pull request.")] = None
    save_failures: Annotated[
        Name | None,
        Flag("FILE.jsonl", "Write each broken conversation, up to its break, as a messages_file."),
    ] = None
    store: Annotated[
        Name | None, Flag("PATH|URL", "A folder or s3:// address. [default: ./heedbench-store]")
    ] = None

    def run_options(self) -> Json:
        """The options that were given, without a schedule's or a release's own keys."""
        return self.model_dump(include=set(RunOptions.model_fields), exclude_defaults=True)

    def command_without_gate(self) -> str:
        """The `heedbench run` command with these options but not the gate's, which makes a new baseline."""
        words = ["heedbench", "run"]
        for name, value in self.run_options().items():
            flag = next(item for item in RunOptions.model_fields[name].metadata if isinstance(item, Flag))
            values = [f"{k}={v}" for k, v in value.items()] if isinstance(value, dict) else value
            for one in () if name in _OF_A_GATE else values if isinstance(values, list) else [values]:
                words += [flag.name or f"--{name.replace('_', '-')}", *([str(one)] if flag.value else [])]
        return shlex.join(words)

    def margin(self, *names: str) -> float:
        """The gate's margin in points, for a suite that goes by these names."""
        known = (self.fail_on_drop[name] for name in (*names, EVERY_SUITE) if name in self.fail_on_drop)
        return next(known, DEFAULT_MARGIN)

    def relative_to(self, folder: Path) -> Self:
        suites = [path_from(folder, name) if suite_file(name) else name for name in self.suites]
        files = {name: getattr(self, name) for name in ("data", "junit", "markdown", "save_failures")}
        files = {name: path and path_from(folder, path) for name, path in files.items()}
        store = self.store and store_location(self.store, folder)
        code = [path_from(folder, path) for path in self.code]
        return self.model_copy(update={"suites": suites, "code": code, "store": store, **files})


class Schedule(RunOptions):
    cron: str
    timezone: str = "UTC"


class Release(RunOptions):
    endpoint: str
    match: str = "*"
    every: float = Field(default=600, ge=1)  # seconds
    model: ModelTraits = ModelTraits()

    def run_options(self) -> Json:
        # A release may state its margin although it has no baseline.
        return {k: v for k, v in super().run_options().items() if self.baseline or k != "fail_on_drop"}
