"""Studies on a dask cluster, which the tests start on this machine."""

import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pandas as pd
import pytest
from processes import started, wait_until

from mlplr import InputError, run_study

STUDY = {"datasets": ["iris", "wine"], "methods": ["CA", "CC"], "folds": 3, "jobs": 1}


@pytest.fixture
def cluster(tmp_path):
    """Start a scheduler and two workers on loopback, in a folder without any of our files."""
    scheduler_file = tmp_path / "scheduler.json"
    common = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    with ExitStack() as stack:

        def dask(*arguments):
            return stack.enter_context(started("dask", *arguments, *common, cwd=tmp_path))

        scheduler = dask("scheduler", "--port", 0, "--scheduler-file", scheduler_file)
        wait_until(lambda: scheduler_file.exists() and scheduler_file.read_bytes().endswith(b"}"))
        address = json.loads(scheduler_file.read_bytes())["address"]
        workers = [dask("worker", address, "--nthreads", 1, "--no-nanny") for _ in range(2)]
        yield address, workers, scheduler


def test_a_cluster_gives_local_scores_even_if_a_worker_is_killed(cluster, tmp_path):
    address, workers, _ = cluster
    gated = {"name": "their_rankers:Gated", "folder": str(tmp_path)}
    study = STUDY | {"methods": [*STUDY["methods"], gated]}
    with ThreadPoolExecutor() as pool:
        files = {"out": tmp_path / "results.csv", "predictions": tmp_path / "remote.csv"}
        remote = pool.submit(run_study, study, scheduler=address, **files)
        wait_until(lambda: all((tmp_path / f"{worker.pid}.pid").exists() for worker in workers))
        workers[0].kill()
        (tmp_path / "open").touch()
    pd.testing.assert_frame_equal(
        remote.result().drop(columns="seconds"),
        run_study(study, predictions=tmp_path / "local.csv").drop(columns="seconds"),
        check_exact=True,
    )
    assert (tmp_path / "remote.csv").read_bytes() == (tmp_path / "local.csv").read_bytes()


def test_a_lost_scheduler_gets_one_line(cluster, tmp_path):
    address, _, scheduler = cluster
    gated = f"their_rankers:Gated(folder={str(tmp_path)!r})"
    command = "mlplr", "run", "--dataset", "iris", "--method", gated, "--scheduler", address
    with started(*command, stderr=subprocess.PIPE) as process:
        wait_until(lambda: list(tmp_path.glob("*.pid")))
        scheduler.kill()
        lines = process.communicate(timeout=60)[1].decode().splitlines()
    assert process.returncode == 1
    # A note that no worker has joined yet may come first.
    assert len(lines) <= 2
    assert all(address in line for line in lines)
    assert lines[-1].startswith("Error: ")


def test_an_unreachable_scheduler_gets_a_message(monkeypatch):
    monkeypatch.setattr("mlplr.experiments.cluster.CONNECT_TIMEOUT_SECONDS", 0.3)
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{not_listening.getsockname()[1]}"
        with pytest.raises(InputError, match=f"{address}.*dask scheduler"):
            run_study(STUDY, scheduler=address)


def test_a_missing_extra_gets_a_message(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"--scheduler.*\[cluster\]"):
        run_study(STUDY, scheduler="unused")
