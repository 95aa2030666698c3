"""A joined file's key is found by its values, if it has another name."""

import pytest

from mlplr.errors import InputError

TABLE = "sample,salt,ranking\np,KCl,a>b\nq,LiF,b>a\nr,KCl,a>b\n"
NUMBERED = "sample,ranking\n1,a>b\n2,b>a\n3,a>b\n"


@pytest.fixture
def other(tmp_path):
    """Return a function that saves a text as other.csv, and returns its path."""

    def write(text):
        path = tmp_path / "other.csv"
        path.write_text(text, encoding="utf-8")
        return path

    return write


@pytest.mark.parametrize(
    ("table", "joined", "options", "masses"),
    [
        (TABLE, "mass,name\n30,r\n10,p\n20,q\n40,s\n", {"id": "sample"}, [10, 20, 30]),
        (TABLE, "mass,name\n30,r\n10,p\n20,q\n", {}, [10, 20, 30]),
        (TABLE, "mass,formula\n26,LiF\n75,KCl\n", {"id": "sample"}, [75, 26, 75]),
        (TABLE, "mass,formula\n26,LiF\n75,KCl\n", {"id": "sample,salt"}, [75, 26, 75]),
        (NUMBERED, "mass,code\n1,3.0\n2,1.0\n3,2.0\n3,4.0\n", {"id": "sample"}, [2, 3, 1]),
        (NUMBERED, "code,mass\n3,1\n1,2\n2,3\n4,9\n", {"id": "sample"}, [2, 3, 1]),
    ],
)
def test_the_key_may_be_any_column(read, other, table, joined, options, masses):
    data = read(table, join=other(joined), **options)
    assert data.feature_names[-1] == "mass"
    assert data.frames()[0]["mass"].tolist() == masses


def test_the_key_of_label_features_may_be_any_column(read, other):
    data = read(TABLE, label_join=other("mass,name\n2,b\n1,a\n"))
    assert data.label_features.to_dict() == {"mass": {"a": 1, "b": 2}}


@pytest.mark.parametrize(
    ("table", "joined", "must_name"),
    [
        (TABLE, "mass,name\n1,p\n2,q\n", ["mine.csv, line 4", "'name'", "'sample'", "= r"]),
        (TABLE, "mass,name\n1,p\n2,q\n3,r\n4,p\n", ["line 5"]),
        (TABLE, "mass,name\n1,x\n2,y\n", ["mine.csv", "--id"]),
        (TABLE, "mass,name,twin\n1,p,q\n2,q,r\n3,r,p\n", ["'name'", "'twin'", "'sample'"]),
        (NUMBERED, "row,mass,code\n1,7,3\n2,8,1\n3,9,2\n", ["'row'", "'code'", "'sample'"]),
    ],
)
def test_a_key_that_is_incomplete_or_in_doubt_is_refused(read, other, table, joined, must_name):
    with pytest.raises(InputError) as raised:
        read(table, join=other(joined), id="sample")
    for text in ["other.csv", *must_name]:
        assert text in str(raised.value)


def test_an_ordering_of_two_labels_may_be_joined(read, other):
    table = "salt,won,lost\nKCl,a,b\nLiF,b,a\nKCl,a,b\n"
    data = read(table, ranks="won,lost", orderings=True, join=other("salt,mass\nKCl,7\nLiF,2\n"))
    assert data.y.tolist() == [[1, 2], [2, 1], [1, 2]]


def test_the_last_columns_that_are_suggested_as_the_target_are_the_files_own(read, other):
    with pytest.raises(InputError, match="--ranks last:2"):
        read("salt,a,b\nKCl,1,2\nLiF,2,1\nKCl,1,2\n", join=other("salt,mass\nKCl,7\nLiF,2\n"))
