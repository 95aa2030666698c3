"""Studies under each kind of split: by group, in time, by a column of folds, and a test set."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import mlplr, prose

from mlplr import (
    ConstantRanker,
    InputError,
    kendall_tau,
    load_dataset,
    load_model,
    regret,
    run_study,
)
from mlplr.rankings.notation import parse_ranking
from mlplr.results.reading import read_results

READING = {"scores": "y *", "best": "high", "id": "id"}
FLAGS = "--dataset t.csv --scores 'y *' --best high --id id --jobs 1"
# Each kind of split, with the column or the file that it takes.
SPLITS = {"group": "site", "time": "day", "fold_column": "part", "test": "new.csv"}
# What a summary must name under --folds 5: the number of folds that there are, and their source.
IN_SUMMARY = {
    "group": r"\b4\b[^.]*\bsite\b",
    "time": r"\b5\b[^.]*\bday\b",
    "fold_column": r"\b3\b[^.]*\bpart\b",
    "test": r"new\.csv",
}
each_split = pytest.mark.parametrize("kind", SPLITS)


def flag(kind):
    return f"--{kind.replace('_', '-')} {SPLITS[kind]}"


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    """Write t.csv, which has a column for each kind of split, and its test set new.csv."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(48, 4)).round(3), columns=["x", "y a", "y b", "y c"])
    table.insert(0, "id", [f"={row:03}" for row in range(48)])
    table["site"] = rng.choice(list("nesw"), 48)
    table["part"] = np.arange(48) % 3 + 9
    table["day"] = rng.choice(pd.date_range("2024-01-25", periods=14).strftime("%Y-%m-%d"), 48)
    table[:36].to_csv("t.csv", index=False)
    table[36:].iloc[:, ::-1].to_csv("new.csv", index=False)
    return table[:36]


def exported_folds(kind):
    study = 'datasets = [{path = "t.csv", scores = "y *", best = "high"}]\nmethods = ["constant"]'
    Path("s.toml").write_text(study, encoding="utf-8")
    mlplr(f"study s.toml {flag(kind)} --folds 5 --export-folds folds.csv")
    return pd.read_csv("folds.csv")


def test_a_group_stays_in_one_fold_and_few_groups_are_left_out_in_turn(table):
    folds = exported_folds("group")
    assert folds.groupby(table["site"])["fold"].unique().map(tuple).nunique() == 4
    assert folds.groupby(table["site"])["fold"].nunique().max() == 1
    assert set(folds["split"]) == {"group site"}


def test_each_fold_in_time_follows_all_that_it_is_trained_on(table):
    days = table["day"].groupby(exported_folds("time")["fold"]).agg(["min", "max"])
    assert list(days.index) == [-1, 0, 1, 2, 3, 4]
    assert (days["max"].to_numpy()[:-1] < days["min"].to_numpy()[1:]).all()


def test_a_files_own_folds_keep_their_order(table):
    assert exported_folds("fold_column")["fold"].equals(table["part"] - 9)


@each_split
def test_methods_are_tested_on_the_exported_folds(kind):
    folds = exported_folds(kind)["fold"].to_numpy()
    data = load_dataset("t.csv", **READING, **{kind: SPLITS[kind]})
    assert SPLITS[kind] not in data.feature_names
    results = run_study(datasets=[data], methods=["constant"], folds=5, jobs=1)
    assert len(results) == folds.max() + 1
    for fold, tau in enumerate(results["tau"]):
        if kind == "test":
            training = slice(None)
        elif kind == "time":
            training = folds < fold
        else:
            training = folds != fold
        ranker = ConstantRanker().fit(data.X[training], data.y[training])
        tested = data.test or data
        assert ranker.score(tested.X[folds == fold], tested.y[folds == fold]) == pytest.approx(tau)


@each_split
def test_the_split_is_shown_and_never_mixed_with_another(kind):
    run = f"run {FLAGS} --method CA --folds 5 --out r.csv"
    assert re.search(IN_SUMMARY[kind], prose(mlplr(f"{run} {flag(kind)}").stdout))
    content = Path("r.csv").read_bytes()
    assert re.search(rf"r\.csv.*{SPLITS[kind]}.*--overwrite", mlplr(run, status=1).stderr)
    mlplr(f"{run} {flag(kind)}")
    assert Path("r.csv").read_bytes() == content
    mlplr("report r.csv")
    assert flag(kind) in Path("report/index.html").read_text(encoding="utf-8")


def test_other_groups_under_the_same_name_are_other_data(table):
    run = f"run {FLAGS} --method CA --group site --out r.csv"
    mlplr(run)
    table.assign(site=np.roll(table["site"], 1)).to_csv("t.csv", index=False)
    assert re.search(r"r\.csv.*--overwrite", mlplr(run, status=1).stderr)


@pytest.mark.parametrize("kind", [None, *SPLITS])
def test_the_predictions_give_the_results_files_scores(kind):
    split = flag(kind) if kind else ""
    mlplr(f"run {FLAGS} {split} --method CA,RPC --repeats 2 --out r.csv --predictions p.csv")
    data = load_dataset("t.csv", **READING, **({kind: SPLITS[kind]} if kind else {}))
    data = data.test or data
    results = read_results(Path("r.csv"))
    folds = pd.read_csv("p.csv").groupby(["dataset", "method", "repeat", "fold"])
    assert folds.ngroups == len(results)
    for row in results.itertuples():
        lines = folds.get_group((row.dataset, row.method, row.repeat, row.fold))
        predicted = pd.DataFrame(map(parse_ranking, lines["ranking"]))[data.label_names].to_numpy()
        assert kendall_tau(data.y[lines["row"]], predicted) == pytest.approx(row.tau)
        assert regret(data.scores[lines["row"]], predicted) == pytest.approx(row.regret)
        assert lines["id"].tolist() == [f"'{data.ids[index]}" for index in lines["row"]]


def test_train_estimates_on_the_test_file_and_never_learns_from_it():
    shown = mlplr(f"train {FLAGS} --test new.csv --method IBLR --out m --predictions p.csv").stdout
    assert re.search(r"\b36\b[^.]*new\.csv", prose(shown))
    assert len(load_model("m").points_) == 36
    assert pd.read_csv("p.csv")["row"].tolist() == list(range(12))


def test_a_long_tables_groups_may_be_its_ids(table):
    long = table.melt(["id", "x", "site"], ["y a", "y b", "y c"])
    long.to_csv("long.csv", index=False)
    reading = {"scores": "value", "best": "high", "label_column": "variable"}
    assert list(load_dataset("long.csv", **reading, group="site").groups) == list(table["site"])
    assert load_dataset("long.csv", **reading, group="id").id_name == "id"
    long.assign(site=long["variable"]).to_csv("long.csv", index=False)
    with pytest.raises(InputError, match=r"line 38.*'site'"):
        load_dataset("long.csv", **reading, group="site")


@pytest.mark.parametrize(
    ("change", "flags", "named"),
    [
        ({}, "--group sites", "t.csv.*'sites'.*--group.*'site'"),
        ({}, "--group site --time day", "--group.*--time"),
        ({"site": ["n", None, "e"] * 12}, "--group site", "line 3.*'site'.*--group"),
        ({"part": [1, None] * 18}, "--fold-column part", "line 3.*'part'.*--fold-column"),
        ({"site": "n"}, "--group site", "'site'.*--group"),
        ({"day": "spring"}, "--time day", "line 2.*'day'.*'spring'.*--date-format"),
        ({"z": 1}, "--test new.csv", "new.csv.*'z'"),
        ({}, "--test t.csv", "t.csv"),
        ({}, "--test new.csv --predictions new.csv", "new.csv"),
        ({}, "--out r.csv --predictions r.csv", "r.csv"),
    ],
)
def test_a_bad_split_gets_one_line(table, change, flags, named):
    table.assign(**change).to_csv("t.csv", index=False)
    error = mlplr(f"run {FLAGS} --method CA {flags}", status=1).stderr
    assert re.fullmatch(f"Error: .*{named}.*\n", error)


@pytest.mark.parametrize(("ranking", "named"), [("a>d>b", "'d'"), ("b>a", r"\bc\b")])
def test_a_test_file_with_other_labels_is_refused(ranking, named):
    Path("a.csv").write_text("x,ranking\n1,a>b>c\n2,c>b>a\n", encoding="utf-8")
    Path("b.csv").write_text(f"x,ranking\n1,{ranking}\n", encoding="utf-8")
    with pytest.raises(InputError, match=rf"b\.csv.*{named}"):
        load_dataset("a.csv", test="b.csv")
