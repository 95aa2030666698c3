"""By default, no fold is tested on a case, or at a time, that its model has met."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import mlplr, prose
from paths import CASES, ROOT

from mlplr import ConstantRanker, Dataset, InputError, load_dataset, run_study, scores_to_ranks
from mlplr.results.row_scores import unpack_row_scores

DATA = ROOT / "data"
HIGH, READING = "--scores 'y *' --best high", {"scores": "y *", "best": "high"}


@pytest.fixture(autouse=True)
def among_the_cases(in_a_new_folder):
    shutil.copytree(CASES, ".", dirs_exist_ok=True)


def tau(arguments):
    command = f"run --dataset {arguments} --method forest --set trees=20 --folds 5 --jobs 1"
    return json.loads(mlplr(f"{command} --format json").stdout)["scores"][0]["tau"]


def saved(table, **options):
    table.to_csv("t.csv", index=False)
    return load_dataset("t.csv", **READING, **options)


@pytest.mark.parametrize(
    ("name", "case"),
    [("recurring-id", "id"), ("recurring-substrate", "substrate"), ("duplicate-rows", "x1")],
)
def test_noise_with_repeated_cases_looks_like_noise(name, case):
    data = load_dataset(f"{name}.csv", **READING)
    assert (data.split, len(set(data.groups))) == (f"group {case}", 30)
    assert "x1" in data.feature_names
    assert tau(f"{name}.csv {HIGH}") < 0.25 < 0.8 < tau(f"{name}.csv {HIGH} --shuffle")


def test_the_tutorials_file_is_read_as_with_group():
    reading = {"scores": "yield *", "best": "high"}
    default = load_dataset(DATA / "screen.csv", **reading)
    named = load_dataset(DATA / "screen.csv", **reading, id="substrate", group="substrate")
    assert (default.checksum, default.split, default.ids) == (
        named.checksum,
        named.split,
        named.ids,
    )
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
    table.iloc[0, 2], table.iloc[1, 0] = 7.7, None
    assert saved(table).split == "group substrate"


def test_a_recurring_patient_is_a_case_though_no_feature_is_fixed():
    table = pd.read_csv("dose.csv")
    data = saved(table.assign(patient_id=np.arange(len(table)) % 30 + 100))
    assert (data.split, data.feature_names) == ("group patient_id", ["z", "dose"])


def test_rows_without_an_id_are_not_one_case():
    table = pd.read_csv("dose.csv")
    assert saved(table.assign(id=[None, None, *range(len(table) - 2)])).split == ""


def test_a_column_that_fixes_a_few_features_is_a_question():
    table = pd.read_csv("recurring-substrate.csv")
    noise = np.random.default_rng(0).normal(size=(len(table), 3))
    [question] = saved(table.join(pd.DataFrame(noise).add_prefix("z"))).split_questions
    assert list(question.answers) == ["--group substrate", "--shuffle"]


def test_drift_is_a_question_only_for_an_estimate():
    file = f"dated-drift.csv {HIGH}"
    for command in ("run", "explain", "train --out m"):
        error = mlplr(f"{command} --dataset {file} --method constant", 1).stderr
        assert "--time date" in error and "--shuffle" in error
    assert "--time date" in mlplr(f"inspect {file}").stderr
    mlplr(f"train --dataset {file} --method constant --no-estimate --out m --jobs 1")
    assert tau(f"{file} --time date") < 0.5 < 0.8 < tau(f"{file} --shuffle")


def test_a_date_that_says_nothing_is_no_question():
    table = pd.read_csv("dated-drift.csv")
    for seed in range(20):
        dates = np.random.default_rng(seed).permutation(table["date"])
        assert not saved(table.assign(date=dates)).split_questions


def test_drift_is_found_when_the_date_is_the_id():
    table = pd.read_csv("dated-drift.csv").set_index("date").reset_index()
    data = saved(table)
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
    X, y = table.iloc[:, :3].to_numpy(), scores_to_ranks(table.iloc[:, 3:].to_numpy())
    for shuffle, split in [(False, "group u"), (True, "")]:
        data = Dataset("mine", X, y, list("uvw"), list("abcd"), shuffle=shuffle)
        assert set(run_study(datasets=[data], methods=["constant"], jobs=1)["split"]) == {split}


@pytest.mark.parametrize("ids", [True, False])
def test_training_rows_are_not_tested(ids):
    reading = READING | ({} if ids else {"ignore": "id"})
    data = load_dataset("overlap-train.csv", **reading, test="overlap-test.csv")
    assert (data.test_overlap, data.test.rows_in_file.tolist()) == (40, list(range(40, 50)))


def test_rows_that_are_alike_by_chance_are_tested():
    for name in ("a.csv", "b.csv"):
        Path(name).write_text("size,ranking\n" + "1,a>b\n2,b>a\n" * 9, encoding="utf-8")
    assert len(load_dataset("a.csv", test="b.csv").test.y) == 18


@pytest.mark.parametrize("others", [["train"], ["Training", "valid"]])
def test_only_the_rows_marked_test_are_tested(others):
    table = pd.read_csv("train-test.csv")
    is_test = table["split"] == "test"
    table["split"] = np.where(is_test, "test", np.resize(others, len(table)))
    data = saved(table, fold_column="split")
    rows = run_study(datasets=[data], methods=["constant"], predictions="p.csv", jobs=1)
    assert len(rows) == 1
    assert pd.read_csv("p.csv")["row"].tolist() == np.flatnonzero(is_test).tolist()


def test_keys_compare_as_values():
    assert len(set(load_dataset("group-spellings.csv", **READING, group="batch").groups)) == 20
    assert len(set(load_dataset("group-spellings.csv", **READING, id="batch").groups)) == 20
    assert len(set(load_dataset("group-dates.csv", **READING, group="s").groups)) == 8
    assert len(set(load_dataset("fold-spellings.csv", **READING, fold_column="s").folds)) == 8
    long = "n,with,y 1\n3,a,1\n3.0,b,2\n007,a,2\n007,b,1\n7.50,a,1\n7.5,b,3\n7,a,1\n7,b,2\n"
    Path("long.csv").write_text(long, encoding="utf-8")
    Path("more.csv").write_text("n,x\n7.5,1\n3.00,2\n7,3\n007,4\n", encoding="utf-8")
    data = load_dataset("long.csv", **READING, id="n", label_column="with", join="more.csv")
    assert (data.ids, data.X[:, 0].tolist()) == (["3", "007", "7.50", "7"], [2, 4, 1, 3])


@pytest.mark.parametrize("dropped", ["none", "2020.1"])
def test_a_year_and_a_month_are_no_decimal(dropped):
    table = pd.read_csv("year-month.csv", dtype=str)
    with pytest.raises(InputError, match=r"column 's' holds both 202\d\.\d and 202\d\.1\d"):
        saved(table[~table["s"].isin([dropped, dropped.replace("2020", "2021")])], time="s")


def repeated_noise(features, repeats=3, seed=0):
    """Each row of features at several temperatures, with random scores of its own."""
    rng = np.random.default_rng(seed)
    scores = pd.DataFrame(rng.normal(size=(len(features), 4)), columns=list("abcd"))
    table = pd.DataFrame(features).add_prefix("x").join(scores.add_prefix("y "))
    table = table.loc[table.index.repeat(repeats)]
    return table.assign(heat=np.resize(20 + 10 * np.arange(repeats), len(table)))


@pytest.mark.parametrize("dropped", [[], ["heat"]])
@pytest.mark.parametrize(("levels", "width"), [(2, 30), (5, 8), (10**6, 2)])
def test_rows_that_repeat_their_features_are_a_case(levels, width, dropped):
    features = np.random.default_rng(1).integers(levels, size=(40, width)) / 7
    data = saved(repeated_noise(features).drop(columns=dropped))
    assert data.groups.tolist() == np.repeat(np.arange(40), 3).tolist()


def test_respondents_with_the_same_answers_are_no_case():
    rng = np.random.default_rng(1)
    one_hot = np.hstack([np.eye(6)[rng.integers(6, size=400)] for _ in range(3)])
    data = saved(repeated_noise(one_hot, repeats=1))
    assert (data.split, data.split_questions) == ("", ())


@pytest.mark.parametrize(("repeats", "is_asked"), [(3, True), (20, False)])
def test_a_name_with_a_few_rows_of_one_ranking_is_a_question(repeats, is_asked):
    table = repeated_noise(np.empty((40, 0)), repeats)
    data = saved(table.assign(substrate=[f"s{case}" for case in table.index]))
    asked = [list(question.answers) for question in data.split_questions]
    assert asked == [["--group substrate", "--shuffle"]] * is_asked


def test_a_row_with_a_training_rows_id_and_features_is_not_tested():
    lines = [f"r{row},{row % 2},a>b\n" for row in range(12)]
    Path("a.csv").write_text("id,size,ranking\n" + "".join(lines[:8]), encoding="utf-8")
    Path("b.csv").write_text("id,size,ranking\n" + "".join(lines[5:]), encoding="utf-8")
    assert load_dataset("a.csv", test="b.csv").test.ids == ["r8", "r9", "r10", "r11"]
    summary = mlplr("run --dataset a.csv --test b.csv --method constant --jobs 1").stdout
    assert re.search(r"\b3 rows .* b\.csv", prose(summary))


@pytest.mark.parametrize("split", ["", "--test new.csv", "--fold-column split"])
def test_cases_reach_every_fit_and_are_the_units_of_a_test_set(split, monkeypatch):
    table = repeated_noise(np.random.default_rng(1).normal(size=(30, 3)), repeats=5)
    is_test = table.index >= 24
    table[is_test].to_csv("new.csv", index=False)
    if "column" in split:
        table["split"] = np.where(is_test, "test", "train")
    (table[~is_test] if "new" in split else table).to_csv("t.csv", index=False)
    group_sizes = set()

    def fit(self, X, y):
        group_sizes.update(np.unique(self._training_data(X, y).groups, return_counts=True)[1])
        self.votes_ = np.zeros(4)

    monkeypatch.setattr(ConstantRanker, "_fit", fit)
    job = f"--dataset t.csv {HIGH} {split} --method constant --objective tau --jobs 1"
    mlplr(f"train {job} --out m.mlplr")
    assert group_sizes == {5}
    if split:
        mlplr(f"run {job} --out r.csv")
        [cell] = pd.read_csv("r.csv")["row_scores"]
        assert unpack_row_scores(cell)["test_rows"].tolist() == [5] * 6


def test_training_rows_are_not_tested_when_rounded_or_marked_in_a_column():
    training, test = pd.read_csv("overlap-train.csv"), pd.read_csv("overlap-test.csv")
    both = pd.concat([training.assign(split="train"), test.assign(split="test")])
    data = saved(both, fold_column="split")
    assert (data.test_overlap, (data.folds == 0).sum()) == (40, 10)
    test.round(dict.fromkeys(test.filter(like="x"), 0)).to_csv("rounded.csv", index=False)
    assert load_dataset("overlap-train.csv", **READING, test="rounded.csv").test_overlap == 40


def test_drift_is_found_in_a_date_that_is_written_as_a_number():
    table = pd.read_csv("dated-drift.csv")
    [question] = saved(table.assign(date=table["date"].str.replace("-", ""))).split_questions
    assert "--time date" in question.answers
