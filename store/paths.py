"""Where things stand in a store. No user's text is part of a path: only ids and hashes are."""

import re

from ..core import digest

FORMAT = "format.json"
RUNS = "runs"
GENERATIONS = "generations"
TOOL_RESULTS = "tool_results"
RETRACTED = "retracted"
TAGS = "tags"
LABELS = "labels"
MARTS = "marts"
WRITERS = "leases/writers"  # a file for each process that is writing runs now
PURGES = "leases/purges"
SEARCH_INDEX = 999  # the number in the id under which a search of `improve` buys replies. It has no plan

_RUN = r"\d{8}-\d{6}-[0-9a-f]{6}"
# What follows the run's id in each folder. Any other name is a stray, such as a sync tool's copy.
RUN_FOLDERS = {
    **dict.fromkeys((RUNS, "cells", "finished", "gates", "findings", RETRACTED), ""),
    **dict.fromkeys(("answers", "judgements", "scores", "repeats"), r"-\d{3,}/[0-9a-f]{32}"),
    "validations": r"-\d{3,}",
    TAGS: r"-\d{19}",
    LABELS: r"-\d{3,}-\d{19}",
    GENERATIONS: r"-\d{3,}-[0-9a-f]{12}",
    TOOL_RESULTS: r"-\d{3,}-[0-9a-f]{12}",
}
_RUN_FILES = {
    folder: re.compile(rf"{folder}/(?:[0-9a-f]{{24}}/)?({_RUN}){ending}\.parquet")
    for folder, ending in RUN_FOLDERS.items()
}


def run_of(path: str) -> str | None:
    """The id of the run that wrote a file, or None for a stray."""
    pattern = _RUN_FILES.get(path.partition("/")[0])
    found = pattern and pattern.fullmatch(path)
    return found[1] if found else None


def result_of(path: str) -> str | None:
    found = re.search(rf"/({_RUN}-\d{{3,9}})\b", path)
    return found[1] if found else None


def run_of_result(result_id: str) -> str:
    return result_id.rpartition("-")[0]


def run(run_id: str) -> str:
    return f"{RUNS}/{run_id}.parquet"


def cells(run_id: str) -> str:
    return f"cells/{run_id}.parquet"


def finished(run_id: str) -> str:
    return f"finished/{run_id}.parquet"


def gate(run_id: str) -> str:
    return f"gates/{run_id}.parquet"


def findings(run_id: str) -> str:
    return f"findings/{run_id}.parquet"


def retracted(run_id: str) -> str:
    """The file that retracts a run. While it exists, the run is in no table and no reply of it is reused."""
    return f"{RETRACTED}/{run_id}.parquet"


def tags(run_id: str, nanoseconds: int) -> str:
    """A file of a run's tags. The newest one replaces the tags that the run started with."""
    return f"{TAGS}/{run_id}-{nanoseconds:019d}.parquet"


def labels(result_id: str, nanoseconds: int) -> str:
    return f"{LABELS}/{result_id}-{nanoseconds:019d}.parquet"


def examples(examples_hash: str) -> str:
    return f"examples/{examples_hash}.parquet"


def image(name: str) -> str:
    return f"images/{name}"


def source(endpoint: str, model_id: str, snapshot: str) -> str:
    """The name under which one model's replies stand together, so that resuming reads no others."""
    return digest([endpoint, model_id, snapshot])[:24]


def generations(source: str) -> str:
    """A folder of parts, each named `<result_id>-<unique>.parquet` after the result that bought it."""
    return f"{GENERATIONS}/{source}"


def tool_results(source: str) -> str:
    """A folder of what tools' functions returned, in parts named `<result_id>-<unique>.parquet`."""
    return f"{TOOL_RESULTS}/{source}"


def batches(source: str) -> str:
    return f"batches/{source}"


def answers(result_id: str) -> str:
    """A folder with a file for each task and setting, named by its examples' hash."""
    return f"answers/{result_id}"


def judgements(result_id: str) -> str:
    """A folder with a file for each file of answers, under the same name, in a result that has a judge."""
    return f"judgements/{result_id}"


def scores(result_id: str) -> str:
    """A folder with a file for each file of answers, under the same name."""
    return f"scores/{result_id}"


def repeats(result_id: str) -> str:
    """A folder with a file for each round in which this result's gate asked cases again."""
    return f"repeats/{result_id}"


def validations(result_id: str) -> str:
    return f"validations/{result_id}.parquet"


def marts(sql_hash: str) -> str:
    """A folder with `<table>/<run_id>.parquet`, as made by one version of the SQL."""
    return f"{MARTS}/{sql_hash}"


def report(run_id: str) -> str:
    return f"reports/{run_id}.html"


def listings(release: str, endpoint: str) -> str:
    return f"listings/{digest([release, endpoint])[:24]}"


def seen_logs(audit: str) -> str:
    return f"audited/{digest(audit)[:24]}"


def part(folder: str, name: str) -> str:
    return f"{folder}/{name}.parquet"
