"""By default, no model is tested on a case, or at a time, that it was trained on."""

import json

import numpy as np
import pandas as pd
import pytest
from commands import mlplr
from files import READING, save_and_load
from paths import ROOT

from mlplr import ConstantRanker, Dataset, InputError, load_dataset, run_study, scores_to_ranks
from mlplr.results.row_scores import unpack_row_scores

pytestmark = pytest.mark.usefixtures("in_a_copy_of_the_cases")

DATA = ROOT / "data"
SCORE_FLAGS = "--scores 'y *' --best high"


def forest_tau(arguments):
    command = f"run --dataset {arguments} --method forest --set trees=20 --folds 5 --jobs 1"
    return json.loads(mlplr(f"{command} --format json").stdout)["scores"][0]["tau"]


@pytest.mark.parametrize(
    ("name", "case"),
    [("recurring-id", "id"), ("recurring-substrate", "substrate"), ("duplicate-rows", "x1")],
)
def test_noise_with_repeated_cases_looks_like_noise(name, case):
    data = load_dataset(f"{name}.csv", **READING)
    assert (data.split, len(set(data.groups))) == (f"group {case}", 30)
    assert "x1" in data.feature_names
    assert (
        forest_tau(f"{name}.csv {SCORE_FLAGS}")
        < 0.25
        < 0.8
        < forest_tau(f"{name}.csv {SCORE_FLAGS} --shuffle")
    )


def test_the_guides_file_is_read_as_with_group():
    reading = {"scores": "yield *", "best": "high"}
    default = load_dataset(DATA / "screen.csv", **reading)
    named = load_dataset(DATA / "screen.csv", **reading, id="substrate", group="substrate")
    assert default.checksum == named.checksum
    assert default.split == named.split
    assert default.ids == named.ids
    assert load_dataset(DATA / "reactions.csv", **reading).split == ""


def test_the_amination_is_grouped_by_its_halides(samples_dir):
    reading = {"scores": "yield", "best": "high", "id": "aryl_halide,additive"}
    reading |= {"label_column": "base,ligand"}
    join = samples_dir / "amination-halides.csv"
    joined = load_dataset(samples_dir / "amination.csv", **reading, join=join)
    assert (joined.split, joined.split_questions) == ("group aryl_halide", ())
    [question] = load_dataset(samples_dir / "amination.csv", **reading).split_questions
    assert list(question.answers) == ["--group aryl_halide", "--group additive", "--shuffle"]


def test_the_papers_files_are_shuffled_even_when_they_are_given_by_path(kebi_dir):
    for name in ("bodyfat", "glass", "housing", "stock", "vehicle", "vowel", "wisconsin"):
        data = load_dataset(kebi_dir / f"{name}.csv")
        assert (data.split, data.split_questions) == ("", ())


def test_a_case_is_found_in_spite_of_a_typo_an_empty_name_and_the_order_of_the_rows():
    table = pd.read_csv("recurring-substrate.csv").sample(frac=1, random_state=0)
    table.iloc[0, 2] = 7.7
    table.iloc[1, 0] = None
    assert save_and_load(table).split == "group substrate"


def test_a_recurring_patient_is_a_case_though_no_feature_is_fixed():
    table = pd.read_csv("dose.csv")
    data = save_and_load(table.assign(patient_id=np.arange(len(table)) % 30 + 100))
    assert (data.split, data.feature_names) == ("group patient_id", ["z", "dose"])


def test_rows_without_an_id_are_not_one_case():
    table = pd.read_csv("dose.csv")
    assert save_and_load(table.assign(id=[None, None, *range(len(table) - 2)])).split == ""


def test_a_column_that_fixes_a_few_features_is_a_question():
    table = pd.read_csv("recurring-substrate.csv")
    noise = np.random.default_rng(0).normal(size=(len(table), 3))
    [question] = save_and_load(table.join(pd.DataFrame(noise).add_prefix("z"))).split_questions
    assert list(question.answers) == ["--group substrate", "--shuffle"]


def test_drift_is_a_question_only_for_an_estimate():
    file = f"dated-drift.csv {SCORE_FLAGS}"
    for command in ("run", "explain", "train --out m"):
        error = mlplr(f"{command} --dataset {file} --method constant", 1).stderr
        assert "--time date" in error and "--shuffle" in error
    assert "--time date" in mlplr(f"inspect {file}").stderr
    mlplr(f"train --dataset {file} --method constant --no-estimate --out m --jobs 1")
    assert forest_tau(f"{file} --time date") < 0.5 < 0.8 < forest_tau(f"{file} --shuffle")


def test_a_date_that_says_nothing_is_no_question():
    table = pd.read_csv("dated-drift.csv")
    for seed in range(20):
        dates = np.random.default_rng(seed).permutation(table["date"])
        assert not save_and_load(table.assign(date=dates)).split_questions


def test_drift_is_found_when_the_date_is_the_id():
    table = pd.read_csv("dated-drift.csv").set_index("date").reset_index()
    data = save_and_load(table)
    assert data.id_name == "date" and data.split_questions


def test_a_study_asks_too_and_takes_shuffle_as_a_key():
    entry = {"path": "dated-drift.csv", **READING}
    study = {"methods": ["constant"], "folds": 2, "jobs": 1}
    for dataset in (entry, load_dataset("dated-drift.csv", **READING)):
        with pytest.raises(InputError, match="--shuffle"):
            run_study(datasets=[dataset], **study)
        assert set(run_study(datasets=[dataset, "iris"], shuffle=True, **study)["split"]) == {""}
    assert len(run_study(datasets=[entry | {"shuffle": True}], **study)) == 2


def test_data_in_memory_is_grouped_too():
    table = pd.read_csv("duplicate-rows.csv")
    X = table.iloc[:, :3].to_numpy()
    y = scores_to_ranks(table.iloc[:, 3:].to_numpy())
    for shuffle, split in [(False, "group u"), (True, "")]:
        data = Dataset("mine", X, y, list("uvw"), list("abcd"), shuffle=shuffle)
        assert set(run_study(datasets=[data], methods=["constant"], jobs=1)["split"]) == {split}


def repeated_cases(features, repeats=3, seed=0):
    """Return a table that has each row of features at several temperatures, with random scores."""
    rng = np.random.default_rng(seed)
    scores = pd.DataFrame(rng.normal(size=(len(features), 4)), columns=list("abcd"))
    table = pd.DataFrame(features).add_prefix("x").join(scores.add_prefix("y "))
    table = table.loc[table.index.repeat(repeats)]
    return table.assign(heat=np.resize(20 + 10 * np.arange(repeats), len(table)))


@pytest.mark.parametrize("dropped", [[], ["heat"]])
@pytest.mark.parametrize(("levels", "width"), [(2, 30), (5, 8), (10**6, 2)])
def test_rows_that_repeat_their_features_are_a_case(levels, width, dropped):
    features = np.random.default_rng(1).integers(levels, size=(40, width)) / 7
    data = save_and_load(repeated_cases(features).drop(columns=dropped))
    assert data.groups.tolist() == np.repeat(np.arange(40), 3).tolist()


def test_respondents_with_the_same_answers_are_no_case():
    rng = np.random.default_rng(1)
    one_hot = np.hstack([np.eye(6)[rng.integers(6, size=400)] for _ in range(3)])
    data = save_and_load(repeated_cases(one_hot, repeats=1))
    assert (data.split, data.split_questions) == ("", ())


@pytest.mark.parametrize(
    ("repeats", "expected"), [(3, [["--group substrate", "--shuffle"]]), (20, [])]
)
def test_a_name_with_a_few_rows_of_one_ranking_is_a_question(repeats, expected):
    table = repeated_cases(np.empty((40, 0)), repeats)
    data = save_and_load(table.assign(substrate=[f"s{case}" for case in table.index]))
    asked = [list(question.answers) for question in data.split_questions]
    assert asked == expected


@pytest.mark.parametrize("split", ["", "--test new.csv", "--fold-column split"])
def test_cases_reach_every_fit_and_are_the_units_of_a_test_set(split, monkeypatch):
    table = repeated_cases(np.random.default_rng(1).normal(size=(30, 3)), repeats=5)
    is_test = table.index >= 24
    table[is_test].to_csv("new.csv", index=False)
    if "column" in split:
        table["split"] = np.where(is_test, "test", "train")
    if "--test" in split:
        table = table[~is_test]
    table.to_csv("t.csv", index=False)
    group_sizes = set()

    def fit(self, X, y):
        group_sizes.update(np.unique(self._training_data(X, y).groups, return_counts=True)[1])
        self.votes_ = np.zeros(4)

    monkeypatch.setattr(ConstantRanker, "_fit", fit)
    job = f"--dataset t.csv {SCORE_FLAGS} {split} --method constant --objective tau --jobs 1"
    mlplr(f"train {job} --out m.mlplr")
    assert group_sizes == {5}
    if split:
        mlplr(f"run {job} --out r.csv")
        [cell] = pd.read_csv("r.csv")["row_scores"]
        assert unpack_row_scores(cell)["test_rows"].tolist() == [5] * 6


def test_drift_is_found_in_a_date_that_is_written_as_a_number():
    table = pd.read_csv("dated-drift.csv")
    [question] = save_and_load(
        table.assign(date=table["date"].str.replace("-", ""))
    ).split_questions
    assert "--time date" in question.answers


def test_a_category_with_many_rows_for_each_value_is_a_feature_though_named_like_an_id():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(300, 4)), columns=["x", "y a", "y b", "y c"])
    data = save_and_load(table.assign(region_id=rng.integers(12, size=300)))
    assert (data.split, data.split_questions, data.feature_names) == ("", (), ["x", "region_id"])


def test_a_date_that_determines_a_few_features_may_be_the_time():
    rng = np.random.default_rng(0)
    dates = pd.date_range("2024-01-01", periods=60).repeat(4)
    table = pd.DataFrame(rng.normal(size=(240, 6)), columns=["u", "v", "w", "y a", "y b", "y c"])
    table = table.assign(date=dates, weekday=dates.day_of_week, month=dates.month)
    [question] = save_and_load(table).split_questions
    assert list(question.answers) == ["--time date", "--group date", "--shuffle"]
