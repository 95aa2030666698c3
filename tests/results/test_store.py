"""Adding rows to results files of every format, without losing any."""

import pandas as pd
import pytest
from paths import FIXTURES

from mlplr import InputError, run_study
from mlplr.results.integrity import is_unverified
from mlplr.results.reading import ResavedFileError, read_results
from mlplr.results.schema import COLUMNS
from mlplr.results.store import ResultsStore

FORMAT_1 = FIXTURES / "results-1.csv"
# The rows of this study are all in the file of format 1, and those of the next are not.
STORED_STUDY = {"datasets": ["iris", "wine"], "methods": ["constant"], "folds": 3, "jobs": 1}
NEW_STUDY = STORED_STUDY | {"methods": ["CA"]}


def test_a_released_file_opens_whole_and_takes_more_rows(results_file):
    rows = read_results(results_file)
    assert rows.shape == (12, len(COLUMNS))
    assert set(rows["method"]) == {"CA(epochs=10,hidden=4)", "constant"}
    run_study(datasets=["iris"], methods=["LA"], folds=3, out=results_file)
    assert read_results(results_file).head(12).equals(rows)


@pytest.mark.parametrize(("version", "n_rows"), [(2, 6), (3, 8)])
def test_a_later_format_opens_whole_and_takes_more_rows(results_file, version, n_rows):
    results_file.write_bytes((FIXTURES / f"results-{version}.csv").read_bytes())
    rows = read_results(results_file)
    assert len(rows) == n_rows and not is_unverified(rows).any()
    assert set(rows["alias"]) == {"", "Trees"} and rows["achieved"].notna().all()
    run_study(datasets=["iris"], methods=["LA"], folds=3, out=results_file)
    grown = read_results(results_file)
    assert len(grown) == n_rows + 3 and grown.head(n_rows).equals(rows)


@pytest.mark.parametrize(("version", "n_rows"), [(1, 18), (2, 6), (3, 8)])
def test_a_released_study_file_runs(version, n_rows):
    assert len(run_study(FIXTURES / f"study-{version}.toml")) == n_rows


def test_a_released_file_is_not_touched_by_a_run_that_it_satisfies(results_file):
    assert len(run_study(STORED_STUDY, out=results_file)) == 6
    assert results_file.read_bytes() == FORMAT_1.read_bytes()


def test_a_migration_that_fails_midway_leaves_the_old_file(results_file, monkeypatch):
    def interrupt(descriptor):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("os.fsync", interrupt)
        run_study(NEW_STUDY, out=results_file)
    assert results_file.read_bytes() == FORMAT_1.read_bytes()
    run_study(NEW_STUDY, out=results_file)
    assert len(read_results(results_file)) == 18


def test_columns_may_come_in_any_order_and_others_are_kept(results_file):
    pd.read_csv(results_file, dtype=str).iloc[:, ::-1].assign(note="007").to_csv(
        results_file, index=False
    )
    assert read_results(results_file)[list(COLUMNS)].equals(read_results(FORMAT_1))
    run_study(NEW_STUDY, out=results_file)
    assert read_results(results_file)["note"].tolist() == ["007"] * 12 + [""] * 6


@pytest.mark.parametrize("content", [b"name,yield\na,1\n", b"\xff\x00\xfe"])
def test_another_kind_of_file_is_not_added_to(results_file, content):
    results_file.write_bytes(content)
    with pytest.raises(InputError, match="--overwrite"):
        ResultsStore(results_file)


@pytest.mark.parametrize(
    "save",
    [
        lambda rows, path: rows.to_csv(path, index=False, sep=";", decimal=","),
        lambda rows, path: rows.to_csv(path, index=False, decimal=","),
        lambda rows, path: rows.to_csv(path, index=False, sep="\t", encoding="utf-16"),
        lambda rows, path: rows.assign(note="é").to_csv(path, index=False, encoding="cp1252"),
        lambda rows, path: rows.assign(checksum="1.2E+15").to_csv(path, index=False),
        lambda rows, path: rows.drop(columns="libraries").to_csv(path, index=False),
    ],
)
def test_a_file_from_a_spreadsheet_is_known_and_never_offered_for_overwriting(results_file, save):
    save(pd.read_csv(results_file), results_file)
    content = results_file.read_bytes()
    with pytest.raises(ResavedFileError, match="--out") as refusal:
        run_study(NEW_STUDY, out=results_file)
    assert "--overwrite" not in str(refusal.value)
    assert results_file.read_bytes() == content
