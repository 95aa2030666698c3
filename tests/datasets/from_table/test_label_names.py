"""The labels' names, as taken from the header."""

import pytest
from paths import CASES

from mlplr import load_dataset


@pytest.mark.parametrize("ranks", ["Order*", "2-4"])
def test_a_survey_may_put_its_items_in_parentheses(ranks):
    data = load_dataset(CASES / "paren-labels.csv", ranks=ranks)
    assert data.label_names == ["fig", "plum", "kiwi"]


@pytest.mark.parametrize(
    ("header", "options", "labels"),
    [
        ("Q1 (a),Q1 (b)", {"ranks": "Q1*"}, ["a", "b"]),
        ("Q (1 - best) (a),Q (1 - best) (b)", {"ranks": "Q*"}, ["a", "b"]),
        ("Q (tea (hot)),Q (milk)", {"ranks": "Q*"}, ["tea (hot)", "milk"]),
        ("Q - tea (hot),Q - tea (iced)", {"ranks": "Q*"}, ["tea (hot)", "tea (iced)"]),
        ("tea (hot),tea (iced)", {"ranks": "2-3"}, ["tea (hot)", "tea (iced)"]),
        ("Fe(II),Fe(III)", {"ranks": "Fe*"}, ["Fe(II)", "Fe(III)"]),
        ("Q (a),Q (b)", {"ranks": "Q*", "labels": "Q (b),Q (a)"}, ["Q (a)", "Q (b)"]),
        ("y net (S),y net (L)", {"scores": "y *", "best": "low"}, ["net (S)", "net (L)"]),
    ],
)
def test_parentheses_hold_an_item_or_belong_to_the_label(read, header, options, labels):
    assert read(f"x,{header}\n0.5,1,2\n1.5,2,1\n", **options).label_names == labels
