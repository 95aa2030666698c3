import numpy as np
import pytest
from scipy import stats
from synthetic import rankings

from mlplr import AutoRanker, DeepLabelRanker, ForestRanker, MLPLabelRanker
from mlplr.rankers.preparation import Preparation

X, Y = rankings(400, attributes=2, labels=3, noise=0.1)


def marked(value, rows):
    return np.vstack([np.full((rows, 2), value), X[rows:]])


WILD = {
    "one huge cell": marked(999999999, 1),
    "one cell near the largest number": marked(-1e308, 1),
    "a mark in many rows": marked(-999, 15),
    "lognormal": np.exp(4 * X),
    "cauchy": stats.cauchy.ppf(stats.norm.cdf(X)),
}


@pytest.mark.parametrize("name", WILD)
def test_wild_attributes_are_evened_out(name):
    prepared = Preparation.fit(WILD[name], quantile_transform=True).transform(WILD[name])
    assert np.corrcoef(prepared[15:, 0], X[15:, 0])[0, 1] > 0.97
    assert prepared[15:, 0].std() > 0.8


def test_a_mark_may_fill_most_rows():
    mostly = marked(999999999, 320)
    prepared = Preparation.fit(mostly, quantile_transform=True).transform(mostly)
    assert np.corrcoef(prepared[320:, 0], X[320:, 0])[0, 1] > 0.9 and prepared[320:].std() > 0.3


@pytest.mark.parametrize("kind", [ForestRanker, DeepLabelRanker, AutoRanker])
def test_the_modern_methods_shrug_them_off(kind):
    wild = np.column_stack([WILD["one huge cell"][:, 0], 1e-300 * WILD["lognormal"][:, 1]])
    assert kind(random_state=0).fit(wild[:100], Y[:100]).score(wild[100:], Y[100:]) > 0.85


def test_tame_attributes_and_the_papers_methods_keep_their_z_scores():
    tame = np.column_stack([X, X > 1.5, X.round(), stats.norm.cdf(X), np.exp(X)])
    assert not Preparation.fit(tame, quantile_transform=True).curves
    assert not MLPLabelRanker().fit(WILD["lognormal"], Y).preparation_.curves


@pytest.mark.parametrize("unit", [1e300, 1e-300])
def test_z_scores_do_not_depend_on_the_unit(unit):
    np.testing.assert_allclose(Preparation.fit(X * unit).transform(X * unit), stats.zscore(X))
