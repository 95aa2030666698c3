"""Parquet, JSON Lines, gzip, standard input, and the formats that are refused."""

import gzip
import io
import sys
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from paths import CASES

from mlplr import load_dataset
from mlplr.errors import BadRows, InputError
from mlplr.io.tables import parquet, read_sheet, source
from mlplr.io.tables.declared import Declared
from mlplr.io.tables.derived import with_text_column


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture
def write_parquet(write):
    pytest.importorskip("pyarrow")
    return lambda frame: write("table.parquet", frame.to_parquet())


def test_all_formats_give_the_same_data(write):
    pytest.importorskip("pyarrow")
    csv = pd.read_json(CASES / "table.jsonl", lines=True).to_csv(index=False)
    paths = [write("table.csv", csv), CASES / "table.parquet", CASES / "table.jsonl"]
    paths += [write(f"{path.name}.gz", gzip.compress(path.read_bytes())) for path in paths]
    datasets = [load_dataset(path, keep="count") for path in paths]
    assert {(data.name, data.y.shape) for data in datasets} == {("table", (6, 3))}
    assert len({data.checksum for data in datasets}) == 1


def test_parquet_columns_keep_their_types(write_parquet):
    frame = pd.DataFrame(
        {
            "zip": ["10115", "80331", None],
            "country": ["NA", "DE", "DE"],
            "mass": [1.234, None, 0.1 + 0.2],
            "price": [Decimal("1.50"), None, Decimal(3)],
            "day": [date(1970, 1, 2), None, date(1970, 1, 3)],
            "moment": [datetime(1970, 1, 1, 0, 1), None, datetime(1970, 1, 1)],
            "wait": [timedelta(hours=26), None, timedelta(seconds=-1.5)],
            "order": [["é", "b"], ["b", "é"], None],
            "y": [{"a": 1, "b": 2}] * 3,
        },
        index=["p", "q", "r"],
    )
    sheet = read_sheet(write_parquet(frame))
    assert sheet.names == ["", *frame.columns[:-1], "y.a", "y.b"]
    assert sheet.declared.text == {0, 1, 2}
    assert not sheet.is_missing_in(2, "NA")
    numbers = [[1.234, 0.1 + 0.2], [1.5, 3], [86400, 172800], [60, 0], [93600, -1.5]]
    for column, (first, last) in enumerate(numbers, start=3):
        assert_array_equal(sheet.numbers(column), [first, np.nan, last])
    assert sheet.text(8).tolist() == ['["é", "b"]', '["b", "é"]', ""]


def test_parquet_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match=r"mlplr\[parquet\]"):
        read_sheet(CASES / "table.parquet")


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_COLUMNS", "MAX_BYTES"])
def test_parquet_has_the_size_limits(monkeypatch, limit):
    pytest.importorskip("pyarrow")
    monkeypatch.setattr(parquet, limit, 2)
    with pytest.raises(InputError, match="limit is 2"):
        read_sheet(CASES / "table.parquet")


def test_json_lines_may_omit_and_nest_keys(write):
    text = '{"id": "7", "y": {"a": 1.234}, "day": "1970-01-02"}\n\n{"y": {"a": null}, "id": "8"}\n'
    sheet = read_sheet(write("rows.ndjson", text))
    assert sheet.names == ["id", "y.a", "day"]
    assert sheet.declared == Declared(text={0}, numeric={1})
    assert_array_equal(sheet.numbers(1), [1.234, np.nan])
    assert_array_equal(sheet.numbers(2), [86400, np.nan])
    assert sheet.line(1) == "line 3"


def test_bad_json_lines_can_be_skipped(write):
    path = write("rows.jsonl", '{"a": 1}\n{"a": \n{"a": 3}\n[4]\n')
    with pytest.raises(BadRows, match="line 2") as error:
        read_sheet(path)
    assert read_sheet(path, skip=error.value.lines).numbers(0).tolist() == [1, 3]


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_BYTES"])
def test_the_limits_hold_for_unpacked_data(write, monkeypatch, limit):
    monkeypatch.setattr(source, limit, 500)
    with pytest.raises(InputError, match="limit of 500"):
        read_sheet(write("big.csv.gz", gzip.compress(b"a,b\n" + b"1,2\n" * 501)))


@pytest.mark.parametrize("name", ["table.parquet", "table.jsonl.gz"])
def test_a_cut_file_is_refused(write, name):
    content = (CASES / name.removesuffix(".gz")).read_bytes()
    packed = gzip.compress(content) if name.endswith(".gz") else content
    with pytest.raises(InputError, match=name):
        read_sheet(write(name, packed[:-20]))


@pytest.mark.parametrize(
    "content", [b"a,b\r\n1,2\r\n", b'{"a": 1, "b": 2}', gzip.compress(b"a,b\n1,2")]
)
def test_standard_input_can_be_read_twice(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content), encoding="utf-8"))
    for _ in range(2):
        assert read_sheet(Path("-")).numbers(1).tolist() == [2]


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("t.dta", b"<stata_dta>\0\xff", "Stata"),
        ("t.sav.gz", gzip.compress(b"$FL2\0\xff"), "SPSS"),
        ("t.csv.xz", b"\xfd7zXZ\0", "xz"),
        ("t.json", b'{"a": [1, 2], "b": [3, 4]}', "JSON Lines"),
        ("t.json", b'[\n{"a": 1},\n{"a": 2}\n]', "JSON Lines"),
    ],
)
def test_other_formats_are_named(write, name, content, kind):
    with pytest.raises(InputError, match=kind) as error:
        read_sheet(write(name, content))
    assert "--encoding" not in str(error.value)


def test_columns_can_be_selected_from_a_derived_sheet(read):
    sheet = with_text_column(read("a,b\n1,2\n3,4\n"), "c", ["x", "y"]).select_columns([1, 2])
    assert sheet.names == ["b", "c"]
    assert sheet.numbers(0).tolist() == [2, 4]
    assert sheet.declared.text == {1}
