"""No command replaces a file, or lines of one, that it did not write itself."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from commands import mlplr
from files import read, write
from frames import UNANIMOUS
from paths import CASES, ROOT

from mlplr.results.reading import read_results

READING = "--scores 'y *' --best high --folds 2 --jobs 1"
TRAIN = f"train --dataset halides.csv {READING} --method constant --no-estimate"
RUN = "run --dataset iris --folds 2 --jobs 1"


@pytest.fixture(autouse=True)
def inputs(in_a_new_folder):
    for name in ("halides.csv", "halides-new.csv"):
        shutil.copy(CASES / name, name)
    write("s.toml", 'datasets = ["iris"]\nmethods = ["constant"]\njobs = 1')
    write("scores.csv", UNANIMOUS)


@pytest.mark.parametrize(
    ("command", "name", "offers_overwrite"),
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
def test_only_an_empty_file_or_own_output_is_replaced(command, name, offers_overwrite):
    mlplr(f"{TRAIN} --out m")
    write(name, "id,ranking,size\n1,a>b,2\n")
    error = mlplr(command, 1).stderr
    assert str(Path(name)) in error and ("--overwrite" in error) == offers_overwrite
    assert read(name) == "id,ranking,size\n1,a>b,2\n"
    if offers_overwrite:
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
    remaining = {"index.html", "scores.tex", "tests.tex", "notes.txt", "boxplot.svg", "kept.pdf"}
    assert {path.name for path in Path("report").iterdir()} == remaining


def test_runs_share_a_predictions_file_and_a_users_column_is_never_lost():
    for method in ("LA", "constant", "LA"):
        mlplr(f"{RUN} --method {method} --predictions p.csv")
    lines = pd.read_csv("p.csv")
    assert lines["method"].value_counts().to_dict() == {"LA": 150, "constant": 150}
    lines.assign(note="keep").to_csv("p.csv", index=False)
    mlplr(f"{RUN} --method LA --predictions p.csv", 1)
    assert "note" in pd.read_csv("p.csv")


def test_predictions_of_more_repeats_stay_and_those_of_other_folds_are_not_replaced():
    run = f"{RUN} --method constant --predictions p.csv"
    mlplr(f"{run} --repeats 3")
    mlplr(run)
    assert len(pd.read_csv("p.csv")) == 450
    before = read("p.csv")
    assert "--predictions" in mlplr(f"{run} --seed 1", 1).stderr
    assert read("p.csv") == before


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
        process = subprocess.run(command, stdout=out, stderr=subprocess.PIPE, env=environment)
    assert (process.returncode, Path("out").stat().st_size) == (1, 100)
    assert b"Traceback" not in process.stderr
