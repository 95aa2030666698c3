import json
import sys
from itertools import product

import numpy as np
import pandas as pd
import pytest
from numba.core.compiler_lock import global_compiler_lock
from synthetic import rankings, table_with_text
from their_rankers import Linear

from mlplr import Dataset, InputError, MLPLabelRanker, load_dataset, run_study
from mlplr._jit import working_time
from mlplr.experiments.cross_validation import Split
from mlplr.experiments.method import Method, parse_methods
from mlplr.rankers.training_data import TrainingData
from mlplr.results.reading import read_results

STUDY = {"datasets": ["iris", "wine"], "methods": ["LA", "CA"], "folds": 3, "jobs": 1}


def scores(results):
    return results.drop(columns="seconds").reset_index(drop=True)


def assert_same_scores(one, other):
    pd.testing.assert_frame_equal(scores(one), scores(other), check_exact=True)


def test_a_row_can_be_redone_from_what_it_records():
    X, y = rankings(90, 5, 9)
    dataset = Dataset("toy", X, y, list("abcde"), list("123456789"))
    row = run_study(datasets=[dataset], methods=["LA(epochs=3)"], seed=4, repeats=2).iloc[13]
    split = Split(90, row["folds"], row["seed"], row["repeat"])
    order, held_out = split.order(dataset), np.arange(90) % 10 == row["fold"]
    seed = split.fold_seeds()[row["fold"]]
    ranker = MLPLabelRanker(**json.loads(row["parameters"]), shuffle=False, random_state=seed)
    ranker.fit(X[order[~held_out]], y[order[~held_out]])
    assert ranker.score(X[order[held_out]], y[order[held_out]]) == pytest.approx(row["tau"])


@pytest.mark.parametrize("methods", [["LA", "CA"], ["CA", "CC"]], ids=["threads", "processes"])
def test_no_score_depends_on_jobs_or_on_the_rest_of_the_study(methods):
    whole = run_study(STUDY, methods=methods, repeats=2, jobs=2)
    part = run_study(STUDY, datasets=["wine"], methods=methods[1:])
    assert_same_scores(whole.query("dataset == 'wine' and repeat == 0").tail(3), part)


def test_folds_are_even_shuffled_and_new_for_each_seed_and_repeat():
    dataset = Dataset("toy", *rankings(103), list("abcd"), list("12345"))
    folds = [Split(103, 10, *key).assign(dataset).of_row for key in product((0, 1), repeat=2)]
    assert all(set(np.bincount(fold)) == {10, 11} for fold in folds)
    assert len({tuple(fold) for fold in folds}) == 4


def test_labels_are_dropped_at_random_and_the_rest_renumbered():
    y = rankings(2000, labels=6)[1]
    dropped = Split(2000, 10, 0, 0).drop_labels(TrainingData(None, y), 0.3).y
    assert np.isnan(dropped).mean() == pytest.approx(0.3, abs=0.02)
    for before, after in zip(y, dropped, strict=True):
        seen = ~np.isnan(after)
        assert after[seen].tolist() == (before[seen].argsort().argsort() + 1).tolist()


def test_dropping_labels_spares_the_test_rows():
    results = run_study(STUDY, datasets=["iris"], methods=["CA"], drop_labels=[0, 0.8])
    assert results["method"].unique().tolist() == ["CA", "CA(drop_labels=0.8)"]
    assert results["skipped"].sum() == 0
    assert results["tau"][:3].mean() > results["tau"][3:].mean()


def test_a_file_cut_anywhere_is_completed_with_the_same_scores(tmp_path):
    out = tmp_path / "results.csv"
    expected, content = run_study(STUDY, out=out), out.read_bytes()
    header = content.index(b"\n")
    cuts = np.random.default_rng(0).integers(header, len(content), 8)
    for cut in [0, header, *cuts, len(content) - 2, len(content) - 1]:
        out.write_bytes(content[:cut])
        assert_same_scores(run_study(STUDY, out=out), expected)
        assert out.read_bytes().startswith(content[: content.rfind(b"\n", 0, cut) + 1])
        assert len(read_results(out)) == len(expected)


def test_finished_rows_are_reused_and_only_own_rows_returned(tmp_path):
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
    with pytest.raises(InputError, match="newer revision of CA"):
        run_study(STUDY, out=out)


def changed_iris():
    iris = load_dataset("iris")
    return Dataset("iris", iris.X + 1e-9, iris.y, iris.feature_names, iris.label_names)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 1}, "--seed 0, not 1"),
        ({"folds": 4}, "--folds 3, not 4"),
        ({"datasets": [changed_iris()]}, "other data for iris"),
    ],
)
def test_a_file_made_otherwise_is_left_untouched(tmp_path, change, message):
    out = tmp_path / "results.csv"
    run_study(STUDY, out=out)
    content = out.read_bytes()
    with pytest.raises(InputError, match=f"{message}.*--overwrite"):
        run_study(STUDY, out=out, **change)
    assert out.read_bytes() == content
    fresh = run_study(STUDY, out=out, overwrite=True, **change)
    assert_same_scores(fresh, run_study(STUDY, **change))
    assert read_results(out)["dataset"].unique().size == 2


def test_a_failure_spares_the_rest_and_is_retried(tmp_path, monkeypatch):
    study = STUDY | {"methods": ["their_rankers:Fragile", "CA"], "out": tmp_path / "results.csv"}
    with pytest.warns(RuntimeWarning, match="Fragile failed on wine: RuntimeError: too wide"):
        assert len(run_study(study)) == 9
    monkeypatch.setenv("MENDED", "1")
    assert len(run_study(study)) == 12


@pytest.mark.parametrize(
    "method", ["their_rankers:Linear", "their_rankers:Linear(tuned=True)", "CA"]
)
def test_any_ranker_meets_text_and_gaps(method):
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
    with pytest.raises(InputError, match="worker process crashed"):
        run_study(STUDY, methods=["their_rankers:Crashing"], jobs=2)


def test_the_checksum_tells_categories_from_numbers():
    X, y = pd.DataFrame({"g": [0, 1, 2]}), [[1, 2]] * 3
    one, other = (Dataset("d", table, y, ["g"], ["a", "b"]) for table in (X, X.astype(str)))
    assert one.checksum != other.checksum


def test_a_text_column_may_be_empty_in_the_training_rows():
    X, y = table_with_text(30)
    X = X.assign(note=pd.Series({"003": "wet"}, dtype=object))
    assert len(run_study(STUDY, datasets=[Dataset("sparse", X, y, list(X), list(y))])) == 6


def test_numpy_values_name_a_method_as_plain_ones_do():
    assert Method.parse("CA", {"epochs": np.int64(2)}).name == "CA(epochs=2)"


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("ca(epochs=5, learning_rate=0.2)", "CA"),
        ("CA(hidden=10, Epochs=50)", "CA(epochs=50,hidden=10)"),
        ("CA(learning_rate=1)", "CA(learning_rate=1.0)"),
        ("CA(mix='sum', drop_labels=0)", "CA(mix=sum)"),
        ("CA(tuned=true, epochs=5)", "CA(epochs=5,tuned=True)"),
        ("constant(tuned=True)", "constant"),
    ],
)
def test_a_method_has_one_name(text, name):
    assert Method.parse(text).name == Method.parse(name).name == name


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("IBLT", "did you mean 'IBLR'"),
        ("CA(epoch=3)", "did you mean 'epochs'"),
        ("CA(epochs=0)", "CA: epochs must be"),
        ("CA(approach=LA)", "unknown parameter of CA"),
        ("LA(mix=sum)", "unknown parameter of LA"),
        ("CA(drop_labels=1)", "drop_labels must be"),
        ("CA(50)", "write it like"),
        ("nowhere:Ranker", "cannot import"),
        ("pathlib:Path", "must be a scikit-learn estimator"),
    ],
)
def test_a_bad_method_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        Method.parse(text)


def test_a_setting_goes_to_the_methods_that_have_it():
    methods = parse_methods(["CA", "constant"], {"restarts": 2})
    assert [method.name for method in methods] == ["CA(restarts=2)", "constant"]
    with pytest.raises(InputError, match="unknown parameter of constant 'restarts'"):
        parse_methods(["constant"], {"restarts": 2})


def test_tuning_leaves_a_set_parameter_alone():
    assert "epochs" not in Method.parse("CA(tuned=True,epochs=5)").estimator().search_space


def test_time_under_the_compilers_lock_is_not_billed(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr("time.thread_time", lambda: clock[0])
    start = working_time()
    with global_compiler_lock, global_compiler_lock:
        clock[0] += 3
    clock[0] += 1
    assert working_time() - start == pytest.approx(1)
