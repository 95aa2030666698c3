import numpy as np
import pytest
from scipy import stats
from synthetic import rankings

from mlplr import AutoRanker, DeepLabelRanker, ForestRanker, MLPLabelRanker
from mlplr.rankers.preparation import Preparation

X, Y = rankings(400, n_features=2, n_labels=3, noise=0.1)


def with_sentinel(value, n_rows):
    return np.vstack([np.full((n_rows, 2), value), X[n_rows:]])


WITH_OUTLIERS = {
    "one huge cell": with_sentinel(999999999, 1),
    "one cell near the largest number": with_sentinel(-1e308, 1),
    "a sentinel in many rows": with_sentinel(-999, 15),
    "lognormal": np.exp(4 * X),
    "cauchy": stats.cauchy.ppf(stats.norm.cdf(X)),
}


@pytest.mark.parametrize("name", WITH_OUTLIERS)
def test_features_with_outliers_are_quantile_transformed(name):
    features = WITH_OUTLIERS[name]
    transformed = Preparation.fit(features, quantile_transform=True).transform(features)
    assert np.corrcoef(transformed[15:, 0], X[15:, 0])[0, 1] > 0.97
    assert transformed[15:, 0].std() > 0.8


def test_a_sentinel_may_fill_most_rows():
    features = with_sentinel(999999999, 320)
    transformed = Preparation.fit(features, quantile_transform=True).transform(features)
    assert np.corrcoef(transformed[320:, 0], X[320:, 0])[0, 1] > 0.9
    assert transformed[320:].std() > 0.3


@pytest.mark.parametrize("ranker_class", [ForestRanker, DeepLabelRanker, AutoRanker])
def test_forest_deep_and_auto_are_robust_to_outliers(ranker_class):
    huge = WITH_OUTLIERS["one huge cell"][:, 0]
    tiny = 1e-300 * WITH_OUTLIERS["lognormal"][:, 1]
    features = np.column_stack([huge, tiny])
    ranker = ranker_class(random_state=0).fit(features[:100], Y[:100])
    assert ranker.score(features[100:], Y[100:]) > 0.85


def test_features_without_outliers_keep_their_z_scores():
    features = np.column_stack([X, X > 1.5, X.round(), stats.norm.cdf(X), np.exp(X)])
    assert not Preparation.fit(features, quantile_transform=True).curves


def test_the_papers_network_keeps_z_scores_despite_outliers():
    assert not MLPLabelRanker().fit(WITH_OUTLIERS["lognormal"], Y).preparation_.curves


@pytest.mark.parametrize("unit", [1e300, 1e-300])
def test_z_scores_do_not_depend_on_the_unit(unit):
    np.testing.assert_allclose(Preparation.fit(X * unit).transform(X * unit), stats.zscore(X))
