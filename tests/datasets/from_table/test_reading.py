"""Every coding of a target gives the same dataset, and a bad file is refused with its place."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_equal
from synthetic import rankings

from mlplr.datasets.from_table.new_rows import ModelColumns, read_new_rows
from mlplr.datasets.from_table.options import ReadOptions
from mlplr.datasets.from_table.reading import read_dataset
from mlplr.errors import InputError
from mlplr.rankings.notation import write_rankings

nan = np.nan
HIGH = {"scores": "yield *", "best": "high"}
LONG = {"scores": "yield", "best": "high", "label_column": "with"}
LONG_TABLE = "who,x,with,yield\np,0.5,a,10\np,0.5,b,5\np,,c,70\nq,1.5,a,9\nq,1.5,b,20\nq,1.5,c,1\n"
XARFF = """% a comment
@RELATION r
@attribute 'the x' REAL
@attribute kind {'a, b',1}
@attribute L RANKING {c, a, b, d}
@data
0.5, 'a, b', a>b>c
% another
?, 1, 'c>a'
"""


def ranking_table(*texts):
    return "x,ranking\n" + "".join(f"{row}.5,{text}\n" for row, text in enumerate(texts))


# Each says c>a>b, then b>a>c.
CODINGS = {
    "text": ("x,order\n0.5,c>a>b\n1.5,b>a>c\n", {}),
    "text without a header": ("0.5,c>a>b\n1.5,b>a>c\n", {}),
    "text in two letter cases": ("x,r\n0.5,c > a > b\n1.5,B>A>C\n", {}),
    "KEBI": ("A1\tL1\tL2\tL3\nDOUBLE\tNUMERIC\tNUMERIC\tNUMERIC\n\n.5\t2\t3\t1\n1.5\t2\t1\t3", {}),
    "line of counts": ("2,1,3\n0.5,2,3,1\n1.5,2,1,3\n", {}),
    "last columns": ("0.5,2,3,1\n1.5,2,1,3\n", {"ranks": "last:3"}),
    "numbered columns": ("2,3,1,0.5\n2,1,3,1.5\n", {"ranks": "1-3"}),
    "positions from 0": ("x,a,b,c\n0.5,1,2,0\n1.5,1,0,2\n", {"ranks": ["C", "a", " b"]}),
    "orderings of numbers": ("0.5,3,1,2\n1.5,2,1,3\n", {"ranks": "2-4", "orderings": True}),
    "orderings of names": (
        "x,third,second,first\n0.5,b,a,c\n1.5,c,a,b\n",
        {"ranks": "first,second,third", "orderings": True},
    ),
    "top two": ("x,r\n0.5,c>a\n1.5,b>a\n", {"unlisted": "last"}),
    "high scores": ("x,yield a,Yield_b,yield c\n0.5,10,5,70\n1.5,9,20,1\n", HIGH),
    "low scores": ("x,a,b,c\n0.5,1,5,-7\n1.5,9,2,11\n", {"scores": "a,b,c", "best": "LOW"}),
    "long scores": (LONG_TABLE, LONG),
    "long positions, shuffled": (
        "x,who,with,place\n.5,p,c,1\n1.5,q,a,2\n.5,p,b,3\n1.5,q,c,3\n.5,p,a,2\n1.5,q,b,1\n",
        {"ranks": "place", "label_column": "with"},
    ),
}


@pytest.mark.parametrize("coding", CODINGS)
def test_every_coding_gives_the_same_data_to_train_and_to_predict(write_table, coding):
    content, options = CODINGS[coding]
    data = read_dataset(write_table(content), ReadOptions(**options))
    assert_equal(data.y, [[2, 3, 1], [2, 1, 3]])
    assert_equal(data.X, [[0.5], [1.5]])
    assert (data.name, data.X.dtype, data.X.flags.c_contiguous) == ("mine", np.float64, True)
    model = ModelColumns(data.feature_names, [], data.label_names, data.id_name, data.schema)
    again = read_new_rows(write_table(content), model, ReadOptions()).X
    assert_equal(again.to_numpy(), data.X)


@pytest.mark.parametrize("row", ["1,2,2,3", "1,2,2,4", "1,2.5,2.5,4", "0,1,1,3", "0,1.5,1.5,3"])
def test_every_coding_of_ties_gives_dense_positions(read, row, caplog):
    assert_equal(read(f"x,L1,L2,L3,L4\n0.5,{row}\n").y, [[1, 2, 2, 3]])
    assert not caplog.text


def test_scores_are_kept_with_higher_as_better(read):
    data = read("x,time a,time b,time c\n0.5,3,,1\n", scores="time*", best="low")
    assert_equal([data.scores, data.y], [[[-3, nan, -1]], [[2, nan, 1]]])
    assert data.label_names == ["a", "b", "c"]


def test_labels_sort_naturally_unless_declared(read):
    assert read(ranking_table("L10>L2>L1")).label_names == ["L1", "L2", "L10"]
    assert_equal(read(ranking_table("a>b"), labels="b,z,a").y, [[2, nan, 1]])
    assert read(ranking_table("Co>CO", "CO>Co")).label_names == ["CO", "Co"]
    assert read(ranking_table("AB>A>B", "B>A")).label_names == ["A", "AB", "B"]


def test_top_k_lists_are_distinguished_from_incomplete_rankings(read):
    votes = ranking_table(*"a" * 9, "b>c>a", "")
    assert_equal(read(votes, unlisted="last").y[-3:], [[1, 2, 2], [3, 1, 2], [nan] * 3])
    assert_equal(read(votes, unlisted="unobserved").y[0], [1, nan, nan])
    with pytest.raises(InputError, match="--unlisted last"):
        read(votes)


def test_a_word_for_a_missing_value_may_be_a_label(read):
    assert_equal(read(ranking_table("EU>NA", "NA", "n/a")).y, [[1, 2], [nan, 1], [nan, nan]])


def test_sodium_is_not_a_missing_value(read):
    table = "salt,first,second,third\nNa,Na,K,Li\nK,Li,Na,K\nNa,K,Li,Na\n"
    dataset = read(table, ranks="first,second,third", orderings=True, header=True)
    assert dataset.label_names == ["K", "Li", "Na"]
    assert dataset.X["salt"].tolist() == ["Na", "K", "Na"]


def test_xarff(read):
    data = read(XARFF)
    assert (data.feature_names, data.label_names) == (["the x", "kind"], ["c", "a", "b", "d"])
    assert_equal(data.y, [[3, 1, 2, nan], [1, 2, nan, nan]])
    assert_equal(data.X.to_dict("list"), {"the x": [0.5, nan], "kind": ["a, b", "1"]})


def test_a_long_table_with_missing_categories_and_its_id_last(read):
    content = "hue,with,yield,who\nred,b,1,p\n,a,2,p\n,b,4,q\n,c,3,q\nred,a,5,r\nred,c,6,r\n"
    data = read(content, **LONG)
    assert (data.ids, data.label_names) == (["p", "q", "r"], ["a", "b", "c"])
    assert_equal(data.scores, [[2, 1, nan], [nan, 4, 3], [5, nan, 6]])
    assert_equal(data.X["hue"].tolist(), ["red", nan, "red"])


@pytest.mark.parametrize(
    ("content", "options", "must_name"),
    [
        (ranking_table("a>b", "a>b>a"), {}, ["line 3, column 'ranking'", "'a'"]),
        (ranking_table("a>b", "a>b>A"), {"labels": "a,b"}, ["line 3", "--skip-bad-rows"]),
        (ranking_table(*["tea>milk"] * 3, "tae>milk"), {}, ["line 5", "'tae'", "'tea'"]),
        (ranking_table("a>b>c", "a>bc"), {}, ["line 3", "'bc'", "--letters"]),
        (ranking_table("a>b>c", '"a>b,c"'), {}, ["line 3", "'b,c'", " = ", "--labels"]),
        (ranking_table("a>z"), {"labels": "a,b"}, ["line 2", "'z'", "a, b"]),
        (ranking_table("a", "a"), {}, ["column 'ranking'", "--unlisted last"]),
        (ranking_table("", ""), {"ranking": "ranking"}, ["column 'ranking'", "--unlisted last"]),
        (ranking_table(">".join(map(str, range(501)))), {}, ["501", "500"]),
        ("ranking\na>b\n", {}, ["--join"]),
        ("x,r,s\n1,a>b,b>a\n", {}, ["'r', 's'", "--ranking"]),
        ("x,r\n1,a>b\n2.o,a>b\n3,b>a\n", {}, ["line 3, column 'x'", "'2.o'", "--text"]),
        ("x,,r\n1,2,a>b\n", {}, ["column 2", "--ignore 2"]),
        ("n,x,r\np,1,a>b\nq,2,b>a\nTotal,3,\n", {}, ["line 4", "'Total'"]),
        ("id,x,r\np,1,a>b\nq,3,b>a\nMean,2,\nSD,1,\n", {}, ["line 4", "'Mean'"]),
        ("0.5,2,3,1\n1.5,2,1,3\n", {}, ["--ranks last:3", "--orderings"]),
        ("x,y a,y b,y c\n1,10,20,5\n", {}, ['--scores "y *" --best']),
        ("x,L1,L2\n1,1,2\n2,35,80\n", {}, ["line 3, column 'L1'", "35", "--scores"]),
        ("x,L1,L2,L3\n1,1,2,3\n2,1,2,0\n", {}, ["line 3, column 'L3'", "--unranked 0"]),
        ("x,first,second\n1,2,1\n", {"ranks": "2-3"}, ["--orderings"]),
        ("x,p,q\n1,a,b\n", {"ranks": "p,q"}, ["line 2, column 'p'", "--orderings"]),
        ("x,p,q\n1,a,a\n", {"ranks": "p,q", "orderings": True}, ["line 2", "'a'", "--unranked"]),
        ("x,tea,milk\n1,1,2\n", {"ranks": "tea,mlik"}, ["'mlik'", "'milk'"]),
        ("x,p,q\n1,1,2\n", {"ranks": "p,q", "id": "p"}, ["column 'p'", "--ranks"]),
        ("x,1,2,3\n0.5,7,8,9\n", {"scores": "1-3", "best": "high", "header": True}, ["'1-3'"]),
        ("x,a,b\n1,10%,0.9\n2,20%,0.1\n", {"scores": "a,b", "best": "high"}, ["column 'a'"]),
        ("x,liking\n1,tea;milk\n2,milk;tea\n", {"ranking": "liking"}, ["--ranking-separator ';'"]),
        (LONG_TABLE, {"scores": "yield", "best": "high"}, ["--label-column"]),
        (LONG_TABLE + "q,1.5,c,4\n", LONG, ["line 8", "'q'", "'c'", "--id"]),
        (LONG_TABLE.replace("1.5,c", "2,c"), LONG, ["line 7, column 'x'", "'q'"]),
        (XARFF.replace("a>b>c", "a>e"), {}, ["line 7", "'e'"]),
        (XARFF.replace("0.5,", ""), {}, ["line 7"]),
        (XARFF.replace("?, 1, 'c>a'", "{3 1}"), {}, ["line 9"]),
        (XARFF[:60], {}, ["@data"]),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_refusals_name_the_place_and_the_cure(read, content, options, must_name):
    with pytest.raises(InputError) as raised:
        read(content, **options)
    for text in ["mine.csv", *must_name]:
        assert text in str(raised.value)


@pytest.mark.parametrize("seed", range(15))
def test_reading_undoes_writing(read, seed):
    rng = np.random.default_rng(seed)
    X, y = rankings(n_samples=30, ties=True, unobserved=0.2, seed=seed)
    names = ["".join(rng.choice(list("=+-@>'\",;é"), 3)) + letter for letter in "vwxyz"]
    ids = ["".join(rng.choice(list("=+-@'0"), 2)) + str(row) for row in range(30)]
    features = pd.DataFrame(X).add_prefix("-x").assign(id=ids)
    as_text = read(features.assign(ranking=write_rankings(y, names)), unlisted="unobserved")
    as_positions = read(
        features.join(pd.DataFrame(y, columns=names)), ranks="last:5", unlisted="unobserved"
    )
    for data in (as_text, as_positions):
        assert_equal(data.y[:, [data.label_names.index(name) for name in names]], y)
        assert_equal(data.X, X)
        assert data.ids == ids


def test_a_damaged_file_is_read_or_refused_and_never_crashes(read):
    rng = np.random.default_rng(0)
    n_refused = 0
    for content, options in [*CODINGS.values(), (XARFF, {})] * 20:
        start = rng.integers(len(content))
        noise = "".join(rng.choice(list(',;\t\n">=0a-. '), rng.integers(3)))
        try:
            data = read(content[:start] + noise + content[start + rng.integers(9) :], **options)
            assert len(data.X) == len(data.y)
        except InputError as error:
            n_refused += 1
            assert "mine.csv" in str(error)
    assert 50 < n_refused < 300


def test_reading_imports_no_heavy_library():
    code = "import sys, mlplr.datasets.from_table.reading; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "pandas" in loaded
    assert {"numba", "sklearn"}.isdisjoint(loaded)
