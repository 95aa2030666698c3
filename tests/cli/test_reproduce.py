"""The commands that reproduce the paper's tables and figure, and that test its claims."""

import json
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from commands import mlplr, prose
from paths import ROOT

from mlplr.analysis.published import published_table
from mlplr.results.reading import read_results


def taus_by_method_and_fold(file):
    return read_results(Path(file)).set_index(["method", "fold"])["tau"].sort_index()


def test_table_2_runs_offline_and_names_the_missing_datasets():
    table = mlplr("reproduce-table2").stdout
    # The note on the 14 datasets that are not built in stands both above and below the table.
    assert prose(table).count("mlplr datasets fetch") == 2
    assert "authorship, bodyfat" in prose(table)
    assert max(map(len, table.splitlines())) <= 100
    results = read_results(Path("results.csv"))
    assert set(results["dataset"]) == {"iris", "wine"}
    assert results["method"].nunique() == 6
    scores = mlplr("stats results.csv").stdout
    assert all(name in scores for name in ("iris", "wine", "IWSGA"))


@pytest.mark.parametrize("seed", [0, 1])
def test_table_2_is_close_to_the_published_one(kebi_dir, seed):
    mlplr(f"reproduce-table2 --seed {seed} --data-dir {shlex.quote(str(kebi_dir))}")
    ours = read_results(Path("results.csv")).pivot_table("tau", "dataset", "method")
    theirs = published_table("table2").loc[ours.index, ours.columns]
    assert ours.shape == (16, 6)
    assert (ours - theirs).abs().to_numpy().mean() <= 0.04
    assert np.corrcoef(np.ravel(ours), np.ravel(theirs))[0, 1] >= 0.98
    mean_ranks = ours.rank(axis=1, ascending=False).mean()
    best_first = list(mean_ranks.sort_values().index)
    assert set(best_first[:2]) == {"CA", "LA"}
    assert best_first[2] == "SSGA"
    assert best_first[5] == "GA"


def test_the_table_2_config_gives_the_commands_scores():
    mlplr("reproduce-table2 --dataset wine --out command.csv")
    shutil.copy(ROOT / "configs" / "table2.toml", ".")
    study = "study table2.toml --dataset wine"
    before = json.loads(mlplr(f"{study} --dry-run --format json").stdout)
    mlplr(study)
    after = json.loads(mlplr(f"{study} --dry-run --format json").stdout)
    assert (before["remaining"], before["total"]) == (60, 60)
    assert (after["remaining"], after["total"]) == (0, 60)
    assert taus_by_method_and_fold("command.csv").equals(taus_by_method_and_fold("results.csv"))


def test_table_3_reuses_table_2s_rows():
    mlplr("reproduce-table2 --folds 3")
    before = Path("results.csv").read_bytes()
    # The subgroup discovery sets wine, which has 13 features, apart from iris.
    assert ">= 13" in prose(mlplr("reproduce-table3 --folds 3 --published").stdout)
    assert Path("results.csv").read_bytes() == before
    table = mlplr("reproduce-table3 --folds 3 --jobs 1").stdout
    assert "IBLR" in table
    assert "SSGA" not in table
    n_datasets, n_methods, n_folds = 2, 11, 3
    assert len(read_results(Path("results.csv"))) == n_datasets * n_methods * n_folds


def test_figure_1_and_the_claims():
    mlplr("reproduce-figure1 --folds 2 --curve-repeats 2 --plot figure.svg")
    assert "<svg" in Path("figure.svg").read_text(encoding="utf-8")
    assert "Friedman" in mlplr("check-claims --folds 2 --repeats 2 --jobs 1").stdout
