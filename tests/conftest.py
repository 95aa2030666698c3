import os
import shutil
from pathlib import Path

import pytest
from paths import CASES

# Folders of third-party files, which the repository may not hold.
KINDS = ("kebi", "plr", "aslib", "samples", "screens")
FOLDERS = {kind: f"MLPLR_TEST_{kind.upper()}" for kind in KINDS}


def third_party(kind):
    folder = os.environ.get(FOLDERS[kind])
    if not folder:
        pytest.skip(f"set {FOLDERS[kind]} to the folder of third-party {kind} files")
    return Path(folder).resolve()


@pytest.fixture
def kebi_dir():
    return third_party("kebi")


@pytest.fixture
def data_dir(tmp_path, monkeypatch):
    """A data folder that holds the whole catalogue."""
    (folder := tmp_path / "data").mkdir()
    for path in [*third_party("kebi").iterdir(), third_party("plr"), third_party("aslib")]:
        (folder / path.name).symlink_to(path)
    monkeypatch.setenv("MLPLR_DATA_DIR", str(folder))
    return folder


@pytest.fixture
def samples_dir():
    return third_party("samples")


@pytest.fixture
def screens_dir():
    return third_party("screens")


@pytest.fixture
def in_a_copy_of_the_cases(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(CASES, ".", dirs_exist_ok=True)


@pytest.fixture(autouse=True)
def no_network(monkeypatch, tmp_path):
    monkeypatch.setenv("MLPLR_OFFLINE", "1")
    monkeypatch.setenv("MLPLR_DATA_DIR", str(tmp_path / "no-datasets"))
    monkeypatch.delenv("MLPLR_MIRROR", raising=False)


def pytest_make_parametrize_id(val, argname):
    # Compressed bytes hold the time of day, and parallel workers must agree on each test's name.
    if isinstance(val, bytes):
        return argname
    return None


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("MLPLR_TEST_NO_SKIPS") and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
