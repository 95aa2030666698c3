import pytest
from frames import UNANIMOUS, results_of, table_of

from mlplr.analysis.source import read_source
from mlplr.errors import InputError
from mlplr.io.csv_output import csv_text


@pytest.mark.parametrize(
    ("change", "must_name"),
    [
        ({"seed": 1}, "seed"),
        ({"folds": 3}, "number of folds"),
        ({"checksum": "b" * 16}, "data"),
        ({"split": "group g"}, "split"),
        ({"tau": 0.0}, "A on"),
    ],
)
def test_files_that_cannot_be_compared_are_refused(tmp_path, change, must_name):
    results = results_of(table_of(UNANIMOUS))
    (tmp_path / "a.csv").write_text(csv_text(results), encoding="utf-8")
    (tmp_path / "b.csv").write_text(csv_text(results.assign(**change)), encoding="utf-8")
    with pytest.raises(InputError, match=rf"a\.csv.*b\.csv.*\b{must_name}\b.*\bd1\b"):
        read_source(tmp_path / "a.csv", tmp_path / "b.csv")
