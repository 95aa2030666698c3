"""The public names, as editors, `help()` and old pickles see them."""

import ast
import inspect
import pydoc
import re
from dataclasses import fields
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pytest
import sklearn
from paths import ROOT
from sklearn.model_selection import GroupKFold, cross_val_score
from synthetic import quick_ranker, rankings, table_with_text

import mlplr
from mlplr.datasets.from_table.options import ReadOptions
from mlplr.experiments import config
from mlplr.rankers.registry import ESTIMATORS
from mlplr.rankings.aggregation import borda_votes

PACKAGE = Path(mlplr.__file__).parent
KEYWORDS = {
    "load_dataset": [field.name for field in fields(ReadOptions)],
    "run_study": list(config._KEYS),
}
# Pickles and study files of earlier releases, and the manual, name these.
RELEASED = """
    datasets.dataset:Dataset errors:InputError metrics:kendall_tau metrics:regret
    rankers.apriori:AprioriRanker rankers.auto:AutoRanker rankers.base:LabelRanker
    rankers.constant:ConstantRanker rankers.constraint:ConstraintRanker rankers.foreign:_Prepared
    rankers.deep:DeepLabelRanker rankers.forest:ForestRanker rankers.mlp:MLPLabelRanker
    rankers.neighbors:NeighborsRanker rankers.pairwise:PairwiseRanker rankers.tree:TreeRanker
    rankers.preparation:Preparation rankers.tuning:TunedRanker rankers.bayes:NaiveBayesRanker
    rankers.labelwise:LabelwiseRanker rankers.plackett_luce:PlackettLuceRanker rankings:borda_votes
"""


def unexplained(names, text):
    """Those that start no line of the form `name: meaning` or `name, other: meaning`."""
    lines = re.findall(r"^[ |]*(\w+(?:, \w+)*): \S", text, re.MULTILINE)
    return set(names) - set(", ".join(lines).split(", "))


def test_the_stub_has_exactly_the_public_names():
    stub = ast.parse((PACKAGE / "__init__.pyi").read_bytes()).body
    assert sorted(ast.literal_eval(stub[-1].value)) == mlplr.__all__
    assert (PACKAGE / "py.typed").exists()


@pytest.mark.parametrize("name", mlplr.__all__)
def test_help_explains_every_argument_and_the_manual_has_the_name(name):
    thing = getattr(mlplr, name)
    arguments = [] if name == "InputError" else inspect.signature(thing).parameters
    assert not unexplained([*arguments, *KEYWORDS.get(name, [])], thing.__doc__)
    assert f"`{name}" in (ROOT / "docs" / "python.md").read_text("utf-8")


@pytest.mark.parametrize("name", ESTIMATORS)
def test_help_explains_every_fitted_attribute(name):
    ranker = quick_ranker(name).fit(*table_with_text(4))
    text = pydoc.render_doc(type(ranker), renderer=pydoc.plaintext) + mlplr.LabelRanker.fit.__doc__
    assert not unexplained([name for name in vars(ranker) if name.endswith("_")], text)


@pytest.mark.parametrize("place", RELEASED.split())
def test_released_names_still_import(place):
    assert resolve_name(f"mlplr.{place}").__name__ == place.partition(":")[2]


def test_a_ranker_of_ones_own_needs_two_methods():
    class Mine(mlplr.LabelRanker):
        def _fit(self, X, y):
            self.weights_ = np.linalg.lstsq(X, borda_votes(y))[0]

        def _scores(self, X):
            return X @ self.weights_

    X, y = rankings()
    assert Mine().fit(X, y, groups=np.arange(120) % 5).score(X, y) > 0.7


def test_routed_groups_need_no_request():
    X, y = rankings()
    with sklearn.config_context(enable_metadata_routing=True):
        routed = {"groups": np.arange(120) % 5}
        assert cross_val_score(quick_ranker("CC"), X, y, params=routed, cv=GroupKFold()).min() > 0.7


def test_a_subclass_of_one_of_ours_may_still_write_fit():
    class Reversed(mlplr.ConstantRanker):
        def _fit(self, X, y):
            super()._fit(X, 3 - y)

    assert Reversed().fit([[0]], [[1, 2]]).predict([[0]]).tolist() == [[2, 1]]
