import math
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mlplr.analysis.published import published_table
from mlplr.analysis.scores import Scores
from mlplr.analysis.significance import Comparison, PairTest, holm, signed_rank_test


def random_scores(seed, n_datasets=12, n_methods=6):
    """Return rounded scores, which have ties."""
    rng = np.random.default_rng(seed)
    means = np.linspace(0, 2, n_methods)
    # Unequal noise makes the groups of the Wilcoxon test interleave.
    deviations = rng.choice([0.05, 1.5], n_methods)
    values = rng.normal(means, deviations, (n_datasets, n_methods)).round(1)
    return Scores(pd.DataFrame(values, columns=list("abcdefgh"[:n_methods])))


def test_known_values_of_the_papers_table():
    comparison = Comparison(Scores(published_table("table2")))
    ranks = {"CA": 1.4375, "LA": 1.6875, "SSGA": 3.3125, "WSGA": 4.3125, "IWSGA": 4.4375}
    assert comparison.average_ranks.to_dict() == ranks | {"GA": 5.8125}
    assert comparison.friedman.statistic == pytest.approx(66.107, abs=5e-4)
    assert comparison.iman_davenport.statistic == pytest.approx(71.375, abs=5e-4)
    differences = [round(comparison.critical_difference(alpha), 3) for alpha in (0.01, 0.05, 0.1)]
    assert differences == [2.225, 1.885, 1.712]


@pytest.mark.parametrize("seed", range(5))
def test_friedman_corrects_for_ties_as_scipy_does(seed):
    scores = random_scores(seed)
    expected = stats.friedmanchisquare(*scores.table.to_numpy().T)
    actual = Comparison(scores).friedman
    assert (actual.statistic, actual.p) == pytest.approx(tuple(expected))


@pytest.mark.parametrize("post_hoc", ["nemenyi", "wilcoxon"])
def test_a_table_of_ties_shows_no_difference(post_hoc):
    comparison = Comparison(Scores(pd.DataFrame(0.5, range(5), list("abc"))), post_hoc)
    assert (comparison.friedman.p, comparison.iman_davenport.p) == (1, 1)
    assert [test.p for test in comparison.wilcoxon] == [1, 1, 1]
    assert comparison.groups(0.05) == [["a", "b", "c"]]


@pytest.mark.parametrize("seed", range(8))
def test_signed_rank_equals_the_count_over_all_signs(seed):
    first, second = np.random.default_rng(seed).integers(0, 8, (2, 10))
    differences = (first - second)[first != second]
    ranks = stats.rankdata(abs(differences))
    statistic = ranks @ np.sign(differences)
    all_signs = product([-1, 1], repeat=len(differences))
    p = np.mean([abs(ranks @ signs) >= abs(statistic) for signs in all_signs])
    # Differences of tenths that should tie may not do so in floating point.
    actual = signed_rank_test(pd.Series(first / 10), pd.Series(second / 10))
    assert actual == pytest.approx((statistic, p))


@pytest.mark.parametrize("n_datasets", [6, 50, 80])
def test_signed_rank_equals_scipys_without_ties(n_datasets):
    rng = np.random.default_rng(n_datasets)
    first = pd.Series(rng.normal(0.3, 1, n_datasets))
    second = pd.Series(rng.normal(0, 1, n_datasets))
    _, p = signed_rank_test(first, second)
    assert p == pytest.approx(stats.wilcoxon(first, second).pvalue)


def test_holm_steps_down_and_never_falls():
    tests = holm([PairTest("a", "b", p) for p in (0.04, 0.01, 0.03, 0.7, 0.6)])
    assert [test.adjusted for test in tests] == pytest.approx([0.12, 0.05, 0.12, 1, 1])


def test_control_is_tested_on_average_ranks():
    tests = Comparison(Scores(published_table("table2"))).against("SSGA")
    z = (3.3125 - 1.4375) / math.sqrt(6 * 7 / (6 * 16))
    assert (tests[0].ahead, tests[0].behind, len(tests)) == ("CA", "SSGA", 5)
    assert tests[0].adjusted == pytest.approx(4 * math.erfc(z / math.sqrt(2)))
    assert (tests[-1].ahead, tests[-1].behind) == ("SSGA", "GA")


@pytest.mark.parametrize("post_hoc", ["nemenyi", "wilcoxon"])
@pytest.mark.parametrize("seed", range(12))
def test_groups_are_the_maximal_sets_without_a_difference(seed, post_hoc):
    comparison = Comparison(random_scores(seed, n_datasets=20, n_methods=7), post_hoc)
    differing_pairs = comparison.significant_pairs(0.05)
    alike = []
    for size in range(2, 8):
        for subset in map(set, combinations(comparison.methods, size)):
            if not any(subset.issuperset(pair) for pair in differing_pairs):
                alike.append(subset)
    maximal = [subset for subset in alike if not any(subset < other for other in alike)]
    assert differing_pairs
    assert sorted(map(sorted, comparison.groups(0.05))) == sorted(map(sorted, maximal))


def test_no_pair_differs_unless_the_friedman_test_rejects():
    # b is always just behind a, and c and d swing from first to last.
    rows = [[2, 1, 3, 0], [2, 1, 0, 3]] * 5
    comparison = Comparison(Scores(pd.DataFrame(rows, columns=list("abcd"))), "wilcoxon")
    assert min(test.adjusted for test in comparison.wilcoxon) < 0.05 < comparison.friedman.p
    assert comparison.significant_pairs(0.05) == []
