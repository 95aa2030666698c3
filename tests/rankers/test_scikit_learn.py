"""The rankers follow scikit-learn's conventions, and work in its tools.

`check_estimator` fits to one column of classes or numbers. That is no ranking, so every ranker
refuses it. The checks therefore run on a subclass of each ranker that differs in one thing: its
`fit` and `score` first turn such a column into rankings. Nothing in mlplr or scikit-learn is
patched. The checks thus cover the handling of `X`, parameters, cloning and pickling, but not `y`.
"""

from functools import wraps

import numpy as np
import pytest
import sklearn
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils.estimator_checks import check_estimator
from synthetic import quick_ranker, rankings

from mlplr import InputError, MLPLabelRanker
from mlplr.rankers.registry import ESTIMATORS, load_estimator

N_LABELS = 3
EXPECTED_FAILURES = {
    "DeepLabelRanker": {
        "check_sample_weight_equivalence_on_dense_data": (
            "Repeating a row changes the minibatches, and weighting it does not. scikit-learn's "
            "own stochastic learners fail this check too."
        )
    }
}


def as_rankings(y):
    """Map each distinct value of a one-column target to a rotation of the ranking 1, 2, 3."""
    if y is None:
        return None
    _, class_of_row = np.unique(np.asarray(y).ravel(), return_inverse=True)
    return (class_of_row[:, None] + np.arange(N_LABELS)) % N_LABELS + 1


def converting_targets(method):
    @wraps(method)  # The checks read the signature, to learn whether it takes `sample_weight`.
    def convert_and_call(self, X, y, *args, **kwargs):
        return method(self, X, as_rankings(y), *args, **kwargs)

    return convert_and_call


def adapted_class(name):
    """Return a subclass of this ranker whose `fit` and `score` take a one-column target."""
    ranker_class = load_estimator(name)
    namespace = {
        "__module__": __name__,
        "fit": converting_targets(ranker_class.fit),
        "score": converting_targets(ranker_class.score),
    }
    return type(f"Adapted{name}", (ranker_class,), namespace)


ADAPTED_CLASSES = {name: adapted_class(name) for name in ESTIMATORS}
# Some checks pickle the estimator, and `pickle` looks up its class by name in this module.
globals().update({adapted.__name__: adapted for adapted in ADAPTED_CLASSES.values()})


@pytest.mark.parametrize("name", ESTIMATORS)
@pytest.mark.parametrize("shape", [(6,), (6, 1)])
def test_a_one_column_target_is_refused(name, shape):
    X, _ = rankings(6)
    with pytest.raises(InputError) as refusal:
        quick_ranker(name).fit(X, np.ones(shape))
    assert str(shape) in str(refusal.value)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_the_estimator_checks_pass_once_their_targets_are_rankings(name):
    ranker = ADAPTED_CLASSES[name](**quick_ranker(name).get_params(deep=False))
    expected_failures = EXPECTED_FAILURES.get(name, {})
    results = check_estimator(ranker, expected_failed_checks=expected_failures, on_skip=None)
    failures = {result["check_name"] for result in results if result["status"] == "xfail"}
    assert failures == expected_failures.keys()


def test_a_ranker_works_in_scikit_learns_tools():
    X, y = rankings()
    pipeline = make_pipeline(MinMaxScaler(), MLPLabelRanker(random_state=0))
    assert cross_val_score(pipeline, X, y, cv=3).min() > 0.5
    search = GridSearchCV(pipeline, {"mlplabelranker__approach": ["GA", "CA"]}, cv=3).fit(X, y)
    assert search.best_params_ == {"mlplabelranker__approach": "CA"}


def test_routed_groups_need_no_request():
    X, y = rankings()
    with sklearn.config_context(enable_metadata_routing=True):
        routed = {"groups": np.arange(120) % 5}
        assert cross_val_score(quick_ranker("CC"), X, y, params=routed, cv=GroupKFold()).min() > 0.7
