import numpy as np
import oracles
import pytest
from synthetic import rankings

from mlplr import InputError, MLPLabelRanker
from mlplr.learners.paper_mlp import training
from mlplr.learners.paper_mlp.kernel import APPROACHES, MIXES

every_approach = pytest.mark.parametrize("approach", APPROACHES)


def weights(ranker):
    return np.concatenate([ranker.hidden_weights_.ravel(), ranker.output_weights_.ravel()])


def assert_matches_oracle(X, y, approach, **settings):
    settings = {"epochs": 2, "restarts": 2} | settings
    ranker = MLPLabelRanker(approach, shuffle=False, random_state=1, **settings).fit(X, y)
    hidden, output = oracles.train_mlp(X, y, approach, seed=1, **settings)
    np.testing.assert_allclose(ranker.hidden_weights_, hidden, atol=1e-3)
    np.testing.assert_allclose(ranker.output_weights_, output, atol=1e-3)


@every_approach
@pytest.mark.parametrize(("n_labels", "hidden"), [(2, 1), (5, 2), (8, 3)])
def test_updates_match_the_papers_rules(approach, n_labels, hidden):
    assert_matches_oracle(*rankings(25, 3, n_labels), approach, hidden=hidden)


@every_approach
def test_updates_match_the_rules_for_ties_and_unobserved_labels(approach):
    assert_matches_oracle(*rankings(30, 3, 6, ties=True, unobserved=0.4), approach)


@pytest.mark.parametrize("mix", MIXES)
def test_mixes_match_their_rules(mix):
    assert_matches_oracle(*rankings(25, 3, 5, unobserved=0.1), "CA", mix=mix)


@every_approach
def test_top_weights_match_their_rule(approach):
    assert_matches_oracle(*rankings(25, 3, 5, unobserved=0.3), approach, top_weight=1.0)


@every_approach
def test_equal_values_are_ordered_by_index(approach):
    X, y = rankings(1, 2, 5)
    hidden = np.full((3, 3), 0.5)
    output = np.full((5, 4), 0.25)
    start = training.InitialNetwork(-1, np.zeros(2), np.ones(2), hidden, output)
    data = training.prepare_data(X, y, np.zeros(1), 0.0)
    [outcome] = training.train(data, [start], approach=approach, mix="product", rate=0.2, epochs=1)
    oracles.learn_row(hidden, output, X[0], y[0], approach, 0.2, "product", 0.0)
    assert np.ptp(output) > 0
    np.testing.assert_allclose(outcome.output_weights, output, atol=1e-5)


@every_approach
@pytest.mark.parametrize("unobserved", [0, 0.3])
def test_a_fold_in_the_batch_equals_the_fold_alone(approach, unobserved):
    X, y = rankings(300, 6, 11, unobserved=unobserved)
    X = X * 1000 + 1e6
    fold_of_row = np.arange(300) % 10
    seeds = {fold: 50 + fold for fold in range(10)}
    batch = MLPLabelRanker(approach)._fit_folds(X, y, fold_of_row, seeds)
    for fold, together in enumerate(batch):
        train = fold_of_row != fold
        alone = MLPLabelRanker(approach, shuffle=False, random_state=seeds[fold])
        alone.fit(X[train], y[train])
        assert np.array_equal(weights(together), weights(alone))
        assert np.array_equal(together.decision_function(X), alone.decision_function(X))


@every_approach
def test_held_out_rows_do_not_reach_a_folds_weights(approach):
    X, y = rankings(200, 4, 7)
    fold_of_row = np.arange(200) % 5
    seeds = dict.fromkeys(range(5), 0)
    before = MLPLabelRanker(approach)._fit_folds(X, y, fold_of_row, seeds)
    X[fold_of_row == 2] *= 1e100
    y[fold_of_row == 2] = y[fold_of_row == 2, ::-1]
    after = MLPLabelRanker(approach)._fit_folds(X, y, fold_of_row, seeds)
    assert np.array_equal(weights(before[2]), weights(after[2]))
    assert not np.array_equal(weights(before[1]), weights(after[1]))


def test_sorted_rows_are_shuffled_by_default():
    X, y = rankings()
    shuffled = MLPLabelRanker(random_state=0).fit(X, y)
    in_order = MLPLabelRanker(shuffle=False, random_state=0).fit(X, y)
    assert not np.array_equal(weights(shuffled), weights(in_order))


@pytest.mark.parametrize(
    "setting", [{"approach": "XA"}, {"hidden": 0}, {"epochs": 1.5}, {"learning_rate": np.nan}]
)
def test_a_bad_parameter_is_refused_by_name(setting):
    [name] = setting
    with pytest.raises(InputError, match=name):
        MLPLabelRanker(**setting).fit(*rankings())
