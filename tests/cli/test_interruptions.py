"""Whatever ends a run, finished rows are kept and the next run completes the file."""

import errno
import os
import re
import select
import signal
import subprocess

import pytest
from processes import started, wait_until

from mlplr import run_study
from mlplr.results.reading import read_results

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")
STUDY = {"datasets": ["iris"], "methods": ["CA"], "folds": 3}
RUN = "mlplr", "run", "--dataset", "iris", "--approach", "CA", "--folds", 3


def as_from_a_shell():
    """Restore Ctrl-C, which a test run in the background and its children would ignore."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.setsid()


def assert_completes(out, repeats):
    kept = read_results(out)
    resumed = run_study(STUDY, repeats=repeats, out=out)
    assert len(kept.merge(resumed)) == len(kept.query(f"repeat < {repeats}")) > 0
    assert resumed["tau"].equals(run_study(STUDY, repeats=repeats)["tau"])


@posix_only
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGKILL", -9)])
def test_after_a_signal(tmp_path, name, status):
    out = tmp_path / "results.csv"
    with started(
        *(*RUN, "--repeats", 20_000, "--out", out),
        stderr=subprocess.PIPE,
        preexec_fn=as_from_a_shell,
    ) as process:
        wait_until(lambda: out.exists() and out.stat().st_size > 5000)
        process.send_signal(getattr(signal, name))
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == status
    assert_completes(out, 40)


@posix_only
def test_after_a_full_disk(tmp_path):
    import resource

    out = tmp_path / "results.csv"
    run_study(STUDY)  # Compiled kernels must be on disk before the limit applies.
    with started(
        *(*RUN, "--repeats", 20, "--out", out),
        stderr=subprocess.PIPE,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000)),
    ) as process:
        [_reused, message] = process.communicate()[1].decode().splitlines()
    assert process.returncode == 1
    assert "results.csv" in message
    assert os.strerror(errno.EFBIG) in message
    assert_completes(out, 20)


def test_a_second_run_waits_for_the_first_and_reuses_its_rows(tmp_path):
    out = tmp_path / "results.csv"
    gated = f"their_rankers:Gated(folder={str(tmp_path)!r})"
    command = *RUN, "--method", gated, "--jobs", 1, "--out", out
    with started(*command) as first:
        wait_until(lambda: list(tmp_path.glob("*.pid")))
        with started(*command, stderr=subprocess.PIPE) as second:
            assert b"results.csv" in second.stderr.readline()
            assert second.poll() is None
            (tmp_path / "open").touch()
            assert (first.wait(), second.wait()) == (0, 0)
    assert len(list(tmp_path.glob("*.pid"))) == 1
    assert len(read_results(out)) == 6


@posix_only
def test_workers_end_with_a_killed_run(tmp_path):
    gated = f"their_rankers:Gated(folder={str(tmp_path)!r})"
    with started(*RUN, "--method", gated, "--jobs", 2, stdout=subprocess.PIPE) as process:
        wait_until(lambda: list(tmp_path.glob("*.pid")))
        process.kill()
        # The pipe closes only when every worker has gone.
        assert process.communicate(timeout=60)[0] == b""


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_ends_a_compiled_loop_and_leaves_no_partial_file(tmp_path, name):
    command = *RUN[:4], "--method", "their_rankers:Stuck", "--jobs", 1
    options = {"cwd": tmp_path, "stderr": subprocess.PIPE, "preexec_fn": as_from_a_shell}
    with started(*command, **options) as process:
        wait_until(lambda: list(tmp_path.glob(".*.part")))
        process.send_signal(getattr(signal, name))
        assert len(process.communicate(timeout=60)[1].splitlines()) == 1
    assert process.returncode == 128 + getattr(signal, name)
    assert not list(tmp_path.iterdir())


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_to_all_workers_gets_one_line(tmp_path, name):
    run_study(STUDY)  # With the kernels compiled, no note about compiling is printed.
    command = *RUN, "--method", f"their_rankers:Gated(folder={str(tmp_path)!r})", "--jobs", 2
    with started(*command, stderr=subprocess.PIPE, preexec_fn=as_from_a_shell) as process:
        wait_until(lambda: list(tmp_path.glob("*.pid")))
        os.killpg(process.pid, getattr(signal, name))
        lines = process.communicate(timeout=60)[1].decode().splitlines()
    assert len(lines) == 1
    assert process.returncode == 128 + getattr(signal, name)


@posix_only
def test_on_a_terminal_a_line_moves_during_the_first_task(tmp_path):
    import pty
    import termios

    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    gated = f"their_rankers:Gated(folder={str(tmp_path)!r})"
    with started(*RUN[:4], "--method", gated, "--jobs", 1, stderr=terminal) as process:
        os.close(terminal)
        shown = bytearray()

        def has_moved():
            if select.select([screen], [], [], 0)[0]:
                shown.extend(os.read(screen, 1000))
            # Each carriage return redraws the line, which counts 0 of the 10 tasks as done.
            complete_lines = shown.decode(errors="replace").split("\r")[:-1]
            progress = {line.strip() for line in complete_lines if re.search(r"\b0\D+10\b", line)}
            return len(progress) >= 3

        wait_until(has_moved)
        assert process.poll() is None
    os.close(screen)
