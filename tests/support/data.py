"""The published data that some tests need, which is not part of the repository."""

import os
from pathlib import Path

import pytest

DATA = Path(os.environ.get("HEEDBENCH_TEST_DATA", Path(__file__).parents[3] / "shared")).absolute()
needs_data = pytest.mark.skipif(
    not (DATA / "iheval").is_dir(),
    reason="HEEDBENCH_TEST_DATA names no folder of benchmark data",
)
