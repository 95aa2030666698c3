"""What an experimental section needs."""

import json
from pathlib import Path

import pandas as pd
import pytest
from commands import mlplr, prose
from frames import UNANIMOUS, results_of, table_of

from mlplr import InputError, run_study
from mlplr.io.writing import csv_text

TABLE = table_of(UNANIMOUS)
STUDY = {"datasets": ["iris", "wine"], "folds": 3, "jobs": 1, "out": "r.csv"}


def written(name, table, **columns):
    Path(name).write_text(csv_text(results_of(table).assign(**columns)), encoding="utf-8")


def found(arguments):
    return json.loads(mlplr(f"stats {arguments} --format json").stdout)


def test_an_alias_is_shown_and_costs_no_row():
    mine = {"name": "their_rankers:Linear", "alpha": [1, 9]}
    before = run_study(STUDY, methods=["CA", mine])
    after = run_study(STUDY, methods=["CA", mine | {"alias": "Ours"}])
    assert after["seconds"].equals(before["seconds"])
    assert list(found("r.csv")["scores"]["iris"]) == ["CA", "Ours", "Ours(alpha=9.0)"]
    assert list(found("r.csv --method ours,CA")["scores"]["iris"]) == ["Ours", "CA"]
    mlplr("report r.csv --control their_rankers:Linear")
    for name in ("scores.tex", "tests.tex", "times.tex", "diagram.svg", "boxplot.svg"):
        text = Path("report", name).read_text(encoding="utf-8")
        assert "Ours" in text and "Linear" not in text
    with pytest.raises(InputError, match="two methods are called CA"):
        run_study(STUDY, methods=["CA", mine | {"alias": "CA"}])


def test_any_method_takes_a_search_space_and_its_choices_are_recorded():
    mine = {"name": "their_rankers:Fragile", "search_space": {"alpha": [1e9, 2]}}
    rows = run_study(STUDY, datasets=["iris"], methods=[mine])
    assert set(rows["chosen"]) == {"alpha=2"}
    [name] = rows["method"].unique()
    assert name == "their_rankers:Fragile(search_space={alpha:[1000000000.0,2]},tuned=True)"
    mlplr(f"run --dataset iris --method '{name}' --folds 3 --out r.csv")
    assert len(pd.read_csv("r.csv")) == 3
    with pytest.raises(InputError, match="epochs must be"):
        run_study(STUDY, methods=[{"name": "CA", "search_space": {"epochs": [0]}}])


def test_cells_have_their_deviation_and_pairs_their_wins():
    written("r.csv", TABLE.assign(B=TABLE["A"].where(TABLE.index < "d4", TABLE["B"])))
    assert "0.900 ± 0.014 (1.5)" in mlplr("stats r.csv --sd").stdout
    assert r"0.900 $\pm$ 0.014" in mlplr("stats r.csv --sd --format latex").stdout
    assert mlplr("stats r.csv --sd --format csv").stdout.startswith("dataset,A,B,C,A sd,B sd,C sd")
    assert found("r.csv --wins")["wins"]["A"] == {"B": [5, 3, 0], "C": [8, 0, 0]}
    assert found("r.csv --wins --control A")["wins"] == {
        "B": {"A": [0, 3, 5]},
        "C": {"A": [0, 0, 8]},
    }


def test_each_rate_of_dropped_labels_is_tested_apart():
    written("r.csv", TABLE.join((TABLE - 0.5).add_suffix("(drop_labels=0.3)")))
    whole, dropped = found("r.csv --control A")["rates"]
    assert whole["friedman"]["statistic"] == dropped["friedman"]["statistic"] == 16
    assert dropped["control"]["method"] == "A(drop_labels=0.3)"
    shown = prose(mlplr("stats r.csv --plot d.svg").stdout)
    assert "With 30% of the training labels dropped" in shown and "(4)" not in shown
    assert Path("d.svg").read_text(encoding="utf-8").count("Average rank") == 2


def test_several_files_merge_and_a_shared_row_counts_once():
    written("a.csv", TABLE[["A", "B"]])
    written("b.csv", TABLE[["B", "C"]])
    written("all.csv", TABLE)
    assert found("a.csv b.csv") == found("all.csv")
    mlplr("report a.csv b.csv")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 1}, "the seed of d1"),
        ({"folds": 3}, "the number of folds of d1"),
        ({"checksum": "b" * 16}, "the data of d1"),
        ({"split": "group g"}, "the split of d1"),
        ({"tau": 0.0}, "other scores for A on d1"),
    ],
)
def test_files_that_cannot_be_compared_are_refused(change, message):
    written("a.csv", TABLE)
    written("b.csv", TABLE, **change)
    assert message in mlplr("stats a.csv b.csv", 1).stderr


def test_one_comparison_is_one_latex_table():
    written(
        "r.csv", pd.concat([TABLE.add_prefix(f"a.long.path{i}:Ranker") for i in range(5)], axis=1)
    )
    assert mlplr("stats r.csv --sd --format latex").stdout.count(r"\begin{tabular}") == 1


def test_published_tau_x_stands_beside_ours(data_dir):
    run = "run --dataset plr-iris --method RPC --objective tau_x --jobs 1 --out r.csv --format json"
    [cell] = json.loads(mlplr(run).stdout)["scores"]
    assert cell["published"] == 0.933 and cell["tau_x"] > 0.85
    assert "0.900 0.932 0.933" in prose(mlplr("stats r.csv --published").stdout)
