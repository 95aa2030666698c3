import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from synthetic import scored_dataset
from their_rankers import Linear

from mlplr import ConstantRanker, Dataset, kendall_tau, run_study, scores_to_ranks
from mlplr.analysis.leads import BETTER, NOT_SHOWN, WORSE, corrected_t_test, pair_results
from mlplr.results.schema import ADDED_IN_3, COLUMNS

LINEAR = "their_rankers:Linear"


def results_for(dataset, **options):
    return run_study(datasets=[dataset], methods=[LINEAR, "constant"], jobs=1, **options)


def interval(results, metric="tau"):
    lead = pair_results(results, metric).lead(LINEAR, "constant")
    return lead.mean, lead.low, lead.high


def differences(results, metric="tau"):
    table = results.pivot(index=["repeat", "fold"], columns="method", values=metric)
    return table[LINEAR] - table["constant"]


def oracle(differences, test_ratio):
    """Return the mean and its 95% interval by Nadeau and Bengio's formula, written out."""
    n_folds = len(differences)
    mean = sum(differences) / n_folds
    variance = sum((difference - mean) ** 2 for difference in differences) / (n_folds - 1)
    margin = stats.t.ppf(0.975, n_folds - 1) * math.sqrt(variance * (1 / n_folds + test_ratio))
    return pytest.approx((mean, mean - margin, mean + margin))


def test_shuffled_folds_of_all_repeats_count_and_a_loss_is_negated():
    results = results_for(scored_dataset(), folds=4, repeats=2)
    assert interval(results) == oracle(differences(results), 1 / 3)
    assert interval(results, "regret") == oracle(-differences(results, "regret"), 1 / 3)
    gap = (results["virtual_best"] - results["single_best"]).mean()
    assert interval(results, "gap_closed") == oracle(differences(results, "achieved") / gap, 1 / 3)


def test_time_based_folds_use_their_true_sizes():
    times = np.repeat([1, 2, 3, 4], [30, 10, 10, 10])
    results = results_for(scored_dataset(times=times), folds=3)
    assert interval(results) == oracle(differences(results), 30 / (30 + 40 + 50))


@pytest.mark.parametrize("split", ["times", "folds", "groups"])
def test_repeating_the_same_folds_is_no_new_evidence(split):
    dataset = scored_dataset(**{split: np.arange(60) % 4})
    once = interval(results_for(dataset, repeats=1))
    thrice = interval(results_for(dataset, repeats=3))
    assert thrice == pytest.approx(once)


def test_rows_of_an_older_format_give_the_same_interval():
    results = results_for(scored_dataset(folds=np.arange(60) % 4), repeats=2)
    old = results.assign(**{name: "" if COLUMNS[name] is str else None for name in ADDED_IN_3})
    assert interval(old) == pytest.approx(interval(results))


@pytest.mark.parametrize("rows_in_group", [1, 3])
def test_a_single_test_fold_pairs_its_rows_or_groups(rows_in_group):
    groups = np.arange(24) // rows_in_group
    test = scored_dataset(24, seed=1, id_name="id", ids=list(map(str, groups)))
    data = scored_dataset(test=test)
    linear = Linear().fit(data.X, data.y).predict(test.X)
    constant = ConstantRanker().fit(data.X, data.y).predict(test.X)
    by_row = [
        kendall_tau([truth], [one]) - kendall_tau([truth], [other])
        for truth, one, other in zip(test.y, linear, constant, strict=True)
    ]
    by_group = pd.Series(by_row).groupby(groups).mean()
    assert interval(results_for(data, repeats=2)) == oracle(by_group, 0)


def test_a_fold_without_a_score_is_left_out():
    results = results_for(scored_dataset(), folds=4)
    results.loc[results["fold"] == 1, "tau"] = np.nan
    assert interval(results) == oracle(differences(results).dropna(), 1 / 3)


@pytest.mark.parametrize(
    ("fold_differences", "verdict"),
    [
        ([], NOT_SHOWN),
        ([0.5], NOT_SHOWN),
        ([0.0] * 10, NOT_SHOWN),
        ([0.5] * 5, NOT_SHOWN),
        ([0.333333333333, 0.333333333334], NOT_SHOWN),
        ([0.5] * 6, BETTER),
        ([-0.5] * 6, WORSE),
        ([1e-200, 1.1e-200, 1.2e-200], BETTER),
        ([1e-200, -1e-200, 1.2e-200], NOT_SHOWN),
    ],
)
@pytest.mark.filterwarnings("error")
def test_few_or_equal_or_tiny_differences(fold_differences, verdict):
    assert corrected_t_test(np.array(fold_differences), 0.1).verdict == verdict


def test_false_wins_on_noise_stay_near_the_level_only_with_the_correction():
    def noise(seed):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(40, 3))
        scores = rng.normal(size=(40, 3))
        return Dataset(str(seed), X, scores_to_ranks(scores), list("pqr"), list("abc"))

    def count_wins(paired_scores):
        verdicts = [scores.lead("LA", "constant").verdict for scores in paired_scores]
        return verdicts.count(BETTER)

    datasets = [noise(seed) for seed in range(30)]
    results = run_study(datasets=datasets, methods=["LA", "constant"], folds=5, repeats=4, jobs=1)
    corrected = [pair_results(rows, "tau") for _, rows in results.groupby("dataset")]
    uncorrected = [replace(scores, test_ratio=0) for scores in corrected]
    assert count_wins(corrected) <= 1
    assert count_wins(uncorrected) >= 4
