import csv
import io
import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from commands import mlplr, prose
from paths import ROOT

from mlplr import ConstantRanker, load_dataset
from mlplr.analysis.published import published
from mlplr.cli import main
from mlplr.results.reading import read_results


@pytest.mark.parametrize("command", ["", *main.commands, "datasets fetch"])
def test_every_help_has_an_example(command):
    assert "Example: mlplr " in mlplr(f"{command} --help").stdout


def test_the_three_first_commands_offline(tmp_path):
    shown = mlplr("run --dataset iris --approach CA").stdout
    assert re.search(r"iris +CA +0\.\d{3} +0\.\d{3} +0\.800 +0\.\d{3}", shown)
    assert not list(tmp_path.iterdir())
    table = mlplr("reproduce-table2").stdout
    assert prose(table).count("14 of the paper's 16 datasets are missing") == 2
    assert max(map(len, table.splitlines())) <= 100
    assert "6 methods, 2 datasets" in mlplr("stats results.csv").stdout


@pytest.mark.parametrize("seed", [0, 1])
def test_table_2_is_faithful(kebi_dir, seed):
    mlplr(f"reproduce-table2 --seed {seed} --data-dir {shlex.quote(str(kebi_dir))}")
    ours = read_results(Path("results.csv")).pivot_table("tau", "dataset", "method")
    theirs = published("table2").loc[ours.index, ours.columns]
    assert ours.shape == (16, 6)
    assert (ours - theirs).abs().to_numpy().mean() <= 0.04
    assert np.corrcoef(np.ravel(ours), np.ravel(theirs))[0, 1] >= 0.98
    order = list(ours.rank(axis=1, ascending=False).mean().sort_values().index)
    assert (set(order[:2]), order[2], order[5]) == ({"CA", "LA"}, "SSGA", "GA")


def test_the_table_2_config_gives_the_commands_scores():
    mlplr("reproduce-table2 --dataset wine --out command.csv")
    shutil.copy(ROOT / "configs" / "table2.toml", ".")
    assert "60 of 60 rows remain" in mlplr("study table2.toml --dataset wine --dry-run").stdout
    mlplr("study table2.toml --dataset wine")
    assert "0 of 60 rows remain" in mlplr("study table2.toml --dataset wine --dry-run").stdout
    one, other = (
        read_results(Path(name)).set_index(["method", "fold"])["tau"].sort_index()
        for name in ("command.csv", "results.csv")
    )
    assert one.equals(other)


def test_table_3_reuses_table_2s_rows():
    mlplr("reproduce-table2 --folds 3")
    before = Path("results.csv").read_bytes()
    assert "attributes >= 13" in prose(mlplr("reproduce-table3 --folds 3 --published").stdout)
    assert Path("results.csv").read_bytes() == before
    shown = mlplr("reproduce-table3 --folds 3 --jobs 1").stdout
    assert "IBLR" in shown and "SSGA" not in shown
    assert len(read_results(Path("results.csv"))) == 2 * 11 * 3


def test_figure_1_and_the_claims():
    mlplr("reproduce-figure1 --folds 2 --curve-repeats 2 --plot figure.svg")
    assert "<svg" in Path("figure.svg").read_text(encoding="utf-8")
    assert "Friedman" in mlplr("check-claims --folds 2 --repeats 2 --jobs 1").stdout


@pytest.mark.parametrize("command", ["run --dataset iris --method LA", "datasets", "methods"])
def test_every_format(command):
    assert json.loads(mlplr(f"{command} --format json").stdout)
    rows = list(csv.reader(io.StringIO(mlplr(f"{command} --format csv").stdout)))
    assert len(rows) > 1 and len({len(row) for row in rows}) == 1
    assert "\\toprule" in mlplr(f"{command} --format latex").stdout
    assert "|" in mlplr(f"{command} --format markdown").stdout
    assert max(map(len, mlplr(command).stdout.splitlines()[:-3])) <= 100


def test_overwrite_spares_every_file_but_out():
    mlplr("run --dataset iris --method GA --out results.csv")
    content = Path("results.csv").read_bytes()
    assert "choose another --rivals" in mlplr("check-claims --seed 1 --overwrite", 1).stderr
    assert "is a results file" in mlplr("train --dataset iris --out results.csv", 1).stderr
    assert Path("results.csv").read_bytes() == content


def test_a_list_of_methods_may_be_longer_than_a_file_name():
    methods = ",".join(f"GA(epochs=1,hidden={hidden},restarts=1)" for hidden in range(1, 13))
    mlplr(f"run --dataset iris,wine --folds 2 --method '{methods}' --out r.csv")
    assert "12 methods, 2 datasets" in mlplr("stats r.csv --dataset paper").stdout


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
    assert "their_rankers:Fragile failed on wine" in result.stderr
    assert re.search(r"wine +CA +0\.\d", result.stdout)


def test_exported_folds_are_the_ones_that_methods_meet():
    Path("s.toml").write_text('datasets = ["wine"]\nmethods = ["constant"]', encoding="utf-8")
    mlplr("study s.toml --seed 3 --repeats 2 --export-folds folds.csv")
    mlplr("study s.toml --seed 3 --repeats 2 --jobs 1")
    folds, wine = pd.read_csv("folds.csv"), load_dataset("wine")
    for row in read_results(Path("results.csv")).itertuples():
        test = folds[folds["repeat"] == row.repeat]["fold"].to_numpy() == row.fold
        ranker = ConstantRanker().fit(wine.X[~test], wine.y[~test])
        assert ranker.score(wine.X[test], wine.y[test]) == pytest.approx(row.tau)


@pytest.fixture
def survey():
    rows = [f"={i:03},{i % 7},{'ab'[i % 2]},{['-x>y', 'y>-x'][i % 2]}\n" for i in range(20)]
    Path("survey.csv").write_text("".join(["who,age,kind,ranking\n", *rows]), encoding="utf-8")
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
    ("command", "message"),
    [
        ("run --dataset vowel --method CA", "vowel is not in .*datasets fetch"),
        ("reproduce-table2 --dataset vowel", "vowel is not in"),
        ("datasets fetch", "authorship is not in .*also missing: bodyfat"),
        ("run --dataset iris --method CA --folds 1", "--folds"),
        ("run --dataset iris --method CA --set epochs", "has no value"),
        ("run --dataset iris --method CA --metric regret", "regret needs scores"),
        ("run --dataset absent.csv --method CA", "absent.csv"),
        ("run {survey} --method CA --folds 21", "20 rows, too few for 21 folds"),
        ("run {survey} --method CA --out survey.csv --overwrite", "also an input"),
        ("run --dataset iris --method CA --out survey.csv", "not a results file"),
        ("run --dataset iris --method CA --out survey.csv/r.csv", "survey.csv"),
        ("train {survey} --out ./survey.csv", "also an input"),
        ("train {survey} --out survey.csv/model", "not a writable folder"),
        ("train --dataset iris --out survey.csv", "a name for a table"),
        ("predict model survey.csv --out book.xlsx", "writes no spreadsheets"),
        ("predict survey.csv survey.csv", "not a model"),
        ("study absent.toml", "absent.toml"),
    ],
)
def test_bad_input_gets_one_line_and_loses_nothing(survey, command, message):
    content = Path("survey.csv").read_bytes()
    result = mlplr(command.format(survey=survey), status=2 if message == "--folds" else 1)
    assert re.fullmatch(f"Error: .*{message}.*\n", result.stderr)
    assert not result.stdout
    assert Path("survey.csv").read_bytes() == content


def test_the_tutorial_runs_as_written():
    shutil.copytree(ROOT / "data", "data")
    tutorial = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8").replace("\\\n", "")
    commands = re.findall(r"^mlplr (.*)", tutorial, re.MULTILINE)
    assert len(commands) >= 4
    for command in commands:
        mlplr(command)
    predictions = pd.read_csv("predictions.csv", dtype=str)
    new = pd.read_csv("data/new-screen.csv", dtype=str)
    assert predictions["substrate"].equals(new["substrate"])
    assert predictions["ranking"].str.count(">").min() == 3


def test_globs_are_not_expanded_on_windows(monkeypatch):
    seen = {}
    monkeypatch.setattr("click.Command.main", lambda *_, **options: seen.update(options))
    main.main([])
    assert seen == {"windows_expand_args": False}
