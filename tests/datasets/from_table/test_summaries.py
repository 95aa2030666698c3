"""A label is not taken for a statistic of the others because scores are tied or huge."""

import numpy as np
import pandas as pd
import pytest
from paths import CASES

from mlplr import load_dataset
from mlplr.errors import InputError

LOW = {"scores": "y *", "best": "low"}


def table_of(scores):
    table = pd.DataFrame(scores, columns=["y a", "y b", "y c"])
    return table.assign(x=np.random.default_rng(1).random(len(table)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["all-tied.csv", "huge-timeouts.csv"])
def test_tied_and_huge_scores_are_read(name):
    assert load_dataset(CASES / name, **LOW).y.shape == (36, 3)


def test_scores_that_differ_little_within_rows_are_read(read):
    rng = np.random.default_rng(0)
    scores = rng.uniform(0, 1e4, (200, 1)) + rng.random((200, 3))
    assert read(table_of(scores), **LOW).y.shape == (200, 3)


def test_scores_that_are_tied_in_all_rows_but_one_are_read(read):
    scores = np.random.default_rng(0).random((30, 1)).repeat(3, axis=1)
    scores[0, 2] /= 2
    assert read(table_of(scores), **LOW).y.shape == (30, 3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("statistic", "timeout"), [("max", 1.7e308), ("mean", 1e9), ("sum", 1e9)])
def test_a_statistic_is_found_among_ties_and_timeouts(read, statistic, timeout):
    scores = np.random.default_rng(0).random((60, 3))
    scores[:35] = scores[:35, :1]
    scores[-3:, 1] = timeout
    table = table_of(scores)
    table["y d"] = table.filter(like="y ").agg(statistic, axis=1)
    with pytest.raises(InputError, match="--ignore 'y d'"):
        read(table, **LOW)
