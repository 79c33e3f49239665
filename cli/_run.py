"""The commands that make a run: run, score and import."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from ._options import AllowUnanswered, ConfigFile, Data, Limit, Snapshot, Store
from ._output import note, prepare_for_flows, print_markdown

if TYPE_CHECKING:
    from ..engine import Request
    from ..flows import Evaluation

DEMO_ENDING = """
So small a sample of so small a model shows that the pipeline works, and measures nothing.
To measure your own model:

    heedbench run --model NAME --base-url http://localhost:8000/v1"""

Models = Annotated[
    list[str] | None,
    Option("--model", metavar="NAME", help="A configured name, an id, or local:REPO. Repeatable."),
]
Suites = Annotated[
    list[str] | None,
    Option(
        "--suite",
        metavar="NAME|FILE",
        help="hierarchy, iheval, chats, image-chats, mmmt-if, or a file. Repeatable.",
    ),
]


def run(
    models: Models = None,
    base_url: Annotated[
        str | None, Option(metavar="URL", help="Where unconfigured models are served.")
    ] = None,
    suites: Suites = None,
    data: Data = None,
    tasks: Annotated[
        list[str] | None, Option("--task", metavar="T", help="Only this task. Repeatable.")
    ] = None,
    settings: Annotated[
        list[str] | None, Option("--setting", metavar="S", help="Only this setting. Repeatable.")
    ] = None,
    limit: Limit = None,
    samples: Annotated[int, Option(min=1, metavar="N", help="Answers to each request, for PIF-N-K.")] = 1,
    vision: Annotated[bool, Option("--vision", help="The models see images.")] = False,
    concurrency: Annotated[
        int | None, Option(min=1, metavar="N", help="Requests in flight to an endpoint.")
    ] = None,
    snapshot: Snapshot = None,
    allow_unanswered: AllowUnanswered = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Count the requests and their cost. Send nothing.")
    ] = False,
    show_requests: Annotated[
        bool, Option("--show-requests", help="A dry run that prints each request.")
    ] = False,
    budget: Annotated[float | None, Option(min=0, metavar="USD", help="Stop before spending more.")] = None,
    max_requests: Annotated[
        int | None, Option(min=1, metavar="N", help="Stop after this many requests.")
    ] = None,
    batch: Annotated[
        bool, Option("--batch", help="Use the Batch API: half the price, within a day.")
    ] = False,
    dask: Annotated[str | None, Option(metavar="local|ADDRESS", help="Run on a Dask cluster.")] = None,
    authority: Annotated[bool, Option("--authority", help="State the order of authority first.")] = False,
    max_tokens: Annotated[int | None, Option(min=1, metavar="N", help="Cap each answer's tokens.")] = None,
    max_turns: Annotated[
        int | None, Option(min=1, metavar="N", help="Cut each chat to this many turns.")
    ] = None,
    store: Store = None,
    config: ConfigFile = None,
) -> None:
    """Evaluate models. With no options, try a small model on this machine."""
    given = {name: value for name, value in locals().items() if value is not None}
    prepare_for_flows()
    from ..core import RunOptions, load_config, parse_form
    from ..engine import draft_run, estimate_run, estimate_summary, is_demo
    from ..store import open_store

    given = {name: given[name] for name in given.keys() & RunOptions.model_fields}
    options = parse_form(RunOptions, given | {"dry_run": dry_run or show_requests}, "")
    configuration = load_config(config)
    location = configuration.store_or(store)
    draft = draft_run(options, configuration)  # so that a mistake shows before a Prefect server has started
    if show_requests:
        estimate_run(location, draft, _print_request)
    elif dry_run:
        print_markdown(estimate_summary(estimate_run(location, draft)))
    else:
        del draft
        open_store(location, create=True)
        from ..flows import evaluate

        _show(
            lambda: evaluate(**options.run_options(), config=config), DEMO_ENDING if is_demo(options) else ""
        )


def score(
    models: Models = None,
    suites: Suites = None,
    allow_unanswered: AllowUnanswered = None,
    store: Store = None,
    config: ConfigFile = None,
) -> None:
    """Score stored replies again. Sends no request."""
    prepare_for_flows()
    from ..core import load_config
    from ..engine import results_to_rescore
    from ..store import open_store

    location = load_config(config).store_or(store)
    results_to_rescore(open_store(location), models or [], suites or [])
    from ..flows._without_requests import score

    _show(lambda: score(location, models or [], suites or [], allow_unanswered))


def import_answers(
    file: Annotated[
        Path, Argument(help="JSON Lines or CSV: model, suite, task, setting, variant, example_id, response.")
    ],
    suites: Annotated[
        list[str] | None, Option("--suite", metavar="FILE", help="A suite of your own that it names.")
    ] = None,
    data: Data = None,
    limit: Limit = None,
    snapshot: Snapshot = None,
    allow_unanswered: AllowUnanswered = None,
    store: Store = None,
    config: ConfigFile = None,
) -> None:
    """Score answers that were made elsewhere."""
    prepare_for_flows()
    from ..core import RunOptions, load_config, parse_form
    from ..engine import read_import

    given = {
        "suites": suites or [],
        "data": data,
        "limit": limit,
        "snapshot": snapshot,
        "allow_unanswered": allow_unanswered or 0,
    }
    location = load_config(config).store_or(store)
    read_import(file, parse_form(RunOptions, given, ""))
    from ..flows._without_requests import import_answers

    _show(lambda: import_answers(location, file, given))


def _show(flow: Callable[[], "Evaluation"], ending: str = "") -> None:
    from ..core import printable
    from ..flows import IncompleteRun

    try:
        evaluation = flow()
    except IncompleteRun as incomplete:
        evaluation = incomplete.evaluation
    except BaseException as error:
        if not isinstance(error, Exception):
            note("Stopped. The replies that had arrived are stored, and the same command goes on from there.")
            raise Exit(1) from None
        raise
    print_markdown(evaluation.summary)
    note(f"Report: {evaluation.report}")
    for problem in evaluation.problems:
        note(f"heedbench: {printable(problem)}")
    if evaluation.problems:
        raise Exit(1)
    if ending:
        print(ending)


def _print_request(request: "Request") -> None:
    place = {"model": request.result.model.name, "suite": request.result.suite, **request.cell._asdict()}
    place |= {"example_id": request.example_id, "turn": request.turn, "sample": request.sample}
    print(json.dumps(place | {"request": json.loads(request.body(request.params(), {}))}, ensure_ascii=False))
