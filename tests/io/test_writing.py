"""Atomic writes, and the escaping of formulas in CSV."""

import csv
import io
import os
import random

import numpy as np
import pandas as pd
import pytest

from mlplr import InputError
from mlplr.io.csv_output import csv_text, escape_formula, unescape_formula
from mlplr.io.writing import replace_together, replacing


def test_formulas_are_escaped_and_numbers_are_not():
    frame = pd.DataFrame({"=name": ["=1+1", "-x", "@a", "-1.5", "007"], "n": [-1, 2, 3, 4, None]})
    assert csv_text(frame) == "'=name,n\n'=1+1,-1.0\n'-x,2.0\n'@a,3.0\n-1.5,4.0\n007,\n"


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_text_is_escaped_in_every_kind_of_column(dtype):
    frame = pd.DataFrame({"a": pd.Series(["=1", None], dtype=dtype), "n": pd.array([None, -2])})
    assert csv_text(frame, header=False) == "'=1,\n,-2\n"


def test_tables_are_written_as_by_the_csv_module():
    rng = random.Random(0)
    pools = [
        [0.0, -0.0, 0.1, 1 / 3, -1e-300, 1e22, np.inf, np.nan],
        [0, -1, 2**62 + 1],
        [True, False],
        ["", " a", "a,b", 'say "x"', "two\nlines", "=1,2", "-1.5", None],
        [1, 1.0, True, (1, 2), "@x", None],
    ]
    for _ in range(50):
        chosen = rng.choices(pools, k=rng.randint(1, 3))
        frame = pd.DataFrame({n: rng.choices(pool, k=8) for n, pool in enumerate(chosen)})
        rows = frame.astype(object).where(frame.notna(), None).to_numpy()
        expected = io.StringIO()
        csv.writer(expected, lineterminator="\n").writerows(map(escape_formula, r) for r in rows)
        assert csv_text(frame, header=False) == expected.getvalue()


def test_a_carriage_return_cannot_start_a_row_with_a_formula():
    assert csv_text(pd.DataFrame({"id": ["x\r=1+1"]})) == 'id\n"x\r=1+1"\n'


def test_unescaping_undoes_escaping():
    rng = random.Random(0)
    for _ in range(2000):
        text = "".join(rng.choices("'=+-@1.a", k=rng.randint(0, 4)))
        assert unescape_formula(escape_formula(text)) == text


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "model"
    path.write_bytes(b"old")
    with pytest.raises(OSError, match="model"), replacing(path) as stream:
        stream.write(b"new")
        raise OSError(28, "No space left on device")
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == b"old"


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_only_regular_files_are_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with pytest.raises(InputError) as raised, replacing(pipe):
        pass
    assert str(pipe) in str(raised.value)
    assert pipe.is_fifo()


def test_no_file_is_replaced_unless_all_can_be(tmp_path):
    (tmp_path / "table").write_bytes(b"old")
    with pytest.raises(OSError, match="page"):
        replace_together({tmp_path / "table": b"new", tmp_path / "table" / "page": b"new"})
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_file_is_on_the_disk_before_it_replaces_another(tmp_path, monkeypatch):
    path = tmp_path / "model"
    path.write_bytes(b"old")
    states_at_sync = []

    def record_state(descriptor):
        draft_size = os.fstat(descriptor).st_size
        states_at_sync.append((draft_size, path.read_bytes()))

    monkeypatch.setattr(os, "fsync", record_state)
    with replacing(path) as stream:
        stream.write(b"newer")
    assert states_at_sync == [(len(b"newer"), b"old")]
