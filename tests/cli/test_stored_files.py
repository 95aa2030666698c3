"""No command loses a file or a row that is not its own, and none reuses a stale one."""

import importlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import mlplr
from frames import UNANIMOUS
from matplotlib.figure import Figure
from paths import CASES, ROOT
from synthetic import scored_dataset

from mlplr import InputError, run_study
from mlplr.report.canvas import is_own_figure
from mlplr.results.integrity import _digests
from mlplr.results.reading import read_results
from mlplr.results.schema import ADDED_IN_3, IN_USER_UNITS

READING = "--scores 'y *' --best high --folds 2 --jobs 1"
TRAIN = f"train --dataset halides.csv {READING} --method constant --no-estimate"
RUN = "run --dataset iris --folds 2 --jobs 1"


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


def read(name):
    return Path(name).read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def inputs(in_a_new_folder):
    for name in ("halides.csv", "halides-new.csv"):
        shutil.copy(CASES / name, name)
    write("s.toml", 'datasets = ["iris"]\nmethods = ["constant"]\njobs = 1')
    write("scores.csv", UNANIMOUS)


@pytest.mark.parametrize(
    ("command", "name", "has_flag"),
    [
        (f"{TRAIN} --out theirs", "theirs", True),
        ("predict m halides-new.csv --out theirs", "theirs", True),
        ("report scores.csv --dataset d1", "report/index.html", True),
        ("report scores.csv --dataset d1", "report/tests.tex", True),
        (f"{RUN} --method constant --predictions theirs --overwrite", "theirs", False),
        ("study s.toml --export-folds theirs --overwrite", "theirs", False),
        ("stats scores.csv --plot theirs.png", "theirs.png", False),
    ],
)
def test_only_an_empty_file_or_own_output_is_replaced(command, name, has_flag):
    mlplr(f"{TRAIN} --out m")
    write(name, "id,ranking,size\n1,a>b,2\n")
    error = mlplr(command, 1).stderr
    assert str(Path(name)) in error and ("--overwrite" in error) == has_flag
    assert read(name) == "id,ranking,size\n1,a>b,2\n"
    if has_flag:
        mlplr(f"{command} --overwrite")
    write(name, "")
    mlplr(command)
    mlplr(command)


def test_overwrite_spares_inputs_and_results():
    mlplr(f"{TRAIN} --out m")
    mlplr(f"{RUN} --method constant --out r")
    for command in (f"{TRAIN} --out r", "predict m halides.csv --out r"):
        mlplr(f"{command} --overwrite", 1)
    mlplr("predict m halides.csv --out halides.csv --overwrite", 1)
    assert len(read_results(Path("r"))) == 2
    assert read("halides.csv") == read(CASES / "halides.csv")


def test_predict_knows_its_table_under_any_flags_but_not_with_a_users_column():
    mlplr(f"{TRAIN} --out m")
    predict = "predict m halides-new.csv --out p.csv"
    mlplr(f"{predict} --top 2 --probability --scores --expected --chances --exclude b")
    mlplr(predict)
    pd.read_csv("p.csv").assign(note="keep").to_csv("p.csv", index=False)
    mlplr(predict, 1)


def test_a_smaller_report_removes_only_the_released_reports_own_files():
    shutil.copytree(ROOT / "results" / "table3-report", "report")
    for name in ("notes.txt", "boxplot.svg"):
        write(f"report/{name}", "mine")
    shutil.copy("report/diagram.pdf", "report/kept.pdf")
    mlplr("report scores.csv --dataset d1")
    left = {"index.html", "scores.tex", "tests.tex", "notes.txt", "boxplot.svg", "kept.pdf"}
    assert {path.name for path in Path("report").iterdir()} == left


def test_released_figures_are_known_and_other_matplotlib_figures_are_not():
    released = [*ROOT.glob("results/**/*.svg"), *ROOT.glob("results/**/*.pdf")]
    assert released and all(map(is_own_figure, released))
    figure = Figure(figsize=(2, 2))
    figure.subplots().plot([1, 2])
    for name in ("f.svg", "f.pdf", "f.png"):
        figure.savefig(name, dpi=200)
        assert not is_own_figure(Path(name))


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
@pytest.mark.parametrize("unbuffered", ["1", ""])
def test_a_partial_write_to_standard_output_fails(unbuffered):
    script = (
        "import resource; from mlplr.cli import main\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))\n"
        "main(['stats', 'scores.csv', '--format', 'csv'])"
    )
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"}
    with Path("out").open("wb") as out:
        command = [sys.executable, "-c", script]
        ended = subprocess.run(command, stdout=out, stderr=subprocess.PIPE, env=environment)
    assert (ended.returncode, Path("out").stat().st_size) == (1, 100)
    assert b"Traceback" not in ended.stderr


def test_an_edited_subclass_is_computed_again(monkeypatch):
    source = "from mlplr import ConstantRanker\n\nclass Mine(ConstantRanker):\n    pass\n"
    run = f"{RUN} --method edited:Mine --out r.csv"
    monkeypatch.syspath_prepend(Path.cwd())
    for text, reused in [(source, 0), (source, 2), (f"{source}    size = 1\n", 0)]:
        write("edited.py", text)
        sys.modules.pop("edited", None)
        assert f"Reused {reused} of 2" in mlplr(run).stderr
    pd.read_csv("r.csv", dtype=str).drop(columns="source_digest").to_csv("r.csv", index=False)
    assert "Reused 0 of 2" in mlplr(run).stderr
    del sys.modules["edited"]


def test_a_negated_copy_gets_the_figures_of_a_fresh_run():
    run = f"run --dataset halides.csv {READING} --method constant"
    mlplr(f"{run} --out r.csv")
    table = pd.read_csv("halides.csv")
    table[["y a", "y b", "y c"]] *= -1
    table.to_csv("halides.csv", index=False)
    for out in ("r.csv", "fresh.csv"):
        mlplr(f"{run} --best low --out {out}")
    assert pd.read_csv("r.csv")[IN_USER_UNITS].equals(pd.read_csv("fresh.csv")[IN_USER_UNITS])


def test_rows_that_an_older_format_rounded_away_are_never_used():
    shutil.copy(CASES / "tiny-scores.csv", "t.csv")
    run = f"run --dataset t.csv {READING} --method constant --out r.csv"
    mlplr(run)
    fresh = read_results(Path("r.csv"))
    old = fresh.drop(columns=list(ADDED_IN_3)).round(12)
    old["seal"] = [f"s{digest}" for digest in _digests(old.loc[:, "tau":"virtual_best"])]
    old.to_csv("r.csv", index=False)
    mlplr("stats r.csv")
    mlplr("stats r.csv --metric regret", 1)
    mlplr(run)
    assert read_results(Path("r.csv"))[IN_USER_UNITS].equals(fresh[IN_USER_UNITS])


def test_runs_share_a_predictions_file_and_a_users_column_is_never_lost():
    for method in ("LA", "constant", "LA"):
        mlplr(f"{RUN} --method {method} --predictions p.csv")
    lines = pd.read_csv("p.csv")
    assert lines["method"].value_counts().to_dict() == {"LA": 150, "constant": 150}
    lines.assign(note="keep").to_csv("p.csv", index=False)
    mlplr(f"{RUN} --method LA --predictions p.csv", 1)
    assert "note" in pd.read_csv("p.csv")


def test_the_advice_computes_one_dataset_again_and_keeps_the_others():
    own = '{path = "halides.csv", scores = "y *", best = "high"}'
    write("s.toml", f'datasets = ["iris", {own}]\nmethods = ["constant"]\njobs = 1')
    mlplr("study s.toml")
    iris = read_results(Path("results.csv")).query("dataset == 'iris'").reset_index(drop=True)
    pd.read_csv("halides.csv")[1:].to_csv("halides.csv", index=False)
    advice = re.search(r"--dataset \S+ --overwrite", mlplr("study s.toml", 1).stderr)
    mlplr(f"study s.toml {advice[0]}")
    assert "Reused 20 of 20" in mlplr("study s.toml").stderr
    assert read_results(Path("results.csv")).head(10).equals(iris)
    pd.read_csv("halides.csv")[1:].to_csv("halides.csv", index=False)
    run_study("s.toml", datasets=["halides"], out="results.csv", overwrite=True)
    assert len(read_results(Path("results.csv"))) == 20


@pytest.mark.parametrize("stored", ["--dataset wine --method constant", "--method constant,LA"])
def test_overwrite_is_not_advised_where_other_rows_would_go_but_still_changes_the_seed(stored):
    mlplr(f"{RUN} {stored} --out r.csv")
    run = f"{RUN} --method constant --seed 1 --out r.csv"
    assert "--overwrite" not in mlplr(run, 1).stderr
    mlplr(f"{run} --overwrite")
    assert read_results(Path("r.csv"))["seed"].tolist() == [1, 1]


def test_shuffled_rows_name_the_flag_that_gives_their_folds():
    study = {"methods": ["constant"], "folds": 2, "jobs": 1, "out": "r.csv"}
    run_study(study, datasets=[scored_dataset(), "iris"])
    with pytest.raises(InputError, match=r"--shuffle.*shuffle = true"):
        run_study(study, datasets=[scored_dataset(groups=np.arange(60) % 12)])
    for dataset in ("toy", "iris"):
        mlplr(f"report r.csv --dataset {dataset}")
        assert ("--shuffle" in read("report/index.html")) == (dataset == "toy")


def test_a_damaged_results_file_keeps_its_other_datasets_under_overwrite():
    mlplr(f"{RUN} --dataset wine --method constant --out r.csv")
    pd.read_csv("r.csv", dtype=str).to_csv("r.csv", sep=";", index=False)
    before = read("r.csv")
    mlplr(f"{RUN} --method constant --out r.csv --overwrite", 1)
    assert read("r.csv") == before


def test_predictions_of_more_repeats_stay_and_those_of_other_folds_are_not_replaced():
    run = f"{RUN} --method constant --predictions p.csv"
    mlplr(f"{run} --repeats 3")
    mlplr(run)
    assert len(pd.read_csv("p.csv")) == 450
    before = read("p.csv")
    assert "--predictions" in mlplr(f"{run} --seed 1", 1).stderr
    assert read("p.csv") == before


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
    assert "Reused 0 of 2" in mlplr(run).stderr
    assert "Reused 2 of 2" in mlplr(run).stderr
    del sys.modules["factory"]


def test_another_split_is_no_reason_to_discard_other_methods():
    study = {"folds": 2, "jobs": 1, "out": "r.csv"}
    run_study(study, datasets=[scored_dataset()], methods=["constant", "LA"])
    with pytest.raises(InputError, match="--shuffle") as refusal:
        run_study(study, datasets=[scored_dataset(groups=np.arange(60) % 12)], methods=["LA"])
    assert "--overwrite" not in str(refusal.value)
