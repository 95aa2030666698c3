import pytest

from mlplr.io.tables import read_sheet


@pytest.fixture
def read(tmp_path):
    """Return a function that writes text or bytes to table.csv, and reads that file."""

    def write_and_read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_sheet(path, **options)

    return write_and_read
