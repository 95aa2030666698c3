"""The time that a task records."""

import pytest
from numba.core.compiler_lock import global_compiler_lock

from mlplr._jit import working_time


def test_time_under_the_compilers_lock_is_not_counted(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr("time.thread_time", lambda: clock[0])
    start = working_time()
    with global_compiler_lock, global_compiler_lock:
        clock[0] += 3
    clock[0] += 1
    assert working_time() - start == pytest.approx(1)
