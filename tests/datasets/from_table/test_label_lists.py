"""Rankings that are written as lists, as numbered lines, or with a separator that labels hold."""

from itertools import permutations

import pandas as pd
import pytest
from paths import CASES

from mlplr import load_dataset
from mlplr.errors import InputError
from mlplr.rankings.notation import write_rankings

COMMA = {"ranking_separator": ","}
OPTIONS = ["Fast, free delivery", "Low price", "Wide choice"]


def written(data):
    return write_rankings(data.y, data.label_names)


@pytest.fixture
def read_cells(read):
    """Return a function that reads cells as a column of rankings, and writes them as a>b=c."""

    def read_column(cells, **options):
        table = pd.DataFrame({"x": [row + 0.5 for row in range(len(cells))], "ranking": cells})
        return written(read(table, header=True, **{"unlisted": "unobserved", **options}))

    return read_column


@pytest.mark.parametrize("name", ["json-list.csv", "numbered-lines.csv"])
def test_lists_and_numbered_lines_need_no_separator(name):
    data = load_dataset(CASES / name, ranking="order")
    assert data.label_names == ["fig", "kiwi", "plum"]
    assert written(data)[:2] == ["fig>plum>kiwi", "plum>fig>kiwi"]


@pytest.mark.parametrize(
    ("cell", "options", "ranking"),
    [
        ("['c', 'a', \"b's\"]", {}, "c>a>b's"),
        ("('c', 'a')", {}, "c>a"),
        ('["c","a"]', COMMA, "c>a"),
        ("['c' 'a'\n 'b']", {}, "c>a>b"),
        ("[np.str_('c'), np.int64(1)]", {}, "c>1"),
        ("[c, a b, 2x]", {}, "c>a b>2x"),
        ("[c; a]", {"ranking_separator": ";"}, "c>a"),
        ('["c", ["a", "b"], [], "d"]', {}, "c>a=b>d"),
        ("[10, 2.0, -0.5]", {}, "10>2>-0.5"),
        ("[2 0 1]", {}, "2>0>1"),
        ('["a, b", "c>1", "caf\\u00e9"]', {}, 'a, b>"c>1">café'),
        ('["c", null, "a", NaN]', {}, "c>a"),
        ("['c', 'a', nan, None]", {}, "c>a"),
        ("[2, 1, -1, -1]", {"unranked": "-1"}, "2>1"),
        ("1. c\r\n2) a, b\r\n\r\n3.d", {}, "c>a, b>d"),
        ("#1: c\n#2: a\n#2: b\n#4:", {}, "c>a=b"),
        ("1st choice - c\n2nd choice - a", {}, "c>a"),
        ("Rank 1: c; Rank 2: a=b", {"ranking_separator": ";"}, "c>a=b"),
        ("1. c, d, 2. a", COMMA, "c, d>a"),
        ("1. pH=7\n2. a", {"labels": ["pH=7", "a"]}, '"pH=7">a'),
        ("1.5 mg;2.5 mg", {"ranking_separator": ";"}, "1.5 mg>2.5 mg"),
        ("1-octanol;2-butanol", {"ranking_separator": ";"}, "1-octanol>2-butanol"),
        ("1. FC A;B;1. FC C", {"ranking_separator": ";"}, "1. FC A>B>1. FC C"),
        ("[Pd]>[Ni]", {}, "[Pd]>[Ni]"),
        ("[Pd],[Ni]", COMMA, "[Pd]>[Ni]"),
        ('"c, d" , a="b",', COMMA, "c, d>a=b"),
        ('"Best" buy,12" pan', COMMA, '"""Best"" buy">"12"" pan"'),
        ("a, b, c, A, B, a", {**COMMA, "labels": ["a", "a, b", "a, b, c"]}, "a, b, c>a, b>a"),
        ("Rio New York", {"ranking_separator": " ", "labels": "New York,Rio"}, "Rio>New York"),
        ("a>b", {"labels": ["a", "b", "a>b"]}, "a>b"),
    ],
)
def test_spellings_of_a_ranking(read_cells, cell, options, ranking):
    assert read_cells([cell, "NA"], **options) == [ranking, ""]


def test_numbers_are_positions_only_if_they_do_not_belong_to_the_labels(read_cells):
    assert read_cells(["2: a\n1: b", "1: a\n2: b"]) == ["b>a", "a>b"]
    plans = ["Plan 2: a;Plan 1: b", "Plan 1: b;Plan 2: a"]
    assert read_cells(plans, ranking_separator=";")[0] == "Plan 2: a>Plan 1: b"


def test_a_winner_may_be_named_like_a_list(read_cells):
    assert read_cells(["[Pd]", "[Ni]"], unlisted="last") == ["[Pd]>[Ni]", "[Ni]>[Pd]"]
    sizes = ["(8, 16)", "(4, 2)"]
    assert read_cells(sizes, unlisted="last", labels=sizes)[0] == "(8, 16)>(4, 2)"


@pytest.mark.parametrize(
    "cell",
    ['["a", "b"', "['a', 'b]", '["a", "a"]', '[{"a": 1}]', '[[["a"]]]', "a>b", "[" * 5000],
    ids=lambda cell: cell[:12],
)
def test_a_bad_list_is_refused_with_its_line(read_cells, cell):
    cells = ['["a", "b"]', '["b", "a"]', cell]
    with pytest.raises(InputError, match="line 4, column 'ranking'"):
        read_cells(cells)
    assert read_cells(cells, skip_bad_rows=True) == ["a>b", "b>a"]


def test_a_line_without_its_number_is_refused(read_cells):
    with pytest.raises(InputError, match="line 6, column 'ranking'"):
        read_cells(["1. a\n2. b", "1. b\n2. a", "1. a\nb"])


@pytest.mark.parametrize("cell", ["{a,b}", "{'a', 'b'}", '{"a": 2, "b": 1}', 'c("a", "b")'])
def test_other_brackets_do_not_become_part_of_labels(read_cells, cell):
    with pytest.raises(InputError, match=r"column 'ranking'.*--labels"):
        read_cells([cell], **COMMA)


def test_a_label_that_holds_the_separator_is_declared_or_asked_about():
    path = CASES / "comma-in-option.csv"
    data = load_dataset(path, ranking="order", labels=OPTIONS, **COMMA)
    assert data.label_names == OPTIONS
    assert written(data)[0] == "Wide choice>Low price>Fast, free delivery"
    with pytest.raises(InputError, match=r"(?s)'order'.*'Fast'.*'free delivery'.*--labels"):
        load_dataset(path, ranking="order", **COMMA)
    pieces = ["Fast", "free delivery", *OPTIONS[1:]]
    assert load_dataset(path, ranking="order", labels=pieces, **COMMA).label_names == pieces


@pytest.mark.parametrize(
    "labels", [["a,b", "c", "d"], ["a,b,c", "d", "e"], ["Fast, free", "Cheap"], ["a,b", "a,c"]]
)
def test_a_split_label_is_not_read_in_silence(read_cells, labels):
    with pytest.raises(InputError, match="--labels"):
        read_cells([",".join(order) for order in permutations(labels)], **COMMA)


@pytest.mark.parametrize("separator", [">", ";"])
@pytest.mark.parametrize(
    "label", ["Cola (pH=3)", "Price <= 5", "Price >= 5", "depth=3", "=Cola", "Dose [>5; oral]"]
)
def test_a_label_that_holds_a_sign_is_declared_or_asked_about(read_cells, label, separator):
    cells = [separator.join([label, "Tea"]), separator.join(["Tea", label])]
    with pytest.raises(InputError, match=r"(?s)'ranking'.*--labels"):
        read_cells(cells, ranking_separator=separator)
    rankings = read_cells(cells, ranking_separator=separator, labels=[label, "Tea"])
    assert rankings == [f'"{label}">Tea', f'Tea>"{label}"']


@pytest.mark.parametrize("cell", ["1=2>3", "L1=L2>L3", "a (x)=b (y)>c", "a)>b)", "a>1"])
def test_whole_names_are_not_taken_for_pieces(read_cells, cell):
    assert read_cells([cell]) == [cell]


@pytest.mark.parametrize(
    "cells",
    [
        ["A,b,c,d"] * 30,
        ["a,b,c,d", "c,d,a,b", "d,a,b,c"],
        ["a,b," + ",".join(rest) for rest in permutations("cde")],
        [",".join(order) for order in permutations(["a=b", "c", "d"])],
        [*(",".join(order) for order in permutations(["a,b", "c", "d"])), "b,c,d"],
    ],
    ids=["unanimous", "small", "always first", "always tied", "once apart"],
)
def test_labels_that_are_adjacent_by_chance_get_no_question(read_cells, cells):
    assert read_cells(cells, **COMMA) == [cell.replace(",", ">") for cell in cells]
