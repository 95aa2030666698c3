"""Which columns become features, and which are ids or repeat the target."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_equal
from synthetic import rankings

from mlplr.errors import InputError
from mlplr.rankings.notation import write_rankings

nan = np.nan
HIGH = {"scores": "yield *", "best": "high"}


def test_categorical_features(read):
    content = "x,hue,zip,r\n1,red,10,a>b\n?,RED,20,b>a\n3,,10,a>b\n4,red,10,a>b\n5,None,20,a>b\n"
    assert_equal(
        read(content, text="zip").X.to_dict("list"),
        {
            "x": [1, nan, 3, 4, 5],
            "hue": ["red", "red", nan, "red", "None"],
            "zip": ["10", "20", "10", "10", "20"],
        },
    )
    assert read(content, text="hue").X["hue"][1] == "RED"


@pytest.fixture
def survey():
    X, y = rankings(n_samples=40, n_features=2, n_labels=3)
    return pd.DataFrame({"u": X[:, 0], "v": X[:, 1], "ranking": write_rankings(y, "abc")}), y


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("ID", [str(row // 2) for row in range(40)]),
        ("sample_id", [str(row * 7) for row in range(40)]),
        ("substrate", [f"{row * 3:03}" for row in range(40)]),
        ("person", [f"=P{row}" for row in range(40)]),
        ("respondent", [str(row + 1) for row in range(40)]),
        ("", [str(row) for row in range(40)]),
    ],
)
def test_ids_are_not_features_and_keep_their_spelling(read, survey, name, ids):
    table = survey[0]
    table.insert(0, name, ids)
    data = read(table)
    assert (data.feature_names, data.id_name, data.ids) == (["u", "v"], name or "id", ids)
    if name:
        assert read(table, keep=name).feature_names == [name, "u", "v"]


COPIES = {
    "positions from 0": lambda y: dict(zip("abc", y.T - 1, strict=True)),
    "positions by other names": lambda y: dict(zip("pqr", y.T, strict=True)),
    "ordering": lambda y: dict(zip("pqr", y.argsort().T, strict=True)),
    "scores": lambda y: {f"yield {n}": 90 / y[:, j] for j, n in enumerate("abc")},
    "one position": lambda y: {"rank_b": y[:, 1]},
    "winner": lambda y: {"best": np.array(list("ABC"))[y.argmin(axis=1)]},
    "text": lambda y: {"again": write_rankings(y, ["L1", "L2", "L3"])},
}


@pytest.mark.parametrize("copy", COPIES)
def test_copies_of_the_target_are_not_features(read, survey, copy, caplog):
    caplog.set_level("INFO", "mlplr")
    table, y = survey
    columns = COPIES[copy](y)
    assert read(table.assign(**columns)).feature_names == ["u", "v"]
    assert "--keep" in caplog.text
    assert read(table.assign(**columns), keep=list(columns)).feature_names == ["u", "v", *columns]


def test_summaries_of_the_scores_are_not_features(read, survey):
    scores = pd.DataFrame(np.random.default_rng(0).random((40, 3))).add_prefix("yield ")
    table = survey[0][["u"]].assign(top=scores.max(axis=1), all=scores.mean(axis=1)).join(scores)
    assert read(table, **HIGH).feature_names == ["u"]


def test_features_that_only_predict_the_target_stay(read):
    X = np.random.default_rng(0).random((40, 3))
    table = pd.DataFrame(X, columns=["x1", "x2", "x3"]).assign(
        a=X[::-1, 0],
        group=np.where(X[:, 0] > X[:, 1], "age>30", "age<=30"),
        ranking=write_rankings(X, "abc"),
    )
    assert read(table).feature_names == ["x1", "x2", "x3", "a", "group"]


@pytest.mark.parametrize("summary", ["max", "min", "mean", "sum"])
def test_a_summary_of_the_scores_is_not_a_label(read, summary):
    table = pd.DataFrame(np.random.default_rng(0).integers(100, size=(30, 4)), columns=list("xabc"))
    table["all"] = table[list("abc")].agg(summary, axis=1).round(2)
    table = table.set_axis(["x", "yield a", "yield b", "yield c", "yield all"], axis=1)
    with pytest.raises(InputError, match=f"(?s){summary}.*--ignore 'yield all'"):
        read(table, **HIGH)
    assert read(table, **HIGH, ignore="yield all").label_names == ["a", "b", "c"]
