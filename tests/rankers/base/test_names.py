"""Whatever takes two tables matches their columns by name, or refuses them."""

import numpy as np
import pandas as pd
import pytest
from synthetic import quick_ranker, scored_dataset

from mlplr import Dataset, ForestRanker, InputError, gap_closed, kendall_tau, regret

pytestmark = pytest.mark.filterwarnings("error")

DATA = scored_dataset()
X, Y = DATA.frames()
SCORES = pd.DataFrame(DATA.scores, Y.index, Y.columns)
# Users filter this warning by its text, so the wording is part of the behaviour.
SCIKIT_LEARNS_WARNING = "X does not have valid feature names"
TRAINING_SCORES = SCORES + np.array([9, 0, 0])
NAMES = DATA.feature_names, DATA.label_names


def fitted(X=X, y=Y, scores=SCORES, **metadata):
    ranker = ForestRanker(trees=3, objective="regret", random_state=0)
    return ranker.fit(X, y, scores=scores, **metadata)


# Each call takes two tables of labels, and first passes one of them through `change`.
CALLS = {
    "fit": lambda change: fitted(scores=change(SCORES)).predict(X),
    "score y": lambda change: quick_ranker("CC").fit(X, Y).score(X, change(Y)),
    "score scores": lambda change: fitted().score(X, Y, scores=change(SCORES)),
    "tau": lambda change: kendall_tau(Y, change(Y)),
    "regret": lambda change: regret(SCORES, change(Y)),
    "gap_closed y_pred": lambda change: gap_closed(SCORES, change(Y), SCORES),
    "gap_closed training": lambda change: gap_closed(SCORES, 4 - Y, change(TRAINING_SCORES)),
    "dataset y": lambda change: Dataset("toy", X, change(Y), *NAMES).y,
    "dataset scores": lambda change: Dataset("toy", X, Y, *NAMES, change(SCORES)).scores,
}
each_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


@each_call
def test_labels_are_matched_by_name_and_else_by_position(call):
    expected = call(lambda table: table)
    assert np.array_equal(call(lambda table: table.iloc[:, ::-1]), expected)
    assert np.array_equal(call(lambda table: table.to_numpy()), expected)
    assert np.array_equal(call(lambda table: pd.DataFrame(table.to_numpy())), expected)


@each_call
def test_one_other_name_is_refused(call):
    with pytest.raises(InputError, match=r"'c'.*'see'"):
        call(lambda table: table.iloc[:, ::-1].rename(columns={"c": "see"}))


@pytest.mark.parametrize("name", sorted(CALLS.keys() - {"gap_closed training"}))
def test_rows_in_another_order_are_refused(name):
    with pytest.raises(InputError, match=r"\.loc"):
        CALLS[name](lambda table: table[::-1])


def test_groups_in_another_order_are_refused():
    with pytest.raises(InputError, match=r"groups\.loc"):
        fitted(groups=pd.Series(np.arange(60) // 6)[::-1])


def test_frames_that_are_shuffled_alike_are_fine():
    rows = np.random.default_rng(0).permutation(60)
    ranker = quick_ranker("CC").fit(X.iloc[rows], Y.iloc[rows])
    assert ranker.score(X.iloc[rows], Y.iloc[rows]) == pytest.approx(ranker.score(X, Y))
    assert gap_closed(SCORES, Y, SCORES.iloc[rows]) == 1


@pytest.mark.parametrize("y", [DATA.y, pd.DataFrame(DATA.y)])
def test_a_model_without_label_names_goes_by_position(y):
    ranker = fitted(y=y, scores=DATA.scores)
    expected = ranker.score(X, DATA.y, scores=DATA.scores)
    assert ranker.score(X, Y, scores=SCORES.iloc[:, ::-1]) == expected


def test_a_dataset_matches_its_features_and_may_rename_all_columns():
    assert np.array_equal(Dataset("toy", X.iloc[:, ::-1], Y, *NAMES).X, DATA.X)
    renamed = Dataset("toy", X, Y, ["u", "v"], ["A", "B", "C"], SCORES.iloc[:, ::-1])
    assert np.array_equal(renamed.y, DATA.y)
    assert np.array_equal(renamed.scores, DATA.scores)


def test_features_may_be_named_by_numbers():
    years = X.set_axis([2020, 2021], axis=1)
    assert np.array_equal(fitted(years).predict(years.iloc[:, ::-1]), fitted().predict(X))


@pytest.mark.parametrize("name", ["CC", "TunedRanker"])
def test_an_array_after_a_fit_on_a_frame_gets_scikit_learns_warning(name):
    ranker = quick_ranker(name).fit(X, Y)
    with pytest.warns(UserWarning, match=SCIKIT_LEARNS_WARNING) as caught:
        assert np.array_equal(ranker.predict(DATA.X), ranker.predict(X))
    assert len(caught) == 1
