"""A stored row is computed again whenever its code, its data or its format has changed."""

import importlib
import re
import shutil
import sys
from pathlib import Path

import pandas as pd
from commands import mlplr
from files import write
from paths import CASES

from mlplr.results.integrity import row_digests
from mlplr.results.reading import read_results
from mlplr.results.schema import ADDED_IN_3, SCORE_COLUMNS, USER_UNIT_COLUMNS

READING = "--scores 'y *' --best high --folds 2 --jobs 1"
RUN = "run --dataset iris --folds 2 --jobs 1"


def count_reused_rows(command):
    """Run a command, and return the first number of the "2 of 4" that it reports."""
    counts = re.search(r"(\d+) of \d+", mlplr(command).stderr)
    return int(counts[1])


def test_an_edited_subclass_is_computed_again(monkeypatch):
    source = "from mlplr import ConstantRanker\n\nclass Mine(ConstantRanker):\n    pass\n"
    run = f"{RUN} --method edited:Mine --out r.csv"
    monkeypatch.syspath_prepend(Path.cwd())
    for text, n_reused in [(source, 0), (source, 2), (f"{source}    size = 1\n", 0)]:
        write("edited.py", text)
        sys.modules.pop("edited", None)
        assert count_reused_rows(run) == n_reused
    pd.read_csv("r.csv", dtype=str).drop(columns="source_digest").to_csv("r.csv", index=False)
    assert count_reused_rows(run) == 0
    del sys.modules["edited"]


def test_code_that_was_edited_after_its_import_is_never_reused(monkeypatch):
    source = "import mlplr\n\ndef make():\n    return mlplr.NeighborsRanker(neighbors={})\n"
    run = f"{RUN} --method factory:make --out r.csv"
    monkeypatch.syspath_prepend(Path.cwd())
    write("factory.py", source.format(1))
    importlib.import_module("factory")
    write("factory.py", source.format("2 + 3"))
    mlplr(run)
    assert set(pd.read_csv("r.csv")["source_digest"]) == {"unknown"}
    del sys.modules["factory"]
    assert count_reused_rows(run) == 0
    assert count_reused_rows(run) == 2
    del sys.modules["factory"]


def test_a_negated_copy_gets_the_figures_of_a_fresh_run():
    shutil.copy(CASES / "halides.csv", "halides.csv")
    run = f"run --dataset halides.csv {READING} --method constant"
    mlplr(f"{run} --out r.csv")
    table = pd.read_csv("halides.csv")
    table[["y a", "y b", "y c"]] *= -1
    table.to_csv("halides.csv", index=False)
    for out in ("r.csv", "fresh.csv"):
        mlplr(f"{run} --best low --out {out}")
    assert pd.read_csv("r.csv")[USER_UNIT_COLUMNS].equals(
        pd.read_csv("fresh.csv")[USER_UNIT_COLUMNS]
    )


def test_rows_that_an_older_format_rounded_away_are_never_used():
    shutil.copy(CASES / "tiny-scores.csv", "t.csv")
    run = f"run --dataset t.csv {READING} --method constant --out r.csv"
    mlplr(run)
    fresh = read_results(Path("r.csv"))
    old = fresh.drop(columns=list(ADDED_IN_3)).round(12)
    old["seal"] = row_digests(old[SCORE_COLUMNS])
    old.to_csv("r.csv", index=False)
    mlplr("stats r.csv")
    mlplr("stats r.csv --metric regret", 1)
    mlplr(run)
    assert read_results(Path("r.csv"))[USER_UNIT_COLUMNS].equals(fresh[USER_UNIT_COLUMNS])
