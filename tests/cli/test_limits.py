"""Jobs that are large, or larger than they can be."""

import re
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import mlplr
from paths import ROOT
from synthetic import rankings

from mlplr import ConstantRanker, load_dataset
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
        ("--method CC --repeats 200000", "2,000,000 tasks, and the limit is 1,000,000"),
        ("--method CA --hidden 100000000", "up to 10,000"),
        (f"--method CA --epochs {10**400}", "up to 1,000,000"),
        ("--method 'forest(trees=1000000000)'", "up to 100,000"),
        ("--method 'deep(hidden=[64,1000000])'", "up to 10,000"),
    ],
    ids=range(5),
)
def test_absurd_sizes_are_refused(flags, limit):
    assert limit in mlplr(f"run --dataset iris {flags}", 1).stderr


def test_an_absurd_grid_is_refused_before_it_is_made():
    axes = ", ".join(f"{name} = {list(range(1, 301))}" for name in ("hidden", "epochs", "restarts"))
    Path("s.toml").write_text(f'datasets = ["iris"]\nmethods = [{{name = "CA", {axes}}}]', "utf-8")
    assert "27,000,000 points" in mlplr("study s.toml", 1).stderr


def test_a_slow_method_says_so_once():
    X, y = rankings(6, labels=200)
    ranking = write_rankings(y, [f"L{label}" for label in range(200)])
    pd.DataFrame(X, columns=list("wxyz")).assign(ranking=ranking).to_csv("wide.csv", index=False)
    said = mlplr("run --dataset wide.csv --method CC,constant --folds 2 --jobs 1").stderr
    assert said.count("will be slow") == 1 and "CC works on all 19,900 pairs" in said


def test_running_out_of_memory_names_only_flags_that_the_command_has(monkeypatch):
    said = mlplr("run --dataset iris --method their_rankers:Greedy --jobs 1", 1).stderr
    assert "out of memory: use fewer --jobs" in said
    monkeypatch.setattr("mlplr.models.format.load_model", lambda path: np.empty(2**60, np.int8))
    said = mlplr("predict model rows.csv", 1).stderr
    assert "out of memory" in said and "--" not in said


def test_the_model_is_the_same_without_the_estimate():
    assert "cross-validation" in mlplr(f"{TRAIN} --method CA --out with").stdout
    assert "cross-validation" not in mlplr(f"{TRAIN} --method CA --out bare --no-estimate").stdout
    assert Path("with").read_bytes() == Path("bare").read_bytes()
    assert "--no-estimate" in mlplr(f"{TRAIN} --out m --no-estimate --predictions p.csv", 1).stderr


def test_blocks_do_not_show_in_the_predictions(monkeypatch):
    mlplr(f"{TRAIN} --method forest --objective regret --out m --no-estimate")
    whole = mlplr(command := f"predict m {REACTIONS} --top 2 --expected --chances").stdout
    monkeypatch.setattr("mlplr.cli.commands.predict.CELLS_AT_ONCE", 600)
    monkeypatch.setattr("mlplr.rankers.base.ranker.MAX_PREPROCESSED_CELLS", 200)
    assert mlplr(command).stdout == whole


def test_text_columns_never_become_numbers_for_all_rows_at_once():
    words = np.random.default_rng(0).integers(100, size=(50_000, 10)).astype(str)
    ranker = ConstantRanker().fit(X := pd.DataFrame(words), np.tile([1, 2], (len(X), 1)))
    assert peak_bytes(lambda: ranker.predict(X)) < 50_000 * 1000 * 8 / 4


def test_short_rankings_of_many_labels_are_held_once():
    pairs = np.random.default_rng(0).integers(250, size=(20_000, 2))
    lines = [f"{row % 7},L{a}>L{b + 250}\n" for row, (a, b) in enumerate(pairs)]
    Path("short.csv").write_text("x,ranking\n" + "".join(lines), "utf-8")
    mlplr("inspect iris")
    assert (
        peak_bytes(lambda: mlplr("inspect short.csv --unlisted unobserved")) < 2 * 20_000 * 500 * 8
    )


@pytest.mark.parametrize("marks", [["-999,0"], ["-999,0", "9999"], ["-999,0"] * 20])
def test_the_advice_on_wild_cells_blanks_them_and_no_others(marks):
    cells = marks + [f"{number / 10}".replace(".", ",") for number in range(30)]
    lines = [f"{cell};{'a>b' if row % 3 else 'b>a'}\n" for row, cell in enumerate(cells)]
    Path("marks.csv").write_text("x;ranking\n" + "".join(lines), "utf-8")
    advice = re.findall(r"--missing (\S+)", mlplr("inspect marks.csv", 1).stderr)
    values = load_dataset("marks.csv", missing=advice).X[:, 0]
    assert np.isnan(values).tolist() == [True] * len(marks) + [False] * 30


def test_doses_and_long_tails_are_not_wild():
    rng = np.random.default_rng(0)
    table = {"dose": rng.choice([0, 1, 1000], 300), "tail": np.exp(2 * rng.normal(size=300))}
    pd.DataFrame(table).assign(ranking=["a>b", "b>a"] * 150).to_csv("tame.csv", index=False)
    assert mlplr("inspect tame.csv").stderr == ""
