"""A method's `alias` and `search_space`, from a study to its results file and its report."""

import json
from pathlib import Path

import pandas as pd
import pytest
from commands import mlplr

from mlplr import InputError, run_study

STUDY = {"datasets": ["iris", "wine"], "folds": 3, "jobs": 1, "out": "r.csv"}


def methods_shown(flags=""):
    output = json.loads(mlplr(f"stats r.csv {flags} --format json").stdout)
    return list(output["scores"]["iris"])


def test_an_alias_is_shown_and_no_row_is_computed_again():
    method = {"name": "their_rankers:Linear", "alpha": [1, 9]}
    before = run_study(STUDY, methods=["CA", method])
    after = run_study(STUDY, methods=["CA", method | {"alias": "Ours"}])
    assert after["seconds"].equals(before["seconds"])
    assert methods_shown() == ["CA", "Ours", "Ours(alpha=9.0)"]
    assert methods_shown("--method ours,CA") == ["Ours", "CA"]
    mlplr("report r.csv --control their_rankers:Linear")
    for name in ("scores.tex", "tests.tex", "times.tex", "diagram.svg", "boxplot.svg"):
        text = Path("report", name).read_text(encoding="utf-8")
        assert "Ours" in text
        assert "Linear" not in text
    with pytest.raises(InputError, match=r"\bCA\b"):
        run_study(STUDY, methods=["CA", method | {"alias": "CA"}])


def test_any_method_takes_a_search_space_and_its_choices_are_recorded():
    method = {"name": "their_rankers:Fragile", "search_space": {"alpha": [1e9, 2]}}
    rows = run_study(STUDY, datasets=["iris"], methods=[method])
    assert set(rows["chosen"]) == {"alpha=2"}
    [name] = rows["method"].unique()
    assert name == "their_rankers:Fragile(search_space={alpha:[1000000000.0,2]},tuned=True)"
    mlplr(f"run --dataset iris --method '{name}' --folds 3 --out r.csv")
    assert len(pd.read_csv("r.csv")) == 3
    with pytest.raises(InputError, match="epochs"):
        run_study(STUDY, methods=[{"name": "CA", "search_space": {"epochs": [0]}}])
