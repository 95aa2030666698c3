"""Whether a table has a header, and where it is."""

import pytest

from mlplr.errors import InputError


@pytest.mark.parametrize(
    ("content", "options", "names", "n_rows"),
    [
        ("1.5,2,a>b\n2.5,1,b>a\n", {}, ["A1", "A2", "A3"], 2),
        ("red,1.5\nblue,2\n", {}, ["A1", "A2"], 2),
        (",,,a>b\n1,2,3,b>a\n4,5,6,b>a\n", {}, ["A1", "A2", "A3", "A4"], 3),
        ("age>30,ranking\n1,a>b\n", {}, ["age>30", "ranking"], 1),
        ("kind\nreal\nfake\n", {}, ["kind"], 2),
        ("city\nNew York\n", {}, ["city"], 1),
        ("solvent,20,40\nTHF,1.5,2\n", {"header": True}, ["solvent", "20", "40"], 1),
        ("in,in,out,out\na,b,c,d\n1,2,3,4\n5,6,7,8\n", {}, ["a", "b", "c", "d"], 2),
    ],
)
def test_finds_the_header(read, content, options, names, n_rows):
    sheet = read(content, **options)
    assert (sheet.names, len(sheet)) == (names, n_rows)


@pytest.mark.parametrize(
    "content",
    [
        "solvent,20,40\nTHF,1.5,2\nDMF,3,1\n",
        "0,1,2\n0.5,1,2\n0.7,2,1\n",
        "1.5,2.x,3\n1,2,3\n4,5,6\n",
    ],
)
def test_a_first_row_that_could_be_names_or_data_needs_a_flag(read, content):
    with pytest.raises(InputError, match=r"table\.csv, line 1.*--header.*--no-header"):
        read(content)
