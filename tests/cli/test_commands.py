"""What the commands have in common: formats, names of methods, errors and exit statuses."""

import csv
import io
import json
import re
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from commands import mlplr

from mlplr import ConstantRanker, load_dataset
from mlplr.cli import main
from mlplr.results.reading import read_results


def test_run_works_offline_and_writes_no_file(tmp_path):
    summary = mlplr("run --dataset iris --approach CA").stdout
    # The columns are tau, its standard deviation, the published tau and the constant's.
    assert re.search(r"iris +CA +0\.\d{3} +0\.\d{3} +0\.800 +0\.\d{3}", summary)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("command", ["run --dataset iris --method LA", "datasets", "methods"])
def test_every_format(command):
    assert json.loads(mlplr(f"{command} --format json").stdout)
    rows = list(csv.reader(io.StringIO(mlplr(f"{command} --format csv").stdout)))
    assert len(rows) > 1
    assert all(len(row) == len(rows[0]) for row in rows)
    assert "\\toprule" in mlplr(f"{command} --format latex").stdout
    assert "|" in mlplr(f"{command} --format markdown").stdout
    # The last lines may hold the path of a folder, which cannot be wrapped.
    lines = mlplr(command).stdout.splitlines()[:-3]
    assert max(map(len, lines)) <= 100


def test_overwrite_spares_every_file_but_out():
    mlplr("run --dataset iris --method GA --out results.csv")
    content = Path("results.csv").read_bytes()
    assert "--rivals" in mlplr("check-claims --seed 1 --overwrite", 1).stderr
    assert "results.csv" in mlplr("train --dataset iris --out results.csv", 1).stderr
    assert Path("results.csv").read_bytes() == content


def test_a_list_of_methods_may_be_longer_than_a_file_name():
    methods = ",".join(f"GA(epochs=1,hidden={hidden},restarts=1)" for hidden in range(1, 13))
    mlplr(f"run --dataset iris,wine --folds 2 --method '{methods}' --out r.csv")
    assert read_results(Path("r.csv"))["method"].nunique() == 12
    scores = mlplr("stats r.csv --dataset paper").stdout
    assert all(name in scores for name in ("iris", "wine", "hidden=1,", "hidden=12,"))


def test_a_narrow_console_garbles_no_file():
    Path("t.csv").write_text("dataset,\u03bb-net,B\nx,1,2\ny,2,3\n", encoding="utf-8")
    runner = CliRunner(charset="cp1252")
    assert runner.invoke(main, "stats t.csv").exit_code == 0
    assert "\u03bb-net" in runner.invoke(main, "stats t.csv --format csv").stdout_bytes.decode()


def test_equal_means_tie_though_their_folds_were_rounded():
    rows = "x,A,1,0.333333333333\nx,A,2,0.333333333333\nx,B,1,0\nx,B,2,0.666666666667\n"
    Path("t.csv").write_text(f"dataset,method,fold,error\n{rows}", encoding="utf-8")
    assert mlplr("stats t.csv --lower-is-better").stdout.count("0.333 (1.5)") == 2


def test_flags_name_the_methods():
    mlplr(
        "run --dataset iris,WINE --method 'la,CA(mix=sum,hidden=2)' --method constant --epochs 2 "
        "--set top-weight=1 --drop-labels 0.3 --folds 2 --jobs 1 --out r.csv"
    )
    assert set(read_results(Path("r.csv"))["method"]) == {
        "LA(drop_labels=0.3,epochs=2,top_weight=1.0)",
        "CA(drop_labels=0.3,epochs=2,hidden=2,mix=sum,top_weight=1.0)",
        "constant(drop_labels=0.3)",
    }


def test_a_failing_method_is_reported_and_sets_the_exit_status():
    result = mlplr("run --dataset iris,wine --method their_rankers:Fragile,CA --jobs 1", status=1)
    assert re.search("Error: .*their_rankers:Fragile.*wine", result.stderr)
    assert re.search(r"wine +CA +0\.\d", result.stdout)


def test_exported_folds_are_the_ones_that_methods_are_tested_on():
    Path("s.toml").write_text('datasets = ["wine"]\nmethods = ["constant"]', encoding="utf-8")
    mlplr("study s.toml --seed 3 --repeats 2 --export-folds folds.csv")
    mlplr("study s.toml --seed 3 --repeats 2 --jobs 1")
    folds = pd.read_csv("folds.csv")
    wine = load_dataset("wine")
    for row in read_results(Path("results.csv")).itertuples():
        test = folds[folds["repeat"] == row.repeat]["fold"].to_numpy() == row.fold
        ranker = ConstantRanker().fit(wine.X[~test], wine.y[~test])
        assert ranker.score(wine.X[test], wine.y[test]) == pytest.approx(row.tau)


@pytest.fixture
def survey():
    """Write a table whose ids and labels look like formulas, and return the flags that read it."""
    lines = ["who,age,kind,ranking\n"]
    for row in range(20):
        kind_and_ranking = "b,y>-x" if row % 2 else "a,-x>y"
        lines.append(f"={row:03},{row % 7},{kind_and_ranking}\n")
    Path("survey.csv").write_text("".join(lines), encoding="utf-8")
    return "--dataset survey.csv --id who"


def test_predictions_match_columns_by_name_and_stay_text(survey):
    mlplr(f"train {survey} --method RPC --folds 2 --jobs 1 --out model")
    new = "KIND;note;age;who\nb;;1,5;007\na;;;=cmd\nunheard;;2;3\n"
    Path("new.csv").write_text(new, encoding="utf-8")
    result = mlplr("predict model new.csv")
    assert result.stdout.splitlines()[:3] == [
        "who,ranking,'-x,y",
        "007,y>-x,2,1",
        "'=cmd,'-x>y,1,2",
    ]
    assert "unheard" in result.stderr


@pytest.mark.parametrize(
    ("command", "status", "must_name"),
    [
        ("run --dataset vowel --method CA", 1, ["vowel", "mlplr datasets fetch"]),
        ("reproduce-table2 --dataset vowel", 1, ["vowel", "mlplr datasets fetch"]),
        ("datasets fetch", 1, ["authorship", "bodyfat"]),
        ("trian", 2, ["'trian'"]),
        ("run --dataset iris --method CA --folds 1", 2, ["--folds"]),
        ("reproduce-table2 --alpha 1.5", 2, ["--alpha", "1.5"]),
        ("run --dataset iris, --method CA", 1, ["'iris,'"]),
        ("run --dataset iris --method CA --set epochs", 1, ["--set epochs"]),
        ("run --dataset iris --method CA --metric regret", 1, ["regret", "iris", "--metric"]),
        ("run --dataset absent.csv --method CA", 1, ["absent.csv"]),
        ("run {survey} --method CA --folds 21", 1, ["20", "21"]),
        ("run {survey} --method CA --out survey.csv --overwrite", 1, ["survey.csv", "input"]),
        ("run --dataset iris --method CA --out survey.csv", 1, ["survey.csv", "--out"]),
        ("run --dataset iris --method CA --out survey.csv/r.csv", 1, ["survey.csv"]),
        ("train {survey} --out ./survey.csv", 1, ["survey.csv", "input"]),
        ("train {survey} --out survey.csv/model", 1, ["survey.csv", "folder"]),
        ("train --dataset iris --out survey.csv", 1, ["survey.csv", "model.mlplr"]),
        ("train --dataset iris --out m --set drop_labels=0.5", 1, ["drop_labels=0.5"]),
        ("predict model survey.csv --out book.xlsx", 1, ["book.xlsx"]),
        ("predict survey.csv survey.csv", 1, ["survey.csv", "model"]),
        ("study absent.toml", 1, ["absent.toml"]),
    ],
)
def test_bad_input_gets_one_line_and_loses_nothing(survey, command, status, must_name):
    content = Path("survey.csv").read_bytes()
    result = mlplr(command.format(survey=survey), status)
    [line] = result.stderr.splitlines()
    assert line.startswith("Error: ")
    for name in must_name:
        assert name in line
    assert not result.stdout
    assert Path("survey.csv").read_bytes() == content


def test_globs_are_not_expanded_on_windows(monkeypatch):
    keywords = {}
    monkeypatch.setattr("click.Command.main", lambda *_, **options: keywords.update(options))
    main.main([])
    assert keywords == {"windows_expand_args": False}
