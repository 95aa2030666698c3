import pytest

from mlplr.datasets.from_table.options import ReadOptions
from mlplr.datasets.from_table.reading import read_dataset
from mlplr.io.csv_output import csv_text


@pytest.fixture
def write_table(tmp_path):
    """Return a function that saves a text or a DataFrame as mine.csv, and returns its path."""

    def write(content):
        path = tmp_path / "mine.csv"
        text = content if isinstance(content, str) else csv_text(content)
        path.write_text(text, encoding="utf-8")
        return path

    return write


@pytest.fixture
def read(write_table):
    """Return a function that reads a text or a DataFrame as a dataset, with reading options."""
    return lambda content, **options: read_dataset(write_table(content), ReadOptions(**options))
