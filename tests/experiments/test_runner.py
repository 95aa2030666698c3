"""Running a study: parallelism, resuming, reuse of stored rows, and failures."""

import logging
import re
import sys

import numpy as np
import pandas as pd
import pytest
from synthetic import table_with_text
from their_rankers import Linear

from mlplr import Dataset, InputError, MLPLabelRanker, load_dataset, run_study
from mlplr.experiments.local import _mix_small_with_large
from mlplr.results.reading import read_results

STUDY = {"datasets": ["iris", "wine"], "methods": ["LA", "CA"], "folds": 3, "jobs": 1}


def without_timings(results):
    return results.drop(columns="seconds").reset_index(drop=True)


def assert_same_scores(one, other):
    pd.testing.assert_frame_equal(without_timings(one), without_timings(other), check_exact=True)


@pytest.mark.parametrize("methods", [["LA", "CA"], ["CA", "CC"]], ids=["threads", "processes"])
def test_no_score_depends_on_jobs_or_on_the_rest_of_the_study(methods):
    whole = run_study(STUDY, methods=methods, repeats=2, jobs=2)
    part = run_study(STUDY, datasets=["wine"], methods=methods[1:])
    assert_same_scores(whole.query("dataset == 'wine' and repeat == 0").tail(3), part)


def test_dropping_labels_leaves_the_test_rows_complete():
    results = run_study(STUDY, datasets=["iris"], methods=["CA"], drop_labels=[0, 0.8])
    assert results["method"].unique().tolist() == ["CA", "CA(drop_labels=0.8)"]
    assert results["skipped"].sum() == 0
    assert results["tau"][:3].mean() > results["tau"][3:].mean()


def test_a_file_cut_anywhere_is_completed_with_the_same_scores(tmp_path):
    out = tmp_path / "results.csv"
    expected = run_study(STUDY, out=out)
    content = out.read_bytes()
    header = content.index(b"\n")
    cuts = np.random.default_rng(0).integers(header, len(content), 8)
    for cut in [0, header, *cuts, len(content) - 2, len(content) - 1]:
        out.write_bytes(content[:cut])
        assert_same_scores(run_study(STUDY, out=out), expected)
        assert out.read_bytes().startswith(content[: content.rfind(b"\n", 0, cut) + 1])
        assert len(read_results(out)) == len(expected)


def test_finished_rows_are_reused_and_only_the_studys_rows_returned(tmp_path):
    out = tmp_path / "results.csv"
    first = run_study(STUDY, out=out)
    second = run_study(STUDY, out=out, methods=["CA", "GA"])
    assert set(second["method"]) == {"CA", "GA"}
    assert second.query("method == 'CA'")["seconds"].tolist() == (
        first.query("method == 'CA'")["seconds"].tolist()
    )
    assert len(read_results(out)) == 18


def test_rows_of_an_older_revision_are_computed_again(tmp_path, monkeypatch):
    out = tmp_path / "results.csv"
    run_study(STUDY, out=out)
    with monkeypatch.context() as patch:
        patch.setattr(MLPLabelRanker, "revision", 99)
        run_study(STUDY, out=out, methods=["CA"])
    revisions = read_results(out).groupby("method")["revision"].apply(list).to_dict()
    assert revisions == {"CA": [99] * 6, "LA": [MLPLabelRanker.revision] * 6}
    with pytest.raises(InputError, match=r"results\.csv.*\bCA\b"):
        run_study(STUDY, out=out)


def test_a_note_names_the_methods_whose_rows_are_outdated(tmp_path, monkeypatch, caplog):
    out = tmp_path / "results.csv"
    caplog.set_level(logging.INFO)
    run_study(STUDY, out=out, methods=["CA", "constant"])
    run_study(STUDY, out=out, methods=["CA", "constant"])
    assert "CA" not in caplog.text
    monkeypatch.setattr(MLPLabelRanker, "revision", 99)
    run_study(STUDY, out=out, methods=["CA", "constant"])
    assert re.search(r"results\.csv.*\bCA\b", caplog.text)
    assert "constant" not in caplog.text


def test_a_revision_is_found_once_for_each_dataset_and_method(monkeypatch):
    sizes = []

    def revision_on(ranker, data):
        sizes.append(len(data.y))
        return len(data.y)

    monkeypatch.setattr(MLPLabelRanker, "_revision_on", revision_on)
    results = run_study(STUDY, methods=["CA"], repeats=2)
    assert sizes == [150, 178]
    assert results["revision"].tolist() == [150] * 6 + [178] * 6


@pytest.mark.parametrize(
    ("n_tasks", "expected"), [(1, [0]), (2, [0, 1]), (8, [0, 7, 6, 1, 5, 4, 2, 3])]
)
def test_threads_get_small_tasks_between_the_large_ones(n_tasks, expected):
    assert _mix_small_with_large(list(range(n_tasks))) == expected


def changed_iris():
    iris = load_dataset("iris")
    return Dataset("iris", iris.X + 1e-9, iris.y, iris.feature_names, iris.label_names)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"seed": 1}, "--seed 0"),
        ({"folds": 4}, "--folds 3"),
        ({"datasets": [changed_iris()]}, "iris"),
    ],
)
def test_a_file_of_another_protocol_is_left_untouched(tmp_path, change, named):
    out = tmp_path / "results.csv"
    run_study(STUDY, out=out)
    content = out.read_bytes()
    with pytest.raises(InputError, match=f"{named}.*--overwrite"):
        run_study(STUDY, out=out, **change)
    assert out.read_bytes() == content
    fresh = run_study(STUDY, out=out, overwrite=True, **change)
    assert_same_scores(fresh, run_study(STUDY, **change))
    assert read_results(out)["dataset"].unique().size == 2


def test_a_failure_stops_no_other_method_and_is_retried(tmp_path, monkeypatch):
    study = STUDY | {"methods": ["their_rankers:Fragile", "CA"], "out": tmp_path / "results.csv"}
    with pytest.warns(RuntimeWarning, match="Fragile.*wine.*RuntimeError: too wide"):
        assert len(run_study(study)) == 9
    monkeypatch.setenv("MENDED", "1")
    assert len(run_study(study)) == 12


@pytest.mark.parametrize(
    "method", ["their_rankers:Linear", "their_rankers:Linear(tuned=True)", "CA"]
)
def test_any_ranker_copes_with_text_and_missing_values(method):
    X, y = table_with_text(150)
    dataset = Dataset("text", X, y.to_numpy(), list(X), list(y))
    assert run_study(STUDY, datasets=[dataset], methods=[method])["tau"].mean() > 0.6


def test_rows_made_with_another_default_are_computed_again(tmp_path, monkeypatch):
    study = STUDY | {"methods": ["their_rankers:Linear"], "out": tmp_path / "results.csv"}
    before = run_study(study)
    monkeypatch.setattr(Linear.__init__, "__defaults__", (1e9,))
    assert run_study(study)["tau"].mean() < before["tau"].mean() - 0.3
    assert len(read_results(study["out"])) == len(before)


def test_a_class_in_a_script_runs_on_several_cores(monkeypatch):
    monkeypatch.setattr(sys.modules["__main__"], "Mine", Linear, raising=False)
    assert len(run_study(STUDY, methods=["__main__:Mine"], jobs=2)) == 6


def test_a_crashed_worker_ends_the_run_with_a_message():
    with pytest.raises(InputError, match="--jobs"):
        run_study(STUDY, methods=["their_rankers:Crashing"], jobs=2)


def test_a_text_column_may_be_empty_in_the_training_rows():
    X, y = table_with_text(30)
    X = X.assign(note=pd.Series({"003": "wet"}, dtype=object))
    assert len(run_study(STUDY, datasets=[Dataset("sparse", X, y, list(X), list(y))])) == 6
