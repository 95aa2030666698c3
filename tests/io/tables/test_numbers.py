"""Columns as numbers: decimal marks, and cells that are not numbers."""

import pytest

from mlplr.errors import BadRows, InputError


@pytest.mark.parametrize(
    ("content", "decimal", "values"),
    [
        ("a;b\nx;1,234\ny;0,5\n", None, [1.234, 0.5]),
        ("a;b\nx;1.234\ny;0.5\n", None, [1.234, 0.5]),
        ("a;b\nx;1.234,5\ny;7\n", None, [1234.5, 7]),
        ("a,b\nx,1.234\ny,7\n", None, [1.234, 7]),
        ('a,b\nx,"1,234.5"\ny,7\n', None, [1234.5, 7]),
        ("a;b\nx;1,234\ny;7\n", "comma", [1.234, 7]),
        ("a;b\nx;1,234\ny;7\n", "point", [1234, 7]),
        ("a;b\nx;1.234\ny;7\n", "comma", [1234, 7]),
    ],
)
def test_decimal_marks(read, content, decimal, values):
    assert list(read(content, decimal=decimal).numbers(1)) == values


@pytest.mark.parametrize(
    ("content", "cell"),
    [
        ("a;b\nx;7\ny;1,234\n", "1,234"),
        ("a;b\nx;7\ny;1.234\n", "1.234"),
        ('a,b\nx,0.5\ny,"1,234"\n', "1,234"),
        ("a;b\nx;0.5\ny;0,5\n", "0,5"),
    ],
)
def test_a_number_that_depends_on_the_decimal_mark_needs_the_flag(read, content, cell):
    sheet = read(content)
    with pytest.raises(InputError, match=rf"table\.csv, line 3, column 'b'.*'{cell}'.*--decimal"):
        sheet.numbers(1)


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("a,b\nx,0.5\ny,50%\n", "line 3, column 'b'.*'50%'"),
        ('a,b\n"x\nx",1\n\ny,1O\nz,2\n', "line 5, column 'b'.*'1O'"),
        ("a,b\nx,1\ny,-inf\n", "line 3, column 'b'.*infinite"),
        ("a,b\nx,1\ny,1e999\n", "line 3, column 'b'.*infinite"),
    ],
)
def test_a_cell_that_is_no_finite_number_is_refused_with_its_place(read, content, named):
    sheet = read(content)
    with pytest.raises(BadRows, match=rf"table\.csv, {named}"):
        sheet.numbers(1)


def test_a_typo_far_down_a_large_file_is_found(read):
    sheet = read("a,b\n" + "1,2\n" * 300_000 + "1,two\n")
    assert sheet.is_numeric(1)
    with pytest.raises(InputError, match="line 300002, column 'b'"):
        sheet.numbers(1)
