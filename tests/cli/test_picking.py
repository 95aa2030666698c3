"""From a sheet of scores to a pick."""

import io
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import mlplr, prose
from paths import CASES

RISKY = f"--dataset '{CASES / 'risky.csv'}' --scores 't *' --best low --folds 3 --jobs 1"


def test_regret_stands_beside_the_single_best_and_names_the_flag():
    shown = json.loads(mlplr(f"run {RISKY} --method CC --metric regret --format json").stdout)
    assert shown["scores"][0]["constant"] < 1 < shown["scores"][0]["regret"]
    assert any("--objective regret" in text for text in shown["text"])


def test_train_takes_the_objective_from_the_metric_and_predicts_in_the_files_units():
    assert (
        "forest(objective=regret)"
        in mlplr(f"train {RISKY} --method forest --metric regret --out m").stdout
    )
    assert "objective=" not in mlplr(f"train {RISKY} --method CC --metric regret --out c").stdout
    predict = f"predict m '{CASES / 'risky.csv'}' --expected --chances --top 1"
    table = pd.read_csv(io.StringIO(mlplr(predict).stdout))
    np.testing.assert_allclose(table["expected safe"], 2, atol=1e-3)
    assert table["expected risky"].mean() == pytest.approx(7921, rel=0.1)
    assert table["chance risky"].mean() == pytest.approx(0.78, abs=0.03)
    rest = pd.read_csv(io.StringIO(mlplr(f"{predict} --exclude SAFE").stdout))
    assert list(rest) == ["ranking", "top 1", "risky", "expected risky", "chance risky"]
    assert rest.iloc[0][["ranking", "risky", "chance risky"]].tolist() == ["risky", 1, 1]
    assert "did you mean 'safe'" in mlplr(f"{predict} --exclude saef", 1).stderr
    assert "leave at least one" in mlplr(f"{predict} --exclude safe,risky", 1).stderr
    assert (
        "no expected scores"
        in mlplr(predict.replace(" m ", " c ").replace(" --chances", ""), 1).stderr
    )


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run --method auto", "iris has only rankings"),
        ("train --out m --method CA", "CA cannot be trained for regret: choose from"),
    ],
)
def test_an_objective_that_cannot_be_served_gets_one_line(command, message):
    [line] = mlplr(f"{command} --dataset iris --objective regret", 1).stderr.splitlines()
    assert message in line


def test_released_rows_gain_a_new_metric_when_it_is_asked_for():
    shutil.copy(CASES.parent / "results-1.csv", "r.csv")
    assert "before it was recorded" in mlplr("stats r.csv --metric reciprocal_rank", 1).stderr
    mlplr("run --dataset iris --method constant --folds 3 --out r.csv --metric reciprocal_rank")
    assert "are left out" in prose(mlplr("stats r.csv --metric reciprocal_rank").stdout)
    assert pd.read_csv("r.csv")["reciprocal_rank"].count() == 3


@pytest.mark.parametrize("flags", ["--objective regret", "--group site"])
def test_explain_finds_a_text_column_and_one_that_is_constant_within_groups(flags):
    rng = np.random.default_rng(0)
    site, kind = np.arange(160) % 8, rng.integers(3, size=160)
    table = pd.DataFrame({"noise": rng.random(160), "site": site, "height": site % 2 + site / 99})
    table = table.assign(
        kind=np.array(list("uvw"))[kind], a=3.0 * (kind == 0), b=2.0 * (site % 2), c=1
    )
    table.drop(columns=[] if "site" in flags else "site").to_csv("t.csv", index=False)
    explain = f"explain --dataset t.csv --scores a,b,c --best high --method forest {flags} --jobs 1"
    found = pd.read_csv(io.StringIO(mlplr(f"{explain} --format csv --plot p.svg").stdout))
    assert found["attribute"].tolist() == ["kind", "height", "noise"]
    assert found["importance"][1] > 0.2 and abs(found["importance"][2]) < 0.02 < found["sd"][1]
    assert "height" in Path("p.svg").read_text(encoding="utf-8")


def test_shuffled_folds_flatter_on_the_amination(samples_dir):
    run = (
        f"run --dataset '{samples_dir}/amination.csv' --join '{samples_dir}/amination-halides.csv' "
        "--id aryl_halide,additive --label-column base,ligand --scores yield --best high "
        "--method forest --set trees=30 --folds 5 --jobs 1 --format json"
    )
    shuffled, grouped, picks = (
        json.loads(mlplr(f"{run} {flags}").stdout)["scores"][0]
        for flags in ("--shuffle", "", "--metric regret")
    )
    assert shuffled["tau"] > grouped["tau"] > grouped["constant"]
    assert picks["regret"] > picks["constant"]
