import numpy as np
import pytest
from frames import UNANIMOUS, results_of, table_of

from mlplr.analysis.baselines import not_above_constant
from mlplr.analysis.scores import score_results
from mlplr.errors import InputError

TABLE = table_of(UNANIMOUS)


def test_a_cell_is_the_mean_over_folds_and_repeats():
    results = results_of(TABLE, repeats=3, noise=0.1)
    rows = results.query("dataset == 'd2' and method == 'B'")
    assert score_results(results).table.loc["d2", "B"] == pytest.approx(sum(rows["tau"]) / 6)


def test_an_interrupted_repeat_is_left_out():
    results = results_of(TABLE, repeats=2)
    # On d1, no method finished its second repeat, and B did not finish its first either.
    lost = results.query("dataset == 'd1' and fold == 0 and (repeat == 1 or method == 'B')")
    scores = score_results(results.drop(lost.index))
    assert scores.table.loc["d1", "A"] == 0.9
    assert np.isnan(scores.table.loc["d1", "B"])
    assert "A on d1, B on d1, C on d1" in scores.notes[0]


def test_equal_means_tie_whatever_their_terms():
    results = results_of(table_of("dataset,A,B\nd,0,0"))
    results["tau"] = [0.1, 0.2, 0.3, 0.0]
    assert score_results(results).ranks.loc["d"].tolist() == [1.5, 1.5]


def test_regret_is_a_loss_and_needs_scores():
    results = results_of(TABLE)
    with pytest.raises(InputError, match="--scores"):
        score_results(results, "regret")
    scores = score_results(results.assign(regret=results["tau"]), "regret")
    assert list(scores.average_ranks.index) == ["C", "B", "A"]


def test_a_method_is_compared_with_the_constant_that_drops_as_many_labels():
    table = table_of(
        "dataset,A,A(drop_labels=0.3),B(drop_labels=0.6),constant,constant(drop_labels=0.3)\n"
        "d1,0.5,0.4,0,0.5,0.3\nd2,0.6,0.2,0,0.1,0.3"
    )
    failures = not_above_constant(score_results(results_of(table)))
    assert failures == {"A": ["d1"], "A(drop_labels=0.3)": ["d2"]}


def test_a_label_that_is_always_best_leaves_no_gap_to_close():
    results = results_of(TABLE).assign(regret=0.0, single_best=5.0, achieved=5.0, virtual_best=5.0)
    with pytest.raises(InputError, match=r"d1.*no gap"):
        score_results(results, "gap_closed")
    results.loc[results["dataset"] != "d2", "virtual_best"] = 6.0
    scores = score_results(results, "gap_closed")
    assert scores.complete_datasets == list(TABLE.index.drop("d2"))
    assert "d2" in scores.notes[0]
