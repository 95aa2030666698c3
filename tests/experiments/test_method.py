"""Parsing a method's name and settings."""

import numpy as np
import pytest

from mlplr import InputError
from mlplr.experiments.method import Method, parse_methods


def test_numpy_values_name_a_method_as_plain_ones_do():
    assert Method.parse("CA", {"epochs": np.int64(2)}).name == "CA(epochs=2)"


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("ca(epochs=5, learning_rate=0.2)", "CA"),
        ("CA(hidden=10, Epochs=50)", "CA(epochs=50,hidden=10)"),
        ("CA(learning_rate=1)", "CA(learning_rate=1.0)"),
        ("CA(mix='sum', drop_labels=0)", "CA(mix=sum)"),
        ("CA(tuned=true, epochs=5)", "CA(epochs=5,tuned=True)"),
        ("constant(tuned=True)", "constant"),
    ],
)
def test_a_method_has_one_name(text, name):
    assert Method.parse(text).name == Method.parse(name).name == name


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("IBLT", "'IBLT'.*'IBLR'"),
        ("CA(epoch=3)", "'epoch'.*'epochs'"),
        ("CA(epochs=0)", "CA.*epochs.*0"),
        ("CA(approach=LA)", "CA.*'approach'"),
        ("LA(mix=sum)", "LA.*'mix'"),
        ("CA(drop_labels=1)", "drop_labels.*1"),
        ("CA(50)", r"CA\(50\)"),
        ("nowhere:Ranker", "nowhere:Ranker.*ModuleNotFoundError"),
        ("pathlib:Path", "pathlib:Path.*scikit-learn"),
    ],
)
def test_a_bad_method_is_refused(text, named):
    with pytest.raises(InputError, match=named):
        Method.parse(text)


def test_a_setting_goes_to_the_methods_that_have_it():
    methods = parse_methods(["CA", "constant"], {"restarts": 2})
    assert [method.name for method in methods] == ["CA(restarts=2)", "constant"]
    with pytest.raises(InputError, match=r"constant.*'restarts'"):
        parse_methods(["constant"], {"restarts": 2})


def test_tuning_leaves_a_set_parameter_alone():
    assert "epochs" not in Method.parse("CA(tuned=True,epochs=5)").estimator().search_space
