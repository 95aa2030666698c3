import numpy as np
import pytest

from mlplr import ConstantRanker, Dataset, InputError
from mlplr.rankings.validation import check_rankings

nan = np.nan


@pytest.mark.parametrize(
    "y", [[1, 2, 3], [[1], [1]], [[42, 48]], [[1, -1]], [[1, np.inf]], [[0.3, 0.7]], [["a", "b"]]]
)
def test_what_cannot_be_positions_is_refused(y):
    with pytest.raises(InputError):
        check_rankings(y)


def test_one_row_of_ratings_among_many_is_refused():
    X = np.zeros((1200, 1))
    y = np.tile([1, 2, 2, 4, 5], (1200, 1))
    y[701] = [5, 5, 4, 2, 2]
    with pytest.raises(InputError, match=r"y\[701\].*scores_to_ranks"):
        ConstantRanker().fit(X, y)
    with pytest.raises(InputError, match=r"y\[701\].*scores_to_ranks"):
        Dataset("toy", X, y, ["x"], list("abcde"))


@pytest.mark.parametrize("first_position", [0, 1])
@pytest.mark.parametrize(
    "row", [[1, 1, 2, 3], [1, 1, 3, 4], [1.5, 1.5, 3, 4], [2, 2, 3, 4], [1, 3, 3, nan]]
)
def test_every_rule_for_ties_is_read(row, first_position):
    y = np.array([[1, 2, 3, 4], row]) - 1 + first_position
    assert ConstantRanker().fit([[0], [1]], y).predict([[0]])[0, 0] == 1


def test_a_ranking_may_have_lost_a_label():
    y = np.array([[0, 2, 3, 1], [1, 2, 3, 0]])[:, :3]
    assert ConstantRanker().fit([[0], [1]], y).predict([[0]]).tolist() == [[1, 2, 3]]
