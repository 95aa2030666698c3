import pytest
from paths import FIXTURES


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def results_file(tmp_path):
    """A copy of a results file of format 1: 3 folds of CA and the constant on iris and wine."""
    path = tmp_path / "format-1.csv"
    path.write_bytes((FIXTURES / "results-1.csv").read_bytes())
    return path
