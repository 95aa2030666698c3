"""Reading options that are invalid, or contradict each other, are refused."""

import pytest

from mlplr.datasets.from_table.options import ReadOptions
from mlplr.errors import InputError


@pytest.mark.parametrize(
    ("options", "must_name"),
    [
        ({"scores": "a,b"}, ["--best high", "--best low"]),
        ({"best": "high"}, ["--scores"]),
        ({"scores": "a,b", "best": "hihg"}, ["'hihg'", "'high'"]),
        ({"ranking": "r", "ranks": "a,b"}, ["--ranking", "--ranks"]),
        ({"label_column": "with"}, ["--scores", "--ranks"]),
        ({"letters": "no"}, ["letters", "'no'"]),
        ({"group": ["a", "b"]}, ["--group", "['a', 'b']"]),
        ({"header": False, "header_rows": 2}, ["--header-rows", "--no-header"]),
    ],
)
def test_options_are_checked(options, must_name):
    with pytest.raises(InputError) as raised:
        ReadOptions(**options)
    for text in must_name:
        assert text in str(raised.value)


def test_a_label_that_holds_a_comma_is_declared_in_quotes(read):
    content = 'x,r\n1,"Fast, free>Cheap"\n2,"Cheap>Fast, free"\n'
    assert read(content, labels='Cheap, "Fast, free"').label_names == ["Cheap", "Fast, free"]
