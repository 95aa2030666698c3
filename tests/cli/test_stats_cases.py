"""`stats` reads the tables of scores that other tools write."""

import json
from pathlib import Path

import pytest
from commands import mlplr

pytestmark = pytest.mark.usefixtures("in_a_copy_of_the_cases")


@pytest.mark.parametrize(
    ("arguments", "n_datasets"),
    [
        ("corner.csv --no-transpose", 10),
        ("long-framework.csv --metric result --dataset-column task --method-column framework", 4),
        (
            "long-weka.csv --metric Percent_correct --dataset-column Key_Dataset --method-column 4",
            4,
        ),
        ("runs.arff --lower-is-better", 6),
    ],
)
def test_the_table_is_read(arguments, n_datasets):
    found = json.loads(mlplr(f"stats {arguments} --format json").stdout)
    assert (len(found["scores"]), list(found["average_ranks"].values())) == (n_datasets, [1, 2, 3])


def test_no_table_is_transposed_silently():
    assert "--no-transpose" in mlplr("stats corner.csv", 1).stderr
    Path("t.csv").write_text("Algorithm,x,y\nA,0.5,0.7\nB,0.2,0.6\n", encoding="utf-8")
    # The output quotes the first cell, which is why the rows are read as methods.
    assert "Algorithm" in mlplr("stats t.csv").stdout
    found = json.loads(mlplr("stats t.csv --format json").stdout)
    assert found["average_ranks"] == {"A": 1, "B": 2}
    for arguments in (
        "long-framework.csv --metric result",
        "long-weka.csv --metric Percent_correct",
        "long-weka.csv",
    ):
        error = mlplr(f"stats {arguments}", 1).stderr
        assert "--dataset-column" in error and "--method-column" in error
