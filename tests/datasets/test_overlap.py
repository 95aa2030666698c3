"""A test set is not scored on copies of training rows."""

import re
from pathlib import Path

import pandas as pd
import pytest
from commands import mlplr, prose
from files import READING, save_and_load

from mlplr import load_dataset

pytestmark = pytest.mark.usefixtures("in_a_copy_of_the_cases")


def test_training_rows_are_not_tested_when_rounded_or_marked_in_a_column():
    training = pd.read_csv("overlap-train.csv")
    test = pd.read_csv("overlap-test.csv")
    both = pd.concat([training.assign(split="train"), test.assign(split="test")])
    data = save_and_load(both, fold_column="split")
    assert (data.test_overlap, (data.folds == 0).sum()) == (40, 10)
    test.round(dict.fromkeys(test.filter(like="x"), 0)).to_csv("rounded.csv", index=False)
    assert load_dataset("overlap-train.csv", **READING, test="rounded.csv").test_overlap == 40


@pytest.mark.parametrize("has_ids", [True, False])
def test_training_rows_are_not_tested(has_ids):
    reading = READING if has_ids else READING | {"ignore": "id"}
    data = load_dataset("overlap-train.csv", **reading, test="overlap-test.csv")
    assert (data.test_overlap, data.test.rows_in_file.tolist()) == (40, list(range(40, 50)))


def test_rows_that_are_alike_by_chance_are_tested():
    for name in ("a.csv", "b.csv"):
        Path(name).write_text("size,ranking\n" + "1,a>b\n2,b>a\n" * 9, encoding="utf-8")
    assert len(load_dataset("a.csv", test="b.csv").test.y) == 18


def test_a_row_with_a_training_rows_id_and_features_is_not_tested():
    lines = [f"r{row},{row % 2},a>b\n" for row in range(12)]
    Path("a.csv").write_text("id,size,ranking\n" + "".join(lines[:8]), encoding="utf-8")
    Path("b.csv").write_text("id,size,ranking\n" + "".join(lines[5:]), encoding="utf-8")
    assert load_dataset("a.csv", test="b.csv").test.ids == ["r8", "r9", "r10", "r11"]
    summary = mlplr("run --dataset a.csv --test b.csv --method constant --jobs 1").stdout
    assert re.search(r"\b7\b.* b\.csv\W+3\b", prose(summary))
