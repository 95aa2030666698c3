"""The rows to predict are read by the names of the model's features."""

import pandas as pd
import pytest

from mlplr.datasets.from_table.new_rows import ModelColumns, read_new_rows
from mlplr.datasets.from_table.options import ReadOptions
from mlplr.errors import InputError
from mlplr.io.schema import TableSchema


def read_features(path, features, categorical, id_name):
    model = ModelColumns(features, categorical, ["a", "b"], id_name, TableSchema())
    return read_new_rows(path, model, ReadOptions()).X


def test_columns_are_matched_by_name(write_table):
    path = write_table("note;ZIP ;Sample;body_mass\nx;010;007;1,5\n")
    rows = read_features(path, ["body mass", "zip"], ["zip"], "sample")
    assert rows.to_dict("index") == {"007": {"body mass": 1.5, "zip": "010"}}
    assert rows.index.name == "Sample"


def test_without_ids_rows_are_numbered(write_table):
    rows = read_features(write_table("x\n4\n"), ["x"], [], "sample")
    assert isinstance(rows.index, pd.RangeIndex)
    assert rows.to_dict("list") == {"x": [4.0]}


def test_a_repeated_id_is_not_a_long_table(write_table):
    path = write_table("id,x,note\np,1,a\np,2,b\nq,3,a\nq,4,b\n")
    assert list(read_features(path, ["x"], [], "id").index) == list("ppqq")


@pytest.mark.parametrize(
    ("content", "pattern"),
    [
        ("x,mas\n1,2\n", "'mass'.*'mas'"),
        ("1,2\n", "--header"),
        ("x,mass\n1,2\n3,heavy\n4,5\n", "line 3, column 'mass': 'heavy'"),
        ("x,mass\n1,heavy\n", "line 2, column 'mass': 'heavy'"),
    ],
)
def test_refusals_name_the_column(write_table, content, pattern):
    with pytest.raises(InputError, match=pattern):
        read_features(write_table(content), ["x", "mass"], [], None)
