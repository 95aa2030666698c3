"""The public names: their stub, their docstrings, and the paths that stored files hold."""

import ast
import doctest
import inspect
import re
from dataclasses import fields
from pathlib import Path
from pkgutil import resolve_name

import pytest
from paths import ROOT
from synthetic import quick_ranker, table_with_text

import mlplr
from mlplr.datasets.from_table.options import ReadOptions
from mlplr.experiments import config
from mlplr.rankers.registry import ESTIMATORS

PACKAGE = Path(mlplr.__file__).parent
each_name = pytest.mark.parametrize("name", mlplr.__all__)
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


SECTION_TITLE = re.compile(r"^(\w[\w ]*)\n-{3,}$", re.MULTILINE)  # a line with dashes under it
# A line such as "a, b : type" or "**options : type", with an indented description under it.
ENTRY = re.compile(r"^\**(\w+(?:, \w+)*) : \S.*\n    \S", re.MULTILINE)


def documented(docstring, *sections):
    """Return the names that these numpydoc sections describe."""
    _summary, *titles_and_bodies = SECTION_TITLE.split(docstring or "")
    names = set()
    for title, body in zip(titles_and_bodies[::2], titles_and_bodies[1::2], strict=True):
        if title in sections:
            for entry in ENTRY.findall(body):
                names.update(entry.split(", "))
    return names


def test_the_stub_exports_the_public_names():
    stub = ast.parse((PACKAGE / "__init__.pyi").read_bytes()).body
    assert sorted(ast.literal_eval(stub[-1].value)) == mlplr.__all__
    assert (PACKAGE / "py.typed").exists()


@each_name
def test_every_parameter_is_documented_and_the_manual_has_the_name(name):
    public = getattr(mlplr, name)
    parameters = [] if name == "InputError" else inspect.signature(public).parameters
    described = documented(inspect.getdoc(public), "Parameters", "Other Parameters")
    assert {*parameters, *KEYWORDS.get(name, [])} <= described
    assert f"`{name}" in (ROOT / "docs" / "python.md").read_text("utf-8")


@pytest.mark.parametrize("name", ESTIMATORS)
def test_the_documented_defaults_are_the_real_ones(name):
    estimator = getattr(mlplr, name)
    stated = re.findall(r"^(\w+) : .*, default=(.+)$", inspect.getdoc(estimator), re.MULTILINE)
    parameters = inspect.signature(estimator).parameters.values()
    defaults = {each.name: each.default for each in parameters if each.default is not each.empty}
    assert {parameter: ast.literal_eval(text) for parameter, text in stated} == defaults


@each_name
def test_the_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    docstring = inspect.getdoc(getattr(mlplr, name))
    example = doctest.DocTestParser().get_doctest(docstring, {"__name__": name}, name, None, 0)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    result = doctest.DocTestRunner(optionflags=flags).run(example)
    assert "\nExamples\n--------\n" in docstring
    assert (result.failed, result.attempted > 0) == (0, True)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_every_fitted_attribute_and_method_is_documented(name):
    ranker = quick_ranker(name).fit(*table_with_text(4))
    described = documented(inspect.getdoc(type(ranker)), "Attributes")
    described |= documented(inspect.getdoc(mlplr.LabelRanker), "Attributes")
    assert {attribute for attribute in vars(ranker) if attribute.endswith("_")} <= described
    for method_name in dir(type(ranker)):
        if method_name.startswith(("fit", "predict", "decision_function", "score")):
            docstring = inspect.getdoc(getattr(type(ranker), method_name))
            assert "X" in documented(docstring, "Parameters"), method_name


@pytest.mark.parametrize("path", RELEASED.split())
def test_released_names_still_import(path):
    assert resolve_name(f"mlplr.{path}").__name__ == path.partition(":")[2]
