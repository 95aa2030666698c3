import numpy as np
import pytest
from duels import uneven_duels, zermelo

from mlplr.rankings.duels import Duels, are_duels, bradley_terry, duel_outcomes
from mlplr.report.consensus import consensus_ranking, mean_borda_votes

NAN = np.nan


def consensus(y):
    y = np.array(y, dtype=float)
    return consensus_ranking(y, mean_borda_votes(y))[0].tolist()


@pytest.mark.parametrize(
    ("largest_row", "n_labels", "expected"),
    [
        (1, 5, False),
        (2, 2, False),
        (2, 3, True),
        (3, 5, False),
        (3, 6, True),
        (8, 40, True),
        (9, 40, False),
    ],
)
def test_the_largest_row_decides_what_counts_as_duels(largest_row, n_labels, expected):
    y = np.full((2, n_labels), NAN)
    y[0, -1] = 1
    y[1, :largest_row] = np.arange(largest_row) + 1
    assert are_duels(y) is expected


def test_a_heat_is_a_duel_between_each_two_of_its_labels():
    y = np.array([[2, NAN, 1, 2], [NAN, 1, NAN, NAN], [1, 2, NAN, NAN]])
    duels = Duels.from_positions(y)
    found = sorted(zip(duels.row, duels.first, duels.second, duels.won, strict=True))
    assert found == [(0, 0, 2, 0), (0, 0, 3, 0.5), (0, 2, 3, 1), (2, 0, 1, 1)]


@pytest.mark.parametrize("n_labels", [5, 40])
def test_the_utilities_and_the_consensus_are_those_of_a_literal_fit(n_labels):
    _, y = uneven_duels(3000, n_labels, tie_rate=0.1)
    expected = zermelo(y)
    np.testing.assert_allclose(bradley_terry(Duels.from_positions(y)), expected, atol=0.02)
    assert np.argsort(consensus(y)).tolist() == np.argsort(-expected).tolist()
    assert np.argsort(-mean_borda_votes(y)).tolist() == np.argsort(-expected).tolist()


def test_the_consensus_of_single_wins_along_a_chain_is_the_chain():
    y = np.full((99, 100), NAN)
    np.fill_diagonal(y, 1)
    np.fill_diagonal(y[:, 1:], 2)
    assert consensus(y) == list(range(1, 101))


def test_labels_with_the_same_record_tie():
    assert consensus([[1, 2, NAN], [1, NAN, 2], [NAN, 1, 1]]) == [1, 2, 2]


def test_a_lopsided_pair_ties_less_often():
    outcomes = duel_outcomes(np.log([[1.0, 1.0], [19.0, 1.0]]), tie_rate=0.2)
    np.testing.assert_allclose(outcomes[:, :, 0], [[0.4, 0.2, 0.4], [0.9, 0.1, 0]], atol=1e-12)
