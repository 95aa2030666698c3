"""Rows that stand for several: `--count`, and the sample weights of ARFF."""

import numpy as np
import pandas as pd
import pytest
from commands import json_of, mlplr
from numpy.testing import assert_equal
from paths import CASES

from mlplr import load_dataset
from mlplr.errors import InputError

ORDERS = ["a>b>c", "a>c>b", "b>a>c", "b>c>a", "c>a>b", "c>b>a"]
ARFF_HEADER = (
    "@relation r\n@attribute x numeric\n@attribute a numeric\n@attribute b numeric\n@data\n"
)


@pytest.mark.parametrize(
    ("arguments", "n_rows", "features", "consensus"),
    [
        ("counts.csv --count count", 167, ["region"], "fig>plum>kiwi"),
        ("counts.csv --count count --ignore region", 167, [], "fig>plum>kiwi"),
        ("counts.csv --count none", 6, ["region", "count"], "plum>fig=kiwi"),
        ("weights.arff", 208, ["x"], "c>b>a"),
        ("weights.arff --count none", 12, ["x"], "a>b>c"),
    ],
)
def test_counts_decide_the_consensus(arguments, n_rows, features, consensus):
    found = json_of(f"inspect {CASES}/{arguments}")
    assert (found["rows"], found["attributes"], found["consensus"]) == (n_rows, features, consensus)
    assert found["split"] == "" and found["split_questions"] == []


def test_a_tally_gives_the_data_of_a_row_for_each_voter(read):
    tally = pd.read_csv(CASES / "counts.csv")
    voters = tally.loc[tally.index.repeat(tally["count"]), ["region", "ranking"]]
    assert read(tally, count="count").checksum == read(voters).checksum


def test_a_copy_keeps_the_id_the_group_and_the_number_of_its_row(read):
    rows = ["p,1,u,a>b,2", "q,2,u,b>a,0", "r,3,u,a>a,5", "s,4,v,b>a,1"]
    data = read("\n".join(["id,x,site,r,n", *rows]), count="n", group="site", skip_bad_rows=True)
    assert (data.ids, list(data.groups)) == (["p", "p", "s"], ["u", "u", "v"])
    assert_equal(data.rows_in_file, [0, 0, 3])


def test_a_long_table_has_one_count_for_each_id(read):
    content = "who,x,drink,liking,n\np,1,tea,3,2\np,1,milk,4,2\nq,2,tea,9,1\nq,2,milk,5,{}\n"
    options = {"scores": "liking", "best": "high", "label_column": "drink", "count": "n"}
    assert_equal(read(content.format(1), **options).scores, [[3, 4], [3, 4], [9, 5]])
    with pytest.raises(InputError, match="line 5, column 'n'"):
        read(content.format(7), **options)


@pytest.mark.parametrize(
    ("count", "expected"),
    [
        ("-1", "line 3, column 'n'"),
        ("", "line 3, column 'n'"),
        ("many", "line 3, column 'n'"),
        ("0.5", "(?s)line 3, column 'n'.*--ignore n"),
        ("0", "column 'n' is 0"),
        ("5000001", "5,000,000"),
        ("1e308", "5,000,000"),
    ],
)
def test_a_count_is_a_whole_number_within_the_limit(read, count, expected):
    with pytest.raises(InputError, match=expected):
        read(f"x,r,n\n1,a>b,0\n2,b>a,{count}\n3,a>b,0\n", count="n")


def test_the_copies_must_fit_into_memory(read):
    features = {f"x{index}": [1.5, 2.5] for index in range(101)}
    with pytest.raises(InputError, match="500,000,000"):
        read(pd.DataFrame(features | {"r": ["a>b", "b>a"], "n": 2_500_000}), count="n")


def test_a_fractional_weight_is_a_question(tmp_path):
    path = tmp_path / "w.arff"
    path.write_text(ARFF_HEADER + "1,3,4,{0.5}\n2,9,5\n")
    options = {"scores": "last:2", "best": "high"}
    with pytest.raises(InputError, match=r"(?s)line 6.*--count none"):
        load_dataset(path, **options)
    assert_equal(load_dataset(path, count="none", **options).scores, [[3, 4], [9, 5]])


def test_the_weights_of_a_joined_file_are_neither_key_nor_feature(tmp_path):
    rows, joined = tmp_path / "rows.arff", tmp_path / "joined.arff"
    start = "@relation r\n@attribute k numeric\n"
    rows.write_text(start + "@attribute L RANKING {a,b}\n@data\n1.5,a>b,{2}\n2.5,b>a\n")
    joined.write_text(start + "@attribute x numeric\n@data\n1.5,7\n2.5,8,{9}\n")
    assert_equal(load_dataset(rows, join=joined).X, [[1.5, 7], [1.5, 7], [2.5, 8]])


@pytest.mark.parametrize("name", ["Count", "votes", "n_voters"])
def test_a_column_named_like_a_count_is_a_question_unless_it_is_all_ones(read, name):
    with pytest.raises(InputError, match=f"(?s)--count {name}.*--keep {name}"):
        read(f"x,r,{name}\n1,a>b,7\n2,b>a,1\n")
    assert read(f"x,r,{name}\n1,a>b,1\n2,b>a,1\n").feature_names == ["x", name]


def test_missing_labels_are_counted_in_voters(read):
    content = "x,r,n\n1,a>b>c,90\n2,a>b,{0}\n3,b>a,{0}\n4,c>a>b,5\n"
    assert len(read(content.format(2), count="n").y) == 99
    with pytest.raises(InputError, match="80 of 175"):
        read(content.format(40), count="n")


def test_the_voters_of_an_ordinary_tally_are_shuffled(read):
    levels = {"age": range(20, 80, 10), "region": list("nesw"), "r": ORDERS}
    tally = pd.MultiIndex.from_product(levels.values(), names=levels).to_frame(index=False)
    tally["n"] = np.random.default_rng(0).geometric(0.05, len(tally))
    tally["id"] = tally.index
    data = read(tally, count="n")
    assert (data.split, data.split_questions, data.shuffle) == ("", (), True)


@pytest.mark.parametrize(
    ("sizes", "ages", "n_groups"),
    [(np.arange(40) // 2 / 7, 30, 20), (np.arange(40) % 5, np.arange(40) // 5, 40)],
    ids=["continuous", "unique"],
)
def test_copies_stay_together_if_the_features_single_their_row_out(read, sizes, ages, n_groups):
    rankings = np.random.default_rng(0).choice(ORDERS, 40)
    table = pd.DataFrame({"size": sizes, "age": ages, "r": rankings, "n": 9})
    data = read(table, count="n")
    assert len(set(data.groups)) == n_groups
    assert (data.groups.reshape(40, 9) == data.groups[::9, None]).all()
    assert read(table, count="n", shuffle=True).groups is None


@pytest.mark.parametrize(("shift", "n_questions"), [(0, 0), (9, 1)])
def test_counts_that_shift_with_the_date_are_a_question_about_the_split(read, shift, n_questions):
    rows = []
    for week, date in enumerate(pd.date_range("2024-01-01", periods=12, freq="W").date):
        swing = shift * (2 * week - 11)
        rows += [(date, "a>b", 100 + swing), (date, "b>a", 100 - swing)]
    data = read(pd.DataFrame(rows, columns=["date", "r", "n"]).astype(str), count="n")
    answers = [list(question.answers) for question in data.split_questions]
    assert answers == [["--time date", "--shuffle"]] * n_questions


def test_each_voter_gets_a_held_out_prediction(tmp_path):
    path = tmp_path / "held-out.csv"
    flags = f"--count count --method constant --folds 2 --repeats 1 --predictions {path}"
    mlplr(f"run --dataset {CASES}/counts.csv {flags}")
    assert pd.read_csv(path)["row"].value_counts().sort_index().tolist() == [90, 2, 1, 70, 3, 1]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        *[(f"r,{name}\na>b,90\nb>a,2\n", name) for name in ("n", "N", "frequency", "weight")],
        (",site,r,Freq\n1,u,a>b,9\n2,u,b>a,0\n3,v,a>b,4\n4,v,b>a,4\n", "Freq"),
        ("r,n,percent\na>b,30,75\nb>a,10,25\n", "n"),
        ("r,freq\na>b,0.75\nb>a,0.25\n", "freq"),
    ],
)
def test_a_vaguely_named_count_is_a_question_in_a_tally(read, content, name):
    with pytest.raises(InputError, match=f"(?s)--count {name}.*--keep {name}"):
        read(content)


@pytest.mark.parametrize(
    "content",
    [
        "age,weight,r\n31,70,a>b\n45,82,b>a\n52,64,a>b\n",
        "sex,weight,r\nf,70,a>b\nf,82,a>b\nm,64,a>b\nm,91,b>a\n",
        "id,weight,r\np,70,a>b\nq,82,b>a\n",
        "weight,r\n70.5,a>b\n82.1,b>a\n",
    ],
    ids=["own features", "repeats", "id", "fractions"],
)
def test_a_vaguely_named_count_is_a_feature_of_an_ordinary_table(read, content):
    assert "weight" in read(content).feature_names
