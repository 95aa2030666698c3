"""Row digests show which scores were rounded or edited, and those are computed again."""

import pandas as pd
import pytest
from paths import FIXTURES

from mlplr import InputError, run_study
from mlplr.analysis.source import read_source
from mlplr.results import integrity
from mlplr.results.integrity import is_edited, is_unverified, row_digests
from mlplr.results.reading import read_results
from mlplr.results.schema import SCORE_COLUMNS

# The rows of this study are all in the file of format 1, and those of the next are not.
STORED_STUDY = {"datasets": ["iris", "wine"], "methods": ["constant"], "folds": 3, "jobs": 1}
NEW_STUDY = STORED_STUDY | {"methods": ["CA"]}


def store_warnings(caplog):
    return [
        record.getMessage() for record in caplog.records if record.name == "mlplr.results.store"
    ]


@pytest.mark.parametrize("version", [2, 3])
def test_row_digests_are_those_that_stored_files_hold(version):
    rows = read_results(FIXTURES / f"results-{version}.csv")
    assert row_digests(rows[SCORE_COLUMNS]) == rows["seal"].tolist()


def test_an_edited_row_is_found_in_any_block(monkeypatch):
    monkeypatch.setattr(integrity, "_ROWS_PER_BLOCK", 2)
    rows = read_results(FIXTURES / "results-3.csv")
    edited = [0, 3, len(rows) - 1]
    rows.loc[edited, "tau"] += 0.01
    assert rows.index[is_edited(rows)].tolist() == edited


@pytest.mark.parametrize("decimals", [3, 9, {"tau": 2}])
def test_rounded_scores_are_computed_again_and_said_to_be(tmp_path, decimals, caplog):
    out = tmp_path / "results.csv"
    expected = run_study(NEW_STUDY, out=out).drop(columns="seconds")
    pd.read_csv(out).round(decimals).to_csv(out, index=False)
    with pytest.raises(InputError, match="--ignore seal"):
        read_source(out)
    assert read_source(out, ignore=["seal"]).scores.table.shape == (2, 1)
    with pytest.raises(InputError, match=r"--seed 0.*--out") as refusal:
        run_study(NEW_STUDY, out=out, seed=1)
    assert "--overwrite" not in str(refusal.value)  # It would lose the user's edits.
    assert run_study(NEW_STUDY, out=out).drop(columns="seconds").equals(expected)
    [warning] = store_warnings(caplog)
    assert str(out) in warning
    assert read_source(out).scores.notes == ()


def test_rounded_scores_of_a_released_file_are_computed_again(results_file, caplog):
    pd.read_csv(results_file).round(9).to_csv(results_file, index=False)
    assert run_study(STORED_STUDY, out=results_file)["tau"].equals(run_study(STORED_STUDY)["tau"])
    [warning] = store_warnings(caplog)
    assert str(results_file) in warning
    rows = read_results(results_file)
    assert is_unverified(rows).tolist() == (rows["method"] != "constant").tolist()
