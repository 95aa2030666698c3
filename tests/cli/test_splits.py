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
SPLITS = {
    "group": ("site", "4-fold cross-validation grouped by site"),
    "time": ("day", "5-fold validation forward in time by day"),
    "fold_column": ("part", "the 3 folds given in part"),
    "test": ("new.csv", "a test on new.csv"),
}
each_split = pytest.mark.parametrize("kind", SPLITS)


def flag(kind):
    return f"--{kind.replace('_', '-')} {SPLITS[kind][0]}"


@pytest.fixture(autouse=True)
def table(in_a_new_folder):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(48, 4)).round(3), columns=["x", "y a", "y b", "y c"])
    table.insert(0, "id", [f"={row:03}" for row in range(48)])
    table["site"], table["part"] = rng.choice(list("nesw"), 48), np.arange(48) % 3 + 9
    table["day"] = rng.choice(pd.date_range("2024-01-25", periods=14).strftime("%Y-%m-%d"), 48)
    table[:36].to_csv("t.csv", index=False)
    table[36:].iloc[:, ::-1].to_csv("new.csv", index=False)
    return table[:36]


def exported(kind):
    study = 'datasets = [{path = "t.csv", scores = "y *", best = "high"}]\nmethods = ["constant"]'
    Path("s.toml").write_text(study, encoding="utf-8")
    mlplr(f"study s.toml {flag(kind)} --folds 5 --export-folds folds.csv")
    return pd.read_csv("folds.csv")


def test_a_group_stays_in_one_fold_and_few_groups_are_left_out_in_turn(table):
    folds = exported("group")
    assert folds.groupby(table["site"])["fold"].unique().map(tuple).nunique() == 4
    assert folds.groupby(table["site"])["fold"].nunique().max() == 1
    assert set(folds["split"]) == {"group site"}


def test_each_fold_in_time_follows_all_that_it_is_trained_on(table):
    days = table["day"].groupby(exported("time")["fold"]).agg(["min", "max"])
    assert list(days.index) == [-1, 0, 1, 2, 3, 4]
    assert (days["max"].to_numpy()[:-1] < days["min"].to_numpy()[1:]).all()


def test_a_files_own_folds_keep_their_order(table):
    assert exported("fold_column")["fold"].equals(table["part"] - 9)


@each_split
def test_methods_meet_the_exported_folds(kind):
    folds = exported(kind)["fold"].to_numpy()
    data = load_dataset("t.csv", **READING, **{kind: SPLITS[kind][0]})
    assert SPLITS[kind][0] not in data.feature_names
    results = run_study(datasets=[data], methods=["constant"], folds=5, jobs=1)
    assert len(results) == folds.max() + 1
    for fold, tau in enumerate(results["tau"]):
        known = {"time": folds < fold, "test": slice(None)}.get(kind, folds != fold)
        ranker, tested = ConstantRanker().fit(data.X[known], data.y[known]), data.test or data
        assert ranker.score(tested.X[folds == fold], tested.y[folds == fold]) == pytest.approx(tau)


@each_split
def test_the_split_is_shown_and_never_mixed_with_another(kind):
    run = f"run {FLAGS} --method CA --folds 5 --out r.csv"
    assert SPLITS[kind][1] in prose(mlplr(f"{run} {flag(kind)}").stdout)
    content = Path("r.csv").read_bytes()
    assert "another split" in mlplr(run, status=1).stderr
    mlplr(f"{run} {flag(kind)}")
    assert Path("r.csv").read_bytes() == content
    mlplr("report r.csv")
    assert flag(kind) in Path("report/index.html").read_text(encoding="utf-8")


def test_other_groups_under_the_same_name_are_other_data(table):
    run = f"run {FLAGS} --method CA --group site --out r.csv"
    mlplr(run)
    table.assign(site=np.roll(table["site"], 1)).to_csv("t.csv", index=False)
    assert "other data" in mlplr(run, status=1).stderr


@pytest.mark.parametrize("kind", [None, *SPLITS])
def test_the_predictions_give_the_results_files_scores(kind):
    split = flag(kind) if kind else ""
    mlplr(f"run {FLAGS} {split} --method CA,RPC --repeats 2 --out r.csv --predictions p.csv")
    data = load_dataset("t.csv", **READING, **({kind: SPLITS[kind][0]} if kind else {}))
    data, results = data.test or data, read_results(Path("r.csv"))
    folds = pd.read_csv("p.csv").groupby(["dataset", "method", "repeat", "fold"])
    assert folds.ngroups == len(results)
    for row in results.itertuples():
        lines = folds.get_group((row.dataset, row.method, row.repeat, row.fold))
        predicted = pd.DataFrame(map(parse_ranking, lines["ranking"]))[data.label_names].to_numpy()
        assert kendall_tau(data.y[lines["row"]], predicted) == pytest.approx(row.tau)
        assert regret(data.scores[lines["row"]], predicted) == pytest.approx(row.regret)
        assert lines["id"].tolist() == [f"'{data.ids[index]}" for index in lines["row"]]


def test_a_resumed_run_computes_only_the_predictions_that_it_lacks():
    study = 'datasets = ["iris"]\nmethods = ["CA"]\nfolds = 4\npredictions = "p.csv"'
    Path("s.toml").write_text(study, encoding="utf-8")
    mlplr("run --dataset iris --method CA --folds 4 --out results.csv")
    results = Path("results.csv").read_bytes()
    assert "4 of 4 rows remain" in mlplr("study s.toml --dry-run").stdout
    mlplr("study s.toml")
    whole = Path("p.csv").read_bytes()
    assert whole.count(b"\n") == 151
    edited = whole.replace(b"L1>L2>L3", b"L3>L2>L1", 1)
    for content, lacking in [(whole, 0), (whole[:-4], 1), (whole[:-22], 1), (edited, 1), (b"", 4)]:
        Path("p.csv").write_bytes(content)
        assert f"{lacking} of 4 rows remain" in mlplr("study s.toml --dry-run").stdout
        mlplr("study s.toml")
        assert (Path("p.csv").read_bytes(), Path("results.csv").read_bytes()) == (whole, results)


def test_train_estimates_on_the_test_file_and_never_learns_from_it():
    shown = mlplr(f"train {FLAGS} --test new.csv --method IBLR --out m --predictions p.csv").stdout
    assert "on all 36 rows (and none of new.csv)" in prose(shown)
    assert len(load_model("m").points_) == 36
    assert pd.read_csv("p.csv")["row"].tolist() == list(range(12))


def test_a_long_tables_groups_may_be_its_ids(table):
    long = table.melt(["id", "x", "site"], ["y a", "y b", "y c"])
    long.to_csv("long.csv", index=False)
    reading = {"scores": "value", "best": "high", "label_column": "variable"}
    assert list(load_dataset("long.csv", **reading, group="site").groups) == list(table["site"])
    assert load_dataset("long.csv", **reading, group="id").id_name == "id"
    long.assign(site=long["variable"]).to_csv("long.csv", index=False)
    with pytest.raises(InputError, match="line 38, column 'site' differs"):
        load_dataset("long.csv", **reading, group="site")


@pytest.mark.parametrize(
    ("change", "flags", "message"),
    [
        ({}, "--group sites", "t.csv has no column 'sites' for --group: did you mean 'site'"),
        ({}, "--group site --time day", "give only one of"),
        ({"site": ["n", None, "e"] * 12}, "--group site", "line 3, column 'site' has no value"),
        ({"part": [1, None] * 18}, "--fold-column part", "line 3, column 'part' has no value"),
        ({"site": "n"}, "--group site", "column 'site' has one value throughout"),
        (
            {"day": "01/02/2024"},
            "--time day",
            "line 2, column 'day': '01/02/2024' is not a .*2024-01-31",
        ),
        ({"z": 1}, "--test new.csv", "new.csv lacks 'z'"),
        ({}, "--test t.csv", "the training file itself"),
        ({}, "--test new.csv --predictions new.csv", "also an input"),
        ({}, "--out r.csv --predictions r.csv", "both the results and the predictions"),
    ],
)
def test_a_bad_split_gets_one_line(table, change, flags, message):
    table.assign(**change).to_csv("t.csv", index=False)
    error = mlplr(f"run {FLAGS} --method CA {flags}", status=1).stderr
    assert re.fullmatch(f"Error: .*{message}.*\n", error)


@pytest.mark.parametrize(("ranking", "message"), [("a>d>b", "'d' is not"), ("b>a", "ranks c")])
def test_a_test_file_with_other_labels_is_refused(ranking, message):
    Path("a.csv").write_text("x,ranking\n1,a>b>c\n2,c>b>a\n", encoding="utf-8")
    Path("b.csv").write_text(f"x,ranking\n1,{ranking}\n", encoding="utf-8")
    with pytest.raises(InputError, match=rf"b\.csv.*{message}"):
        load_dataset("a.csv", test="b.csv")
