"""Cells of a workbook that hold an error."""

import numpy as np
import openpyxl
import pytest

from mlplr.io.tables import read_sheet


@pytest.mark.parametrize("error", ["#N/A", "#SPILL!", "#CALC!"])
def test_a_cell_in_error_is_a_missing_value(tmp_path, error):
    workbook = openpyxl.Workbook()
    for row in (["x", "z"], [1, 2], [error, 3]):
        workbook.active.append(row)
    workbook.active["A3"].data_type = "e"
    workbook.save(tmp_path / "table.xlsx")
    np.testing.assert_equal(read_sheet(tmp_path / "table.xlsx").numbers(0), [1, np.nan])
