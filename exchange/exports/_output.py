"""Writing an export, and the notes and warnings that go with it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import orjson

from ...core import InputError, RunOptions, Suite, suite_file, whole_or_absent
from ...generation.planning import CheckedRun
from ...suites import whole_suite_name

ROW_FORMATS = (".jsonl", ".parquet")


@dataclass(frozen=True)
class Exported:
    count: int
    notes: list[str]  # for the user


def check_output(output: Path, options: RunOptions, endings: tuple[str, ...] = ROW_FORMATS) -> None:
    if output.suffix.lower() not in endings:
        raise InputError(f"--output should end in {' or '.join(endings)}.")
    if any(file[0].resolve() == output.resolve() for file in map(suite_file, options.suites) if file):
        raise InputError(f"{output} is the suite's own file. Give --output another name.")


@contextmanager
def writing(output: Path) -> Iterator[Path]:
    try:
        with whole_or_absent(output) as partial:
            yield partial
    except OSError as error:
        raise InputError(f"{output}: {error.strerror or error}.") from None


def image_of(suite: Suite, name: str) -> bytes:
    image = suite.images[name]
    return image.read_bytes() if isinstance(image, Path) else image


def json_text(value: object) -> str:
    """A value as JSON text, so that Arrow does not give each row the keys of all the others."""
    return orjson.dumps(value).decode()


def licences_in(checked: CheckedRun) -> dict[str, str]:
    """Each suite's licence, by the suite's name without its part or arm."""
    suites = (selection.suite for _, selection, _ in checked.entries)
    return {whole_suite_name(suite.name)[0].partition("+")[0]: suite.licence for suite in suites}


def training_cautions(licences: Mapping[str, str], part: str | None) -> list[str]:
    """The warnings that training on this export would spoil a test.

    `licences` has each suite's name, with empty text for one that is not published.
    """
    cautions = []
    for name, licence in licences.items():
        if licence:
            cautions.append(
                f"Warning: {name} is a published benchmark. Training on any part of it spoils it as a test: "
                "the model's score could no longer be set beside others'. "
                f"Its licence covers this file. {licence}"
            )
    if not part and not all(licences.values()):
        cautions.append(
            "This is the whole suite, so a model trained on it cannot be tested on it. "
            "Export with --split train, and evaluate with --split eval."
        )
    return cautions
