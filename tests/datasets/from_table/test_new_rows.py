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


@pytest.mark.parametrize(
    ("pattern", "cell", "day"),
    [
        ("dd/MM", "15/03", "1900-03-15"),
        ("'dd/MM HH:mmZ'", "'01/01 00:30+0100'", "1899-12-31 23:30"),
        ("dd/MM/yy", "15/03/68", "2068-03-15"),
        ("dd/MM/yy", "15/03/69", "1969-03-15"),
        ("dd/MM/yyyy", "15/03/1950", "1950-03-15"),
    ],
)
def test_a_model_of_release_1_1_reads_arff_years_as_it_did(tmp_path, pattern, cell, day):
    rows, joined = tmp_path / "rows.arff", tmp_path / "joined.arff"
    for path, name in [(rows, "own"), (joined, "added")]:
        header = f"@relation r\n@attribute k numeric\n@attribute {name} date {pattern}\n@data\n"
        path.write_text(f"{header}1,{cell}\n2,?\n")
    schema = TableSchema(old_release="1.1.0")
    model = ModelColumns(["own", "added"], [], ["a", "b"], None, schema)
    X = read_new_rows(rows, model, ReadOptions(join=[joined])).X
    assert X.iloc[0].tolist() == [pd.Timestamp(day, tz="UTC").timestamp()] * 2
    assert X.iloc[1].isna().all()


def test_a_model_of_release_1_0_refuses_dates_that_lose_their_spelling(tmp_path):
    path = tmp_path / "rows.arff"
    model = ModelColumns(["day"], ["day"], ["a", "b"], None, TableSchema(old_release="1.0.0"))

    def read(declaration, cell):
        path.write_text(f"@relation r\n@attribute day {declaration}\n@data\n{cell}\n")
        return read_new_rows(path, model, ReadOptions()).X["day"].item()

    with pytest.raises(InputError, match="column 'day'"):
        read("date dd/MM/yy", "15/03/68")
    assert read("string", "15/03/68") == "15/03/68"
    assert read("date \"yyyy-MM-dd'T'HH:mm:ss\"", "2024-01-31T10:00:00") == "2024-01-31T10:00:00"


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
