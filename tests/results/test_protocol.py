"""Rows of another protocol are refused, with advice that never loses other rows."""

import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import mlplr
from files import read, write
from paths import CASES
from synthetic import scored_dataset

from mlplr import InputError, run_study
from mlplr.results.reading import read_results
from mlplr.results.schema import ADDED_IN_3

RUN = "run --dataset iris --folds 2 --jobs 1"


def test_the_advice_computes_one_dataset_again_and_keeps_the_others():
    shutil.copy(CASES / "halides.csv", "halides.csv")
    halides = '{path = "halides.csv", scores = "y *", best = "high"}'
    write("s.toml", f'datasets = ["iris", {halides}]\nmethods = ["constant"]\njobs = 1')
    mlplr("study s.toml")
    iris = read_results(Path("results.csv")).query("dataset == 'iris'").reset_index(drop=True)
    pd.read_csv("halides.csv")[1:].to_csv("halides.csv", index=False)
    advice = re.search(r"--dataset \S+ --overwrite", mlplr("study s.toml", 1).stderr)
    mlplr(f"study s.toml {advice[0]}")
    assert "20 of 20" in mlplr("study s.toml").stderr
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


@pytest.mark.parametrize("is_old", [True, False])
def test_rows_of_release_1_1_name_the_flag_that_gives_its_reading(is_old):
    write("t.csv", "dose,ranking\n" + "".join(f"{n % 4} mg,a>b\n" for n in range(8)))
    run = "run --dataset t.csv --method constant --folds 2 --shuffle --jobs 1 --out r.csv"
    mlplr(f"{run} --text dose")
    if is_old:
        rows = pd.read_csv("r.csv", dtype=str).drop(columns=list(ADDED_IN_3))
        rows.to_csv("r.csv", index=False)
    assert ("--text COLUMNS" in mlplr(run, 1).stderr) == is_old


def test_shuffled_rows_name_the_flag_that_gives_their_folds():
    study = {"methods": ["constant"], "folds": 2, "jobs": 1, "out": "r.csv"}
    run_study(study, datasets=[scored_dataset(), "iris"])
    with pytest.raises(InputError, match=r"--shuffle.*shuffle = true"):
        run_study(study, datasets=[scored_dataset(groups=np.arange(60) % 12)])
    for dataset in ("toy", "iris"):
        mlplr(f"report r.csv --dataset {dataset}")
        assert ("--shuffle" in read("report/index.html")) == (dataset == "toy")


def test_another_split_is_no_reason_to_discard_other_methods():
    study = {"folds": 2, "jobs": 1, "out": "r.csv"}
    run_study(study, datasets=[scored_dataset()], methods=["constant", "LA"])
    with pytest.raises(InputError, match="--shuffle") as refusal:
        run_study(study, datasets=[scored_dataset(groups=np.arange(60) % 12)], methods=["LA"])
    assert "--overwrite" not in str(refusal.value)


def test_a_damaged_results_file_keeps_its_other_datasets_under_overwrite():
    mlplr(f"{RUN} --dataset wine --method constant --out r.csv")
    pd.read_csv("r.csv", dtype=str).to_csv("r.csv", sep=";", index=False)
    before = read("r.csv")
    mlplr(f"{RUN} --method constant --out r.csv --overwrite", 1)
    assert read("r.csv") == before
