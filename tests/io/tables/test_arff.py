"""ARFF's weights, dates and sparse rows, as WEKA reads them."""

from datetime import date, timedelta

import pandas as pd
import pytest

from mlplr.errors import InputError
from mlplr.io.tables import read_sheet


@pytest.fixture
def read(tmp_path):
    """Return a function that reads the attributes and rows that it is given."""

    def read_arff(attributes, rows, **options):
        header = [f"@attribute {attribute}" for attribute in attributes]
        path = tmp_path / "table.arff"
        path.write_text("\n".join(["@relation r", *header, "@data", *rows]), encoding="utf-8")
        return read_sheet(path, **options)

    return read_arff


def test_sample_weights_become_a_last_column(read):
    rows = ["1,a,{5}", "2,b", "3,'a' {0.5} % light", "{0 4}, {2}", "{0 5}{1e1}", "6,b,,{ 3 }"]
    sheet = read(["x numeric", "c {a,b}"], rows)
    assert sheet.names == ["x", "c", "{weight}"]
    assert sheet.declared.numeric == {0, 2}
    assert sheet.numbers(0).tolist() == [1, 2, 3, 4, 5, 6]
    assert sheet.numbers(2).tolist() == [5, 1, 0.5, 2, 10, 3]


def test_weights_of_one_add_no_column(read):
    sheet = read(["x numeric", "s string"], ["1,a,{1}", "2,b,{1.0}", "3,'c {7}'", "4,d % {7}"])
    assert sheet.names == ["x", "s"]


def test_a_weight_does_not_fill_a_short_row(read):
    with pytest.raises(InputError, match="line 6"):
        read(["x numeric", "z numeric"], ["1,2,{5}", "1,{5}", "3,4", "5,6"])


def seconds(iso_date):
    return pd.Timestamp(iso_date).timestamp()


@pytest.mark.parametrize(
    ("pattern", "cell", "expected"),
    [
        ("M/d/yyyy", "3/7/2024", "2024-03-07"),
        ("M/d/yyyy hh:mm a", "12/31/2024 02:30 PM", "2024-12-31 14:30"),
        ("hh:mm a", "12:05 am", "1970-01-01 00:05"),
        ("K:mm a", "0:05 PM", "1970-01-01 12:05"),
        ("kk:mm", "24:05", "1970-01-01 00:05"),
        ("yyyy-MM-dd'T'HH:mm:ssXXX", "2024-03-07T10:00:00+05:30", "2024-03-07 04:30"),
        ("yyyy-MM-dd'T'HH:mm:ssX", "2024-03-07T10:00:00-08", "2024-03-07 18:00"),
        ("yyyy-MM-dd'T'HH:mm:ss.SSSX", "2024-03-07T10:00:00.250Z", "2024-03-07 10:00:00.25"),
        ("yyyy-MM-dd HH:mm Z", "2024-03-07 10:00 -0130", "2024-03-07 11:30"),
        ("EEE MMM dd HH:mm:ss zzz yyyy", "Thu Mar 07 10:00:00 GMT+1:00 2024", "2024-03-07 09:00"),
        ("d MMM yyyy", "7 September 2024", "2024-09-07"),
        ("yyyyMMddHHmm", "202403071005", "2024-03-07 10:05"),
        ("yyyy-DDD", "2024-067", "2024-03-07"),
        ("dd/MM/yy", "07/03/1950", "1950-03-07"),
        ("yyyy 'day' d, h 'o''clock'", "2024 day 7, 3 o'clock", "2024-01-07 03:00"),
        ("ss.S", "01.5", "1970-01-01 00:00:01.005"),
    ],
)
def test_a_date_is_read_by_its_java_pattern(read, pattern, cell, expected):
    sheet = read([f'd date "{pattern}"'], [f'"{cell}"'])
    assert sheet.numbers(0).tolist() == [seconds(expected)]


def test_a_two_digit_year_is_at_most_20_years_ahead(read):
    limit = pd.Timestamp(date.today()) + pd.DateOffset(years=20)
    before = limit - timedelta(days=3)
    after = limit + timedelta(days=3)
    sheet = read(["d date dd/MM/yy"], [f"{day:%d/%m/%y}" for day in (before, after)])
    assert sheet.numbers(0).tolist() == [seconds(before), seconds(after - pd.DateOffset(years=100))]


@pytest.mark.parametrize(
    ("pattern", "cell"),
    [
        ("M/d/yyyy", "19/3/2024"),
        ("M/d/yyyy", "3/7/24"),
        ("hh:mm a", "13:00 PM"),
        ("d MMM yyyy", "7 Foo 2024"),
        ("HH:mm z", "10:00 IST"),
        ("HH:mm XXX", "10:00 +25:00"),
    ],
)
def test_a_date_that_breaks_its_pattern_is_refused(read, pattern, cell):
    with pytest.raises(InputError, match=f"line 5.*{pattern}"):
        read([f'd date "{pattern}"'], ["?", f'"{cell}"'])


@pytest.mark.parametrize(("declared", "cell"), [("date", "1970-01-02"), ("date d/M/y", "2/1/1970")])
def test_a_sparse_row_omits_a_date_of_zero(read, declared, cell):
    sheet = read([f"d {declared}", "x numeric"], [f"{{0 {cell}}}", "{1 5}"])
    assert sheet.numbers(0).tolist() == [86400, 0]


def test_an_attributes_weight_is_ignored(read):
    attributes = [
        "s numeric {0.5}",
        "c {a,b} {2}",
        "one {1}",
        "d date 'd/M/yyyy' {0.5}",
        "L RANKING {p,q}{3}",
    ]
    sheet = read(attributes, ["{4 'p>q'}", "{0 7, 1 b, 3 2/1/1970}"])
    assert sheet.numbers(0).tolist() == [0, 7]
    assert sheet.text(1).tolist() == ["a", "b"]
    assert sheet.text(2).tolist() == ["1", "1"]
    assert sheet.numbers(3).tolist() == [0, 86400]
    assert sheet.declared.rankings == {4: ["p", "q"]}
