"""The file of `--test` has the shape of the training file."""

import pytest
from numpy import nan
from numpy.testing import assert_equal

from mlplr import load_dataset
from mlplr.errors import InputError


def test_the_rows_of_both_files_are_counted(read, tmp_path):
    test = tmp_path / "test.csv"
    test.write_text("n,r,x\n2,b>a,5\n0,a>b,6\n1,a>b,7\n")
    data = read("x,r,n\n1,a>b,3\n2,b>a,4\n", count="n", test=test)
    assert len(data.y) == 7
    assert_equal(data.test.X.ravel(), [5, 5, 7])


def test_an_arff_file_without_weights_counts_each_row_once(tmp_path):
    header = "@relation r\n@attribute x numeric\n@attribute L RANKING {a,b}\n@data\n"
    (tmp_path / "train.arff").write_text(header + "1,a>b,{3}\n2,b>a\n")
    (tmp_path / "test.arff").write_text(header + "5,a>b\n6,b>a\n")
    data = load_dataset(tmp_path / "train.arff", test=tmp_path / "test.arff")
    assert (len(data.y), len(data.test.y)) == (4, 2)


def test_only_the_test_file_may_have_weights(tmp_path):
    header = "@relation r\n@attribute x numeric\n@attribute L RANKING {a,b}\n@data\n"
    train, test = tmp_path / "train.arff", tmp_path / "test.arff"
    train.write_text(header + "1,a>b\n2,b>a\n")
    test.write_text(header + "5,a>b,{3}\n6,b>a\n")
    assert_equal(load_dataset(train, test=test).test.X.ravel(), [5, 5, 5, 6])

    test.write_text(header + "5,a>b,{0.5}\n6,b>a\n")
    with pytest.raises(InputError, match=r"(?s)test\.arff, line 5.*--count none"):
        load_dataset(train, test=test)
    assert_equal(load_dataset(train, test=test, count="none").test.X.ravel(), [5, 6])


def test_the_test_duels_may_leave_a_label_out(read, tmp_path):
    test = tmp_path / "test.csv"
    test.write_text("x,a,b,won\n5,oak,elm,a\n")
    data = read("x,a,b,won\n1,oak,elm,a\n2,ash,oak,tie\n", pair="a,b", winner="won", test=test)
    assert_equal(data.test.y, [[nan, 2, 1]])


def test_the_test_replicates_are_combined(read, tmp_path):
    header = "task,x,solver,time\n"
    test = tmp_path / "test.csv"
    test.write_text(header + "u,5,a,1\nu,5,a,4\nu,5,b,2\n")
    options = {"scores": "time", "best": "low", "id": "task", "label_column": "solver"}
    content = header + "s,1,a,3\ns,1,b,4\nt,2,a,6\nt,2,b,5\n"
    data = read(content, **options, replicates="mean", test=test)
    assert_equal(data.test.scores, [[-2.5, -2]])


def test_a_test_file_without_counts_counts_each_row_once(read, tmp_path):
    test, joined = tmp_path / "test.csv", tmp_path / "sites.csv"
    test.write_text("r,site\nb>a,v\na>b,u\n")
    joined.write_text("site,height\nu,1.5\nv,2.5\n")
    data = read("n,site,r\n3,u,a>b\n4,v,b>a\n", count="n", test=test, join=joined)
    assert len(data.y) == 7
    assert_equal(data.test.y, [[2, 1], [1, 2]])
    assert data.test.frames()[0]["height"].tolist() == [2.5, 1.5]


def test_a_test_row_keeps_its_number_if_a_bad_one_is_skipped(read, tmp_path):
    test = tmp_path / "test.csv"
    test.write_text("x,r\n5,a>b\n6,a>a\n7,b>a\n")
    data = read("x,r,n\n1,a>b,3\n2,b>a,4\n", count="n", test=test, skip_bad_rows=True)
    assert data.test.row_numbers.tolist() == [0, 2]


def test_a_duration_of_999_seconds_is_no_sentinel(read, tmp_path):
    test = tmp_path / "test.csv"
    test.write_text("lap,r\n0:00:05,a>b\n0:00:06,b>a\n0:16:39,a>b\n")
    data = read("lap,r\n0:00:01,a>b\n0:00:02,b>a\n", test=test)
    assert_equal(data.test.X.ravel(), [5, 6, 999])
