"""Large jobs stay within memory, and jobs beyond the limits are refused."""

import re
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import mlplr
from paths import ROOT
from synthetic import rankings

from mlplr import ConstantRanker
from mlplr.rankings.notation import write_rankings

REACTIONS = ROOT / "data" / "reactions.csv"
TRAIN = f"train --dataset {REACTIONS} --id substrate --scores 'yield *' --best high --jobs 1"


def peak_bytes(function):
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("flags", "limit"),
    [
        ("--method CC --repeats 200000", "1,000,000"),
        ("--method CA --hidden 100000000", "10,000"),
        (f"--method CA --epochs {10**400}", "1,000,000"),
        ("--method 'forest(trees=1000000000)'", "100,000"),
        ("--method 'deep(hidden=[64,1000000])'", "10,000"),
    ],
    ids=range(5),
)
def test_absurd_sizes_are_refused(flags, limit):
    assert limit in mlplr(f"run --dataset iris {flags}", 1).stderr


def test_an_absurd_grid_is_refused_before_it_is_made():
    axes = ", ".join(f"{name} = {list(range(1, 301))}" for name in ("hidden", "epochs", "restarts"))
    Path("s.toml").write_text(f'datasets = ["iris"]\nmethods = [{{name = "CA", {axes}}}]', "utf-8")
    assert "27,000,000" in mlplr("study s.toml", 1).stderr


def test_a_slow_method_says_so_once():
    X, y = rankings(6, n_labels=200)
    ranking = write_rankings(y, [f"L{label}" for label in range(200)])
    pd.DataFrame(X, columns=list("wxyz")).assign(ranking=ranking).to_csv("wide.csv", index=False)
    stderr = mlplr("run --dataset wide.csv --method CC,constant --folds 2 --jobs 1").stderr
    [warning] = [line for line in stderr.splitlines() if "19,900" in line]  # the number of pairs
    assert "CC" in warning


def test_running_out_of_memory_names_only_flags_that_the_command_has(monkeypatch):
    stderr = mlplr("run --dataset iris --method their_rankers:Greedy --jobs 1", 1).stderr
    assert "memory" in stderr and "--jobs" in stderr
    monkeypatch.setattr("mlplr.models.format.load_model", lambda path: np.empty(2**60, np.int8))
    stderr = mlplr("predict model rows.csv", 1).stderr
    assert "memory" in stderr and "--" not in stderr


def test_the_model_is_the_same_without_the_estimate():
    with_estimate = mlplr(f"{TRAIN} --method CA --out with").stdout
    without_estimate = mlplr(f"{TRAIN} --method CA --out bare --no-estimate").stdout
    score = re.compile(r"\d\.\d{3}")
    assert score.search(with_estimate) and not score.search(without_estimate)
    assert Path("with").read_bytes() == Path("bare").read_bytes()
    assert "--no-estimate" in mlplr(f"{TRAIN} --out m --no-estimate --predictions p.csv", 1).stderr


def test_predicting_in_blocks_gives_the_same_output(monkeypatch):
    mlplr(f"{TRAIN} --method forest --objective regret --out m --no-estimate")
    command = f"predict m {REACTIONS} --top 2 --expected --chances"
    whole = mlplr(command).stdout
    monkeypatch.setattr("mlplr.cli.commands.predict.CELLS_AT_ONCE", 600)
    monkeypatch.setattr("mlplr.rankers.base.ranker.MAX_PREPROCESSED_CELLS", 200)
    assert mlplr(command).stdout == whole


def test_categories_are_not_one_hot_encoded_for_all_rows_at_once():
    words = np.random.default_rng(0).integers(100, size=(50_000, 10)).astype(str)
    X = pd.DataFrame(words)
    ranker = ConstantRanker().fit(X, np.tile([1, 2], (len(X), 1)))
    one_hot_bytes = 50_000 * 1000 * 8
    assert peak_bytes(lambda: ranker.predict(X)) < one_hot_bytes / 4


def test_short_rankings_of_many_labels_are_held_once():
    pairs = np.random.default_rng(0).integers(250, size=(20_000, 2))
    lines = [f"{row % 7},L{a}>L{b + 250}\n" for row, (a, b) in enumerate(pairs)]
    Path("short.csv").write_text("x,ranking\n" + "".join(lines), "utf-8")
    mlplr("inspect iris")  # The imports must not count towards the peak.
    y_bytes = 20_000 * 500 * 8
    assert peak_bytes(lambda: mlplr("inspect short.csv --unlisted unobserved")) < 2 * y_bytes
