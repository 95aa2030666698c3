"""ARFF's weights, dates and sparse rows, as WEKA reads them."""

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
    assert sheet.declared.has_weights
    assert sheet.declared.numeric == {0, 2}
    assert sheet.numbers(0).tolist() == [1, 2, 3, 4, 5, 6]
    assert sheet.numbers(2).tolist() == [5, 1, 0.5, 2, 10, 3]


def test_weights_of_one_add_no_column(read):
    sheet = read(["x numeric", "s string"], ["1,a,{1}", "2,b,{1.0}", "3,'c {7}'", "4,d % {7}"])
    assert sheet.names == ["x", "s"]
    assert not sheet.declared.has_weights


def test_a_weight_does_not_fill_a_short_row(read):
    with pytest.raises(InputError, match="line 6"):
        read(["x numeric", "z numeric"], ["1,2,{5}", "1,{5}", "3,4", "5,6"])
