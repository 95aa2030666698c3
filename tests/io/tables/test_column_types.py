"""Dates, durations, units and booleans, as cells write them."""

import pandas as pd
import pytest

from mlplr.errors import InputError
from mlplr.questions import collecting


@pytest.fixture
def column(read):
    """Return a function that makes a sheet whose column 0 has the cells between the bars."""

    def sheet_of(cells, **options):
        rows = [f"{cell}\t1" for cell in cells.split("|")]
        return read("\n".join(["x\tz", *rows]), header=True, **options)

    return sheet_of


@pytest.mark.parametrize(
    ("cells", "iso"),
    [
        ("01/02/2024|19/09/2024", "2024-02-01"),
        ("1/2/2024|9/19/2024", "2024-01-02"),
        ("01.02.2024|19.09.2024", "2024-02-01"),
        ("1. 2. 2024|19. 9. 2024", "2024-02-01"),
        ("01-02-24|19-09-24", "2024-02-01"),
        ("1/2/55|9/19/78", "1955-01-02"),
        ("03/03/2024|04/04/2024", "2024-03-03"),
        ("2024/2/1|2024/3/4", "2024-02-01"),
        ("2024-02|2024-03", "2024-02-01"),
        ("02/2024|03/2024", "2024-02-01"),
        ("February 2024|May 2024", "2024-02-01"),
        ("1-Feb-24|19-Sep-24", "2024-02-01"),
        ("01FEB2024|19SEP2024", "2024-02-01"),
        ("Thursday, February 1st, 2024|Sept. 19, 2024", "2024-02-01"),
        ("1 February 2024 at 9:30 pm|19 May 2024", "2024-02-01 21:30"),
        ("2/1/2024 12:05:09 AM|9/19/2024", "2024-02-01 00:05:09"),
        ("2/1/2024, 12:05 PM|9/19/2024", "2024-02-01 12:05"),
        ("2024/02/01 9:30:00 AM GMT+1|2024/02/02", "2024-02-01 08:30"),
        ("Thu, 01 Feb 2024 09:30:00 -0530|2 Feb 2024", "2024-02-01 15:00"),
        ("2024-02-01 9:30 PM|2024-02-02 9:30 PM", "2024-02-01 21:30"),
    ],
)
def test_a_date_with_one_reading(column, cells, iso):
    assert column(cells).numbers(0)[0] == pd.Timestamp(iso, tz="UTC").timestamp()


@pytest.mark.parametrize(
    ("cells", "formats"),
    [
        ("01/02/2024|03/04/2024", ["%d/%m/%Y", "%m/%d/%Y"]),
        ("24/09/19|24/10/25", ["%d/%m/%y", "%y/%m/%d"]),
        ("3:45|4:10", ["%H:%M", "%M:%S"]),
    ],
)
def test_two_readings_are_a_question(column, cells, formats):
    with collecting() as questions:
        column(cells).numbers(0)
    assert list(questions[0].answers) == [f"--date-format {name}" for name in formats]
    first, second = (column(cells, date_format=name).numbers(0)[0] for name in formats)
    assert first != second


@pytest.mark.parametrize(
    ("cells", "date_format"),
    [
        ("01/02/2024 00:00|03/04/2024", "%d/%m/%Y"),
        ("01/02/2024 00:00|03/04/2024 09:30", "%d/%m/%Y %H:%M"),
        ("20240201|20240304", "%Y%m%d"),
        ("2024.2|2024.10", "%Y.%m"),
        ("2024-02-01|2024-03-04", "%m/%d/%Y"),
    ],
)
def test_a_named_format_applies_to_the_columns_that_it_fits(column, cells, date_format):
    sheet = column(cells, date_format=date_format)
    assert sheet.numbers(0)[0] == pd.Timestamp("2024-02-01", tz="UTC").timestamp()
    assert sheet.numbers(1).tolist() == [1, 1]


@pytest.mark.parametrize("date_format", ["dd/mm/yyyy", "%Q", "%d/%d"])
def test_a_format_must_be_one_of_strptime(column, date_format):
    with pytest.raises(InputError, match="--date-format"):
        column("1|2", date_format=date_format)


@pytest.mark.parametrize("last", ["09/21/2024", "31/02/2024", "soon", "21/09/2024 9:30 EST"])
def test_a_cell_that_is_not_in_the_columns_format_is_refused(column, last):
    with pytest.raises(InputError, match="line 4, column 'x'"):
        column(f"19/09/2024|20/09/2024|{last}").numbers(0)


@pytest.mark.parametrize(
    "cells",
    [
        "3.9.12|3.10.11",
        "10.4.7.21|10.120.200.131",
        "4711-03|4712-04",
        "2010-11|2011-12|2012-13",
        "1/2000|1/1000",
        "70/20/10|60/30/10",
        "May|June",
        "2-Me|4-Me",
        "1st|21st",
        "5 mg|2 g",
    ],
)
def test_lookalikes_are_text(column, cells):
    sheet = column(cells)
    assert sheet.column_type(0).kind == "plain"
    assert not sheet.is_numeric(0)


@pytest.mark.parametrize(
    ("cells", "numbers", "unit"),
    [
        ("2:00:00|1 day, 0:00:01.5|-0:01:00", [7200, 86401.5, -60], "s"),
        ("1:02.5|0:59.25", [62.5, 59.25], "s"),
        ("1h 30m|45s|1m3.5s|PT1M30S", [5400, 45, 63.5, 90], "s"),
        ("9:30 AM|12:00 PM", [34200, 43200], "s"),
        ("6.69 mg|-1e3mg", [6.69, -1000], "mg"),
        ("6,69 °C|7 °C", [6.69, 7], "°C"),
        ("5m|10m", [5, 10], "m"),
        ("1 day|2 days", [1, 2], "day"),
        ("$12.50|-$3", [12.5, -3], "$"),
        ("True|FALSE", [1, 0], ""),
    ],
)
def test_text_that_stands_for_numbers(column, cells, numbers, unit):
    sheet = column(cells)
    assert sheet.numbers(0).tolist() == numbers
    assert sheet.column_type(0).unit == unit


def test_one_numeral_among_text_says_nothing_of_the_decimal_mark(read):
    sheet = read("mass;version\n1,5;2.1\n2,5;beta\n3,5;rc\n")
    assert sheet.numbers(0).tolist() == [1.5, 2.5, 3.5]


@pytest.mark.parametrize(
    "years", [range(1940, 1964), range(1935, 2006), range(1955, 2026), [1955, 2020], [2030, 2045]]
)
def test_two_digit_years_stay_together(column, years):
    cells = "|".join(f"19/09/{year % 100:02}" for year in years)
    assert list(pd.to_datetime(column(cells).numbers(0), unit="s").year) == list(years)


def test_two_digit_years_without_a_break_are_a_question(column):
    with collecting() as questions:
        column("|".join(f"19/09/{year:02}" for year in range(0, 100, 5))).numbers(0)
    assert [question.place.endswith("column 'x'") for question in questions] == [True]


def test_a_named_zone_is_read_under_a_format_that_spells_it(column):
    cells = "2024/02/01 0:00 EST|2024/02/02 0:00 EST"
    with pytest.raises(InputError, match=r"^[^%]*--date-format$"):
        column(cells).numbers(0)
    numbers = column(cells, date_format="%Y/%m/%d %H:%M EST").numbers(0)
    assert numbers[1] - numbers[0] == 24 * 3600
