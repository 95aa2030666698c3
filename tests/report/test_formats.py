import csv
import io
import json
import math

import numpy as np
import pytest

from mlplr.report.document import Document, Heading, Number, Table
from mlplr.report.formats import render

SPECIAL_NAME = r"a_b & 5% <i>|{x}\ *y*"


@pytest.fixture
def document():
    rows = [["007", Number(-0.25, rank=2), 3], ["=1+1", Number(0.5, rank=1, best=True), math.nan]]
    table = Table("Scores.", ["dataset", SPECIAL_NAME, "n"], rows, [["rank", 1.5, None]])
    other = Table("Other.", ["name", "p"], [["x", 0.1]])
    data = {"count": np.int64(2), "f": math.inf, "p": [np.float64("nan")]}
    return Document([Heading("Results"), f"{SPECIAL_NAME} wins.", table, other], data)


def test_text_keeps_names_and_shows_ranks(document):
    lines = [line.split() for line in render(document, "text").splitlines()]
    assert ["007", "-0.250", "(2)", "3"] in lines
    assert ["=1+1", "0.500", "(1)", "NA"] in lines
    assert ["rank", "1.500"] in lines


def test_text_splits_and_wraps_to_100_columns():
    names = [f"method{i}" for i in range(30)] + ["n" * 150]
    table = Table("word " * 60, ["dataset", *names], [["d" * 70, *range(1000, 1031)]])
    text = render(Document([table, "word " * 60]), "text")
    assert max(map(len, text.splitlines())) <= 100
    assert all(str(value) in text for value in range(1000, 1031))


def test_markdown_keeps_names_as_text(document):
    text = render(document, "markdown")
    assert r"a_b \& 5% \<i>\|{x}\\ \*y\* wins." in text
    assert "**0.500 (1)**" in text


def test_latex_escapes_names(document):
    text = render(document, "latex")
    assert r"a\_b \& 5\% \textless{}i\textgreater{}\textbar{}\{x\}\textbackslash{} {*}y{*}" in text
    assert r"007 & $-$0.250 (2) & 3 \\" in text
    assert text.count(r"\toprule") == text.count(r"\bottomrule") == 2


def test_latex_breaks_a_long_table_into_pages():
    table = Table("Long.", ["row", "n"], [[f"[{i}]", i] for i in range(90)], [["sum", 4005]])
    text = render(Document([table]), "latex")
    assert (text.count(r"\begin{table}"), text.count("sum &"), text.count("{[}")) == (3, 1, 90)


def test_long_names_wrap_rather_than_push_the_numbers_out():
    document = Document([Table("Pairs.", "abpq", [["x " * 30, "y " * 30, 0.1, 0.2]], keys=2)])
    assert "0.100  0.200" in render(document, "text")
    assert "{p{18.9em}p{18.9em}rr}" in render(document, "latex")


def test_csv_is_the_main_table_with_bare_values(document):
    rows = list(csv.reader(io.StringIO(render(document, "csv"))))
    assert rows == [["dataset", SPECIAL_NAME, "n"], ["007", "-0.25", "3"], ["'=1+1", "0.5", ""]]
    assert [table.title for table in document.without_main_table().tables] == ["Other."]


def test_json_has_no_nan(document):
    data = json.loads(render(document, "json"), parse_constant=pytest.fail)
    assert (data["count"], data["f"], data["p"]) == (2, None, [None])
    assert data["tables"][0]["rows"] == [["007", -0.25, 3], ["=1+1", 0.5, None]]


@pytest.mark.parametrize(("n_methods", "n_tables"), [(24, 1), (25, 4)])
def test_latex_cuts_only_a_table_that_would_be_too_small_to_read(n_methods, n_tables):
    names = [f"method{i:02}" for i in range(n_methods)]
    table = Table("Scores.", ["dataset", *names], [["iris", *range(n_methods)]])
    text = render(Document([table]), "latex")
    assert text.count(r"\begin{tabular}") == text.count("iris") == n_tables
    assert all(text.count(name) == 1 for name in names)
