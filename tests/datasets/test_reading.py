import runpy
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_equal
from paths import ROOT
from synthetic import rankings

from mlplr.datasets.from_table.new_rows import ModelColumns, read_new_rows
from mlplr.datasets.from_table.options import ReadOptions
from mlplr.datasets.from_table.reading import read_dataset
from mlplr.errors import InputError
from mlplr.io.schema import TableSchema
from mlplr.io.writing import csv_text
from mlplr.rankings.notation import write_rankings

nan = np.nan
DATA = ROOT / "data"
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


def read_features(path, features, categorical, id_name):
    model = ModelColumns(features, categorical, ["a", "b"], id_name, TableSchema())
    return read_new_rows(path, model, ReadOptions()).X


@pytest.fixture
def file(tmp_path):
    def file(content):
        text = content if isinstance(content, str) else csv_text(content)
        (path := tmp_path / "mine.csv").write_text(text, encoding="utf-8")
        return path

    return file


@pytest.fixture
def read(file):
    return lambda content, **options: read_dataset(file(content), ReadOptions(**options))


def ranked(*texts):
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
def test_every_coding_gives_the_same_data_to_train_and_to_predict(file, coding):
    content, options = CODINGS[coding]
    data = read_dataset(file(content), ReadOptions(**options))
    assert_equal(data.y, [[2, 3, 1], [2, 1, 3]])
    assert_equal(data.X, [[0.5], [1.5]])
    assert (data.name, data.X.dtype, data.X.flags.c_contiguous) == ("mine", np.float64, True)
    model = ModelColumns(data.feature_names, [], data.label_names, data.id_name, data.schema)
    again = read_new_rows(file(content), model, ReadOptions()).X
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
    assert read(ranked("L10>L2>L1")).label_names == ["L1", "L2", "L10"]
    assert_equal(read(ranked("a>b"), labels="b,z,a").y, [[2, nan, 1]])
    assert read(ranked("Co>CO", "CO>Co")).label_names == ["CO", "Co"]
    assert read(ranked("AB>A>B", "B>A")).label_names == ["A", "AB", "B"]


def test_top_k_lists_are_told_from_incomplete_rankings(read):
    votes = ranked(*"a" * 9, "b>c>a", "")
    assert_equal(read(votes, unlisted="last").y[-3:], [[1, 2, 2], [3, 1, 2], [nan] * 3])
    assert_equal(read(votes, unlisted="unobserved").y[0], [1, nan, nan])
    with pytest.raises(InputError, match="--unlisted last"):
        read(votes)


def test_a_word_for_a_gap_may_be_a_label(read):
    assert_equal(read(ranked("EU>NA", "NA", "n/a")).y, [[1, 2], [nan, 1], [nan, nan]])


def test_xarff(read):
    data = read(XARFF)
    assert (data.feature_names, data.label_names) == (["the x", "kind"], ["c", "a", "b", "d"])
    assert_equal(data.y, [[3, 1, 2, nan], [1, 2, nan, nan]])
    assert_equal(data.X.to_dict("list"), {"the x": [0.5, nan], "kind": ["a, b", "1"]})


def test_a_long_table_with_text_gaps_and_its_id_last(read):
    content = "hue,with,yield,who\nred,b,1,p\n,a,2,p\n,b,4,q\n,c,3,q\nred,a,5,r\nred,c,6,r\n"
    data = read(content, **LONG)
    assert (data.ids, data.label_names) == (["p", "q", "r"], ["a", "b", "c"])
    assert_equal(data.scores, [[2, 1, nan], [nan, 4, 3], [5, nan, 6]])
    assert_equal(data.X["hue"].tolist(), ["red", nan, "red"])


def test_text_attributes(read):
    content = "x,hue,zip,r\n1,red,10,a>b\n?,RED,20,b>a\n3,,10,a>b\n4,red,10,a>b\n5,None,20,a>b\n"
    assert_equal(
        read(content, text="zip").X.to_dict("list"),
        {
            "x": [1, nan, 3, 4, 5],
            "hue": ["red", "red", nan, "red", "None"],
            "zip": ["10", "20", "10", "10", "20"],
        },
    )
    assert read(content, text="hue").X["hue"][1] == "RED"


@pytest.fixture
def survey():
    X, y = rankings(rows=40, attributes=2, labels=3)
    return pd.DataFrame({"u": X[:, 0], "v": X[:, 1], "ranking": write_rankings(y, "abc")}), y


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("ID", [str(row // 2) for row in range(40)]),
        ("sample_id", [str(row * 7) for row in range(40)]),
        ("substrate", [f"{row * 3:03}" for row in range(40)]),
        ("person", [f"=P{row}" for row in range(40)]),
        ("respondent", [str(row + 1) for row in range(40)]),
        ("", [str(row) for row in range(40)]),
    ],
)
def test_ids_are_no_attributes_and_keep_their_spelling(read, survey, name, ids):
    table = survey[0]
    table.insert(0, name, ids)
    data = read(table)
    assert (data.feature_names, data.id_name, data.ids) == (["u", "v"], name or "id", ids)
    if name:
        assert read(table, keep=name).feature_names == [name, "u", "v"]


COPIES = {
    "positions from 0": lambda y: dict(zip("abc", y.T - 1, strict=True)),
    "positions by other names": lambda y: dict(zip("pqr", y.T, strict=True)),
    "ordering": lambda y: dict(zip("pqr", y.argsort().T, strict=True)),
    "scores": lambda y: {f"yield {n}": 90 / y[:, j] for j, n in enumerate("abc")},
    "one position": lambda y: {"rank_b": y[:, 1]},
    "winner": lambda y: {"best": np.array(list("ABC"))[y.argmin(axis=1)]},
    "text": lambda y: {"again": write_rankings(y, ["L1", "L2", "L3"])},
}


@pytest.mark.parametrize("copy", COPIES)
def test_copies_of_the_target_are_no_attributes(read, survey, copy, caplog):
    caplog.set_level("INFO", "mlplr")
    table, y = survey
    columns = COPIES[copy](y)
    assert read(table.assign(**columns)).feature_names == ["u", "v"]
    assert "--keep" in caplog.text
    assert read(table.assign(**columns), keep=list(columns)).feature_names == ["u", "v", *columns]


def test_summaries_of_the_scores_are_no_attributes(read, survey):
    scores = pd.DataFrame(np.random.default_rng(0).random((40, 3))).add_prefix("yield ")
    table = survey[0][["u"]].assign(top=scores.max(axis=1), all=scores.mean(axis=1)).join(scores)
    assert read(table, **HIGH).feature_names == ["u"]


def test_attributes_that_only_predict_the_target_stay(read):
    X = np.random.default_rng(0).random((40, 3))
    table = pd.DataFrame(X, columns=["x1", "x2", "x3"]).assign(
        a=X[::-1, 0],
        group=np.where(X[:, 0] > X[:, 1], "age>30", "age<=30"),
        ranking=write_rankings(X, "abc"),
    )
    assert read(table).feature_names == ["x1", "x2", "x3", "a", "group"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (ranked("a>b", "a>b>a"), {}, "line 3, column 'ranking': 'a' is twice"),
        (ranked("a>b", "a>b>A"), {"labels": "a,b"}, "line 3.* twice, in two spellings"),
        (ranked(*["tea>milk"] * 3, "tae>milk"), {}, "line 5.*'tae' looks like a slip for 'tea'"),
        (ranked("a>b>c", "a>bc"), {}, "line 3.*'bc' .* --letters"),
        (ranked("a>b>c", '"a>b,c"'), {}, "line 3.*'b,c' looks like several labels"),
        (ranked("a>z"), {"labels": "a,b"}, "line 2.*'z' is not among a, b"),
        (ranked("a", "a"), {}, "more than one label"),
        (ranked("", ""), {"ranking": "ranking"}, "more than one label"),
        (ranked(">".join(map(str, range(501)))), {}, "501 labels, and the limit is 500"),
        ("ranking\na>b\n", {}, "no attributes"),
        ("x,r,s\n1,a>b,b>a\n", {}, "rankings in 'r', 's': choose one with --ranking"),
        ("x,r\n1,a>b\n2.o,a>b\n3,b>a\n", {}, "line 3, column 'x': '2.o' is not a number"),
        ("x,,r\n1,2,a>b\n", {}, "column 2 has values but no name"),
        ("n,x,r\np,1,a>b\nq,2,b>a\nTotal,3,\n", {}, "line 4 is a summary"),
        ("0.5,2,3,1\n1.5,2,1,3\n", {}, "--ranks last:3.*--orderings"),
        ("x,y a,y b,y c\n1,10,20,5\n", {}, r'--scores "y \*" --best'),
        ("x,L1,L2\n1,1,2\n2,35,80\n", {}, "line 3, column 'L1': 35 is no position.*--scores"),
        ("x,L1,L2,L3\n1,1,2,3\n2,1,2,0\n", {}, "line 3, column 'L3'.*--unranked 0"),
        ("x,first,second\n1,2,1\n", {"ranks": "2-3"}, "--orderings"),
        ("x,p,q\n1,a,b\n", {"ranks": "p,q"}, "line 2, column 'p'.*--orderings"),
        ("x,p,q\n1,a,a\n", {"ranks": "p,q", "orderings": True}, "line 2: 'a' is twice"),
        ("x,tea,milk\n1,1,2\n", {"ranks": "tea,mlik"}, "did you mean 'milk'"),
        ("x,p,q\n1,1,2\n", {"ranks": "p,q", "id": "p"}, "by another option"),
        (LONG_TABLE, {"scores": "yield", "best": "high"}, "--label-column"),
        (LONG_TABLE + "q,1.5,c,4\n", LONG, "line 8 is a second row for who 'q' and 'c'"),
        (LONG_TABLE.replace("1.5,c", "2,c"), LONG, "line 7, column 'x' differs"),
        (XARFF.replace("a>b>c", "a>e"), {}, "line 7.*'e' is not among"),
        (XARFF.replace("0.5,", ""), {}, "line 7 ends at cell 2"),
        (XARFF.replace("?, 1, 'c>a'", "{3 1}"), {}, "line 9: write a sparse row as"),
        (XARFF[:60], {}, "no @data"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_refusals_name_the_place_and_the_cure(read, content, options, message):
    with pytest.raises(InputError, match=f"(?s)mine.csv.*{message}"):
        read(content, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scores": "a,b"}, "--best high or --best low"),
        ({"best": "high"}, "--scores"),
        ({"scores": "a,b", "best": "hihg"}, "did you mean 'high'"),
        ({"ranking": "r", "ranks": "a,b"}, "only one"),
        ({"label_column": "with"}, "--scores or --ranks"),
        ({"letters": "no"}, "true or false"),
        ({"group": ["a", "b"]}, "--group needs a name"),
    ],
)
def test_options_are_checked(options, message):
    with pytest.raises(InputError, match=message):
        ReadOptions(**options)


@pytest.mark.parametrize("seed", range(15))
def test_reading_undoes_writing(read, seed):
    rng = np.random.default_rng(seed)
    X, y = rankings(rows=30, ties=True, gaps=0.2, seed=seed)
    names = ["".join(rng.choice(list("=+-@>'\",;é"), 3)) + letter for letter in "vwxyz"]
    ids = ["".join(rng.choice(list("=+-@'0"), 2)) + str(row) for row in range(30)]
    attributes = pd.DataFrame(X).add_prefix("-x").assign(id=ids)
    as_text = read(attributes.assign(ranking=write_rankings(y, names)), unlisted="unobserved")
    as_positions = read(
        attributes.join(pd.DataFrame(y, columns=names)), ranks="last:5", unlisted="unobserved"
    )
    for data in (as_text, as_positions):
        assert_equal(data.y[:, [data.label_names.index(name) for name in names]], y)
        assert_equal(data.X, X)
        assert data.ids == ids


def test_a_damaged_file_is_read_or_refused_and_never_crashes(read):
    rng = np.random.default_rng(0)
    refused = 0
    for content, options in [*CODINGS.values(), (XARFF, {})] * 20:
        start = rng.integers(len(content))
        noise = "".join(rng.choice(list(',;\t\n">=0a-. '), rng.integers(3)))
        try:
            data = read(content[:start] + noise + content[start + rng.integers(9) :], **options)
            assert len(data.X) == len(data.y)
        except InputError as error:
            refused += 1
            assert "mine.csv" in str(error)
    assert 50 < refused < 300


class TestNewRows:
    def test_columns_are_matched_by_name(self, file):
        path = file("note;ZIP ;Sample;body_mass\nx;010;007;1,5\n")
        rows = read_features(path, ["body mass", "zip"], ["zip"], "sample")
        assert rows.to_dict("index") == {"007": {"body mass": 1.5, "zip": "010"}}
        assert rows.index.name == "Sample"

    def test_without_ids_rows_are_numbered(self, file):
        rows = read_features(file("x\n4\n"), ["x"], [], "sample")
        assert isinstance(rows.index, pd.RangeIndex)
        assert rows.to_dict("list") == {"x": [4.0]}

    def test_a_repeated_id_is_not_a_long_table(self, file):
        path = file("id,x,note\np,1,a\np,2,b\nq,3,a\nq,4,b\n")
        assert list(read_features(path, ["x"], [], "id").index) == list("ppqq")

    @pytest.mark.parametrize(
        ("content", "message"),
        [
            ("x,mas\n1,2\n", "needs, 'mass'.*did you mean 'mas'"),
            ("1,2\n", "no header"),
            ("x,mass\n1,2\n3,heavy\n4,5\n", "line 3, column 'mass': 'heavy' is not a number"),
            ("x,mass\n1,heavy\n", "line 2, column 'mass': 'heavy' is not a number"),
        ],
    )
    def test_refusals(self, file, content, message):
        with pytest.raises(InputError, match=message):
            read_features(file(content), ["x", "mass"], [], None)


def test_the_example_tables_are_what_their_script_makes(tmp_path):
    runpy.run_path(str(DATA / "make_reactions.py"))["main"](tmp_path)
    for name in ("reactions.csv", "new-reactions.csv", "screen.csv", "new-screen.csv"):
        assert (tmp_path / name).read_text("utf-8") == (DATA / name).read_text("utf-8")
    data = read_dataset(DATA / "reactions.csv", ReadOptions(**HIGH))
    assert (data.X.shape, data.y.shape, data.ids[6]) == ((120, 6), (120, 5), "007")


def test_reading_imports_no_heavy_library():
    code = "import sys, mlplr.datasets.from_table.reading; print({'numba', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


class TestThirdPartyFiles:
    @pytest.mark.parametrize(
        ("name", "options"),
        [
            ("iris_dense.txt", {}),
            ("iris_dense.xarff", {}),
            ("iris-ranking-column.txt", {}),
            ("iris-ranking-and-ranks.txt", {}),
            ("iris-counts-line.csv", {}),
            ("iris_dense.xls", {"ranks": "last:3"}),
        ],
    )
    def test_iris(self, kebi_dir, samples_dir, name, options):
        rows = pd.read_csv(kebi_dir / "iris.csv", header=None)
        y = [[text.split(">").index(f"L{label}") + 1 for label in (1, 2, 3)] for text in rows[4]]
        data = read_dataset(samples_dir / name, ReadOptions(**options))
        assert_equal(data.y, y)
        assert_allclose(data.X, rows.iloc[:, :4], atol=1e-5)

    def test_ties(self, samples_dir):
        assert_equal(read_dataset(samples_dir / "iris-ties.csv", ReadOptions()).y[0], [1, 2, 2])

    def test_algae(self, samples_dir):
        with pytest.raises(InputError, match="--letters"):
            read_dataset(samples_dir / "algae.txt", ReadOptions())
        data = read_dataset(samples_dir / "algae.txt", ReadOptions(letters=True))
        assert (data.X.shape, data.X.select_dtypes("number").shape[1]) == ((316, 11), 8)
        assert_equal(data.y[0], [3, 3, 3, 3, 1, 2, 3])

    def test_yields_are_the_same_wide_and_long(self, samples_dir):
        wide = read_dataset(samples_dir / "deoxyfluorination-wide.csv", ReadOptions(**HIGH))
        options = ReadOptions(scores="yield", best="high", label_column="condition")
        long = read_dataset(samples_dir / "deoxyfluorination-long.csv", options)
        assert (wide.X.shape, wide.y.shape) == ((32, 19), (32, 20))
        for part in ("checksum", "label_names", "feature_names", "ids"):
            assert getattr(long, part) == getattr(wide, part)

    def test_the_catalogue_needs_no_options_and_raises_no_doubts(self, kebi_dir, caplog):
        for source in pd.read_csv(kebi_dir / "SOURCES.csv").itertuples():
            data = read_dataset(kebi_dir / source.file, ReadOptions())
            assert data.X.shape == (source.instances, source.attributes)
            assert (np.sort(data.y) == np.arange(1, source.labels + 1)).all()
        assert not caplog.text


def test_sodium_is_no_gap(read):
    table = "salt,first,second,third\nNa,Na,K,Li\nK,Li,Na,K\nNa,K,Li,Na\n"
    dataset = read(table, ranks="first,second,third", orderings=True, header=True)
    assert dataset.label_names == ["K", "Li", "Na"]
    assert dataset.X["salt"].tolist() == ["Na", "K", "Na"]


def test_a_range_is_refused_where_columns_are_named_by_numbers(read):
    with pytest.raises(InputError, match="by name or by number"):
        read("x,1,2,3\n0.5,7,8,9\n", scores="1-3", best="high", header=True)


def test_percentages_are_not_ranked_against_fractions(read):
    with pytest.raises(InputError, match="'a' holds percentages"):
        read("x,a,b\n1,10%,0.9\n2,20%,0.1\n", scores="a,b", best="high")


@pytest.mark.parametrize("summary", ["max", "min", "mean", "sum"])
def test_a_summary_of_the_scores_is_no_label(read, summary):
    table = pd.DataFrame(np.random.default_rng(0).integers(100, size=(30, 4)), columns=list("xabc"))
    table["all"] = table[list("abc")].agg(summary, axis=1).round(2)
    table = table.set_axis(["x", "yield a", "yield b", "yield c", "yield all"], axis=1)
    with pytest.raises(InputError, match=f"(?s)the {summary} of.*--ignore 'yield all'"):
        read(table, **HIGH)
    assert read(table, **HIGH, ignore="yield all").label_names == ["a", "b", "c"]


def test_totals_need_not_be_the_very_last_row(read):
    with pytest.raises(InputError, match="line 4 is a summary"):
        read("id,x,a,b\np,1,2,3\nq,3,4,1\nMean,2,3,2\nSD,1,1,1\n", scores="a,b", best="high")


def test_another_separator_of_labels_is_named(read):
    with pytest.raises(InputError, match="--ranking-separator ';'"):
        read("x,liking\n1,tea;milk\n2,milk;tea\n", ranking="liking")
