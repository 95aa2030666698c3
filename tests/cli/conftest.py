import pytest


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    """Run each test in an empty folder, since commands write to the current one."""
    monkeypatch.chdir(tmp_path)
