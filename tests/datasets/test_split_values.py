"""How the values in a column of folds, groups, ids or times are understood."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from files import READING, save_and_load

from mlplr import InputError, load_dataset, run_study

pytestmark = pytest.mark.usefixtures("in_a_copy_of_the_cases")


@pytest.mark.parametrize("others", [["train"], ["Training", "valid"]])
def test_only_the_rows_marked_test_are_tested(others):
    table = pd.read_csv("train-test.csv")
    is_test = table["split"] == "test"
    table["split"] = np.where(is_test, "test", np.resize(others, len(table)))
    data = save_and_load(table, fold_column="split")
    rows = run_study(datasets=[data], methods=["constant"], predictions="p.csv", jobs=1)
    assert len(rows) == 1
    assert pd.read_csv("p.csv")["row"].tolist() == np.flatnonzero(is_test).tolist()


def test_keys_compare_as_values():
    assert len(set(load_dataset("group-spellings.csv", **READING, group="batch").groups)) == 20
    assert len(set(load_dataset("group-spellings.csv", **READING, id="batch").groups)) == 20
    assert len(set(load_dataset("group-dates.csv", **READING, group="s").groups)) == 8
    assert len(set(load_dataset("fold-spellings.csv", **READING, fold_column="s").folds)) == 8
    long = "n,with,y 1\n3,a,1\n3.0,b,2\n007,a,2\n007,b,1\n7.50,a,1\n7.5,b,3\n7,a,1\n7,b,2\n"
    Path("long.csv").write_text(long, encoding="utf-8")
    Path("more.csv").write_text("n,x\n7.5,1\n3.00,2\n7,3\n007,4\n", encoding="utf-8")
    data = load_dataset("long.csv", **READING, id="n", label_column="with", join="more.csv")
    assert (data.ids, data.X[:, 0].tolist()) == (["3", "007", "7.50", "7"], [2, 4, 1, 3])


@pytest.mark.parametrize("dropped", ["none", "2020.1"])
def test_a_year_and_a_month_are_no_decimal(dropped):
    table = pd.read_csv("year-month.csv", dtype=str)
    with pytest.raises(InputError, match=r"'s'.*202\d\.\d\b.*202\d\.1\d"):
        save_and_load(table[~table["s"].isin([dropped, dropped.replace("2020", "2021")])], time="s")
