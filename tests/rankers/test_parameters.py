"""The check of a ranker's parameters."""

import pytest

from mlplr import AutoRanker, DeepLabelRanker, InputError, PairwiseRanker
from mlplr.rankers.parameters import check_parameters


@pytest.mark.parametrize(
    ("ranker", "unused", "cause"),
    [
        (PairwiseRanker(learner="forest", penalty=1), "penalty=1", "learner='forest'"),
        (PairwiseRanker(trees=5), "trees=5", "learner='logistic'"),
        (AutoRanker(objective="tau_x", loss="squared"), "loss='squared'", "objective='tau_x'"),
        (DeepLabelRanker(objective="regret", encoding="bins"), "encoding='bins'", "'regret'"),
    ],
)
def test_a_parameter_that_would_have_no_effect_is_refused(ranker, unused, cause):
    with pytest.raises(InputError, match=unused) as refusal:
        ranker.fit([[0]], [[1, 2]])
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    "penalty", [True, float("nan"), float("inf"), 10**400, "1"], ids=lambda value: str(value)[:4]
)
def test_a_number_must_be_finite_and_no_bool(penalty):
    with pytest.raises(InputError, match="penalty"):
        check_parameters(PairwiseRanker(penalty=penalty))
