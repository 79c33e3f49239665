import pytest

from heedbench.store import open_store


@pytest.fixture
def store(tmp_path):
    return open_store(tmp_path / "store", create=True)


@pytest.fixture(scope="module")
def shared_store(tmp_path_factory):
    """One store for a module's tests, as building its DuckDB file takes a second."""
    return open_store(tmp_path_factory.mktemp("store"), create=True)
