"""Where things stand in a store. No user's text is part of a path: only ids and hashes are."""

from ..core import digest

FORMAT = "format.json"
RUNS = "runs"
GENERATIONS = "generations"
MARTS = "marts"


def run(run_id: str) -> str:
    return f"{RUNS}/{run_id}.parquet"


def cells(run_id: str) -> str:
    return f"cells/{run_id}.parquet"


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


def batches(source: str) -> str:
    return f"batches/{source}"


def answers(result_id: str) -> str:
    """A folder with a file for each task and setting, named by its examples' hash."""
    return f"answers/{result_id}"


def scores(result_id: str) -> str:
    """A folder with a file for each file of answers, under the same name."""
    return f"scores/{result_id}"


def validations(result_id: str) -> str:
    return f"validations/{result_id}.parquet"


def mart(table: str, run_id: str) -> str:
    return f"{MARTS}/{table}/{run_id}.parquet"


def report(run_id: str) -> str:
    return f"reports/{run_id}.html"


def listings(release: str, endpoint: str) -> str:
    return f"listings/{digest([release, endpoint])[:24]}"


def part(folder: str, name: str) -> str:
    return f"{folder}/{name}.parquet"
