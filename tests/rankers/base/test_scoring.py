"""scikit-learn's searches can tune for regret, and do not quietly tune for something else."""

import re

import numpy as np
import pytest
from paths import ROOT
from sklearn import config_context
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from synthetic import scored_dataset

from mlplr import ConstantRanker, InputError, gap_closed, kendall_tau, regret, top_k_accuracy

DATA = scored_dataset()
X = DATA.X
Y = DATA.y
SCORES = DATA.scores


def fitted(objective="regret"):
    return ConstantRanker(objective=objective).fit(X, Y, scores=SCORES)


def test_a_regret_model_scores_minus_its_regret():
    ranker = fitted()
    assert ranker.score(X, Y, scores=SCORES) == -regret(SCORES, ranker.predict(X))
    weighted = ranker.score(X, Y, np.arange(60) < 9, scores=SCORES)
    assert weighted == pytest.approx(ranker.score(X[:9], Y[:9], scores=SCORES[:9]))
    assert fitted("tau").score(X, Y, scores=SCORES) == fitted("tau").score(X, Y)
    with pytest.raises(InputError):
        ranker.score(X, Y, scores=-SCORES)


def test_without_scores_it_says_that_it_gives_tau():
    with pytest.warns(UserWarning, match="enable_metadata_routing"):
        assert fitted().score(X, Y) == kendall_tau(Y, fitted().predict(X))


def test_a_search_routes_the_scores_through_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), ConstantRanker(objective="regret"))
    every_row = np.arange(60)
    with config_context(enable_metadata_routing=True):
        search = GridSearchCV(pipeline, {}, cv=[(every_row, every_row)]).fit(X, Y, scores=SCORES)
    assert search.best_score_ == -regret(SCORES, fitted().predict(X))


def test_a_scorer_cannot_pass_positions_for_scores():
    for scorer in (make_scorer(regret), make_scorer(gap_closed, training_scores=SCORES)):
        with pytest.raises(InputError, match="enable_metadata_routing"):
            scorer(fitted(), X, Y)
    assert make_scorer(regret)(fitted(), X, SCORES) > 0
    assert regret(4 - Y, Y) == 0  # Points look like positions, yet are scores.


@pytest.mark.parametrize("k", [-1, 0, 1.5, True, None, "2"])
def test_k_must_be_a_positive_integer(k):
    for metric, truth in [(regret, SCORES), (top_k_accuracy, Y)]:
        with pytest.raises(InputError, match=re.escape(repr(k))):
            metric(truth, Y, k=k)


@pytest.mark.filterwarnings("error")
def test_the_manuals_searches_run(monkeypatch):
    monkeypatch.chdir(ROOT)
    manual = (ROOT / "docs" / "python.md").read_text("utf-8")
    blocks = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    searches = [block for block in blocks if "GridSearchCV" in block]
    assert searches
    names = {}
    for code in searches:
        exec(code, names)
        assert names["search"].best_score_ < 0
