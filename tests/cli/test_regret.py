"""Commands on a target of scores, where the aim is a top label that scores close to the best."""

import io
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import json_of, mlplr
from paths import CASES, FIXTURES

# The label `risky` is usually the cheaper of two, but at times costs far more than `safe`.
RISKY_FILE = CASES / "risky.csv"
RISKY = f"--dataset '{RISKY_FILE}' --scores 't *' --best low --folds 3 --jobs 1"


def csv_output(command):
    return pd.read_csv(io.StringIO(mlplr(command).stdout))


def test_regret_is_shown_beside_the_constants_and_the_summary_names_the_objective_flag():
    summary = json_of(f"run {RISKY} --method CC --metric regret")
    [scores] = summary["scores"]
    assert scores["constant"] < 1 < scores["regret"]
    assert any("--objective regret" in text for text in summary["text"])


def test_train_takes_the_objective_from_the_metric_and_predicts_in_the_files_units():
    summary = mlplr(f"train {RISKY} --method forest --metric regret --out m").stdout
    assert "forest(objective=regret)" in summary
    predict = f"predict m '{RISKY_FILE}' --expected --chances --top 1"
    table = csv_output(predict)
    np.testing.assert_allclose(table["expected safe"], 2, atol=1e-3)
    assert table["expected risky"].mean() == pytest.approx(7921, rel=0.1)
    assert table["chance risky"].mean() == pytest.approx(0.78, abs=0.03)

    without_safe = csv_output(f"{predict} --exclude SAFE")
    assert list(without_safe) == ["ranking", "top 1", "risky", "expected risky", "chance risky"]
    assert without_safe.iloc[0][["ranking", "risky", "chance risky"]].tolist() == ["risky", 1, 1]
    assert "'safe'" in mlplr(f"{predict} --exclude saef", 1).stderr
    without_any = mlplr(f"{predict} --exclude safe,risky", 1)
    assert "exclude" in without_any.stderr
    assert not without_any.stdout


def test_a_method_without_the_objective_is_trained_as_usual_and_has_no_expected_scores():
    summary = json_of(f"train {RISKY} --method CC --metric regret --out m")
    assert summary["scores"][0]["method"] == "CC"
    assert "regret" in mlplr(f"predict m '{RISKY_FILE}' --expected", 1).stderr


@pytest.mark.parametrize(
    ("command", "must_name"),
    [
        ("run --method auto", ["iris", "regret"]),
        ("train --out m --method CA", ["CA", "regret", "forest"]),
    ],
)
def test_an_impossible_objective_gets_one_line(command, must_name):
    [line] = mlplr(f"{command} --dataset iris --objective regret", 1).stderr.splitlines()
    for name in must_name:
        assert name in line


def test_an_older_results_file_gains_a_new_metric_when_a_run_asks_for_it():
    shutil.copy(FIXTURES / "results-1.csv", "r.csv")
    stats = "stats r.csv --metric reciprocal_rank"
    assert "reciprocal_rank" in mlplr(stats, 1).stderr
    mlplr("run --dataset iris --method constant --folds 3 --out r.csv --metric reciprocal_rank")
    assert pd.read_csv("r.csv")["reciprocal_rank"].count() == 3
    comparison = json_of(stats)
    assert comparison["scores"]["iris"]["constant"] > 0
    # The rows that were not run again have no score, and a note says how to get one.
    assert comparison["scores"]["wine"]["constant"] is None
    assert any("--metric" in note for note in comparison["text"])


@pytest.mark.parametrize("flags", ["--objective regret", "--group site"])
def test_explain_finds_a_categorical_feature_and_one_that_is_constant_within_groups(flags):
    rng = np.random.default_rng(0)
    site = np.arange(160) % 8
    category = rng.integers(3, size=160)
    table = pd.DataFrame(
        {
            "noise": rng.random(160),
            "site": site,
            "height": site % 2 + site / 99,
            "category": np.array(["u", "v", "w"])[category],
            "a": np.where(category == 0, 3.0, 0.0),
            "b": 2.0 * (site % 2),
            "c": 1,
        }
    )
    if "site" not in flags:
        table = table.drop(columns="site")
    table.to_csv("t.csv", index=False)

    explain = f"explain --dataset t.csv --scores a,b,c --best high --method forest {flags} --jobs 1"
    importances = csv_output(f"{explain} --format csv --plot p.svg").set_index("attribute")
    assert importances.index.tolist() == ["category", "height", "noise"]
    assert importances.loc["height", "importance"] > 0.2
    assert importances.loc["height", "sd"] > 0.02
    assert abs(importances.loc["noise", "importance"]) < 0.02
    assert "height" in Path("p.svg").read_text(encoding="utf-8")


def test_shuffled_folds_overestimate_the_score_on_the_amination_data(samples_dir):
    run = (
        f"run --dataset '{samples_dir}/amination.csv' --join '{samples_dir}/amination-halides.csv' "
        "--id aryl_halide,additive --label-column base,ligand --scores yield --best high "
        "--method forest --set trees=30 --folds 5 --jobs 1"
    )
    [shuffled] = json_of(f"{run} --shuffle")["scores"]
    [grouped] = json_of(run)["scores"]
    [grouped_regret] = json_of(f"{run} --metric regret")["scores"]
    assert shuffled["tau"] > grouped["tau"] > grouped["constant"]
    assert grouped_regret["regret"] > grouped_regret["constant"]
