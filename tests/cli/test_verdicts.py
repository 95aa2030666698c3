"""What `run`, `study`, `train` and `explain` conclude about a method against the constant."""

import html
import shutil
from pathlib import Path

import pandas as pd
import pytest
from commands import json_of, mlplr, prose
from files import copy_case, write
from paths import ROOT

from mlplr import load_model

QUICK = "--scores 'y *' --folds 3 --jobs 1"


def test_the_lead_follows_the_released_columns_and_regret_stands_beside_tau():
    run = f"run --dataset {copy_case('risky-winner.csv')} {QUICK} --best low --method IBLR"
    header = mlplr(f"{run} --format csv").stdout.splitlines()[0]
    assert header == "dataset,method,tau,sd,constant,lead,lead_low,lead_high,regret"
    [cell] = json_of(run)["scores"]
    assert cell["verdict"] == "not shown to be better" and cell["regret"] > 500
    assert max(map(len, mlplr(run).stdout.splitlines())) <= 100


def test_a_study_gives_verdicts_and_stores_no_constant():
    write("s.toml", 'datasets = ["iris"]\nmethods = ["CA"]')
    assert json_of("study s.toml")["scores"][0]["verdict"] == "better"
    assert set(pd.read_csv("results.csv")["method"]) == {"CA"}


def test_a_win_on_a_scenario_needs_its_interval(data_dir):
    shutil.copy(ROOT / "results" / "aslib.csv", "r.csv")
    run = "run --dataset MIP-2016,SAT11-HAND --method auto --objective regret --out r.csv"
    mip, sat = json_of(f"{run} --metric gap_closed")["scores"]
    assert mip["lead_low"] < 0 < mip["lead"] == pytest.approx(mip["gap_closed"])
    assert (mip["verdict"], sat["verdict"]) == ("not shown to be better", "better")
    assert Path("r.csv").read_bytes() == (ROOT / "results" / "aslib.csv").read_bytes()


@pytest.mark.parametrize(
    ("flags", "objective"),
    [
        ("--method forest", "regret"),
        ("--method constant --metric gap_closed", "regret"),
        ("--method constant --metric tau", "tau"),
        ("--method constant --objective tau_x", "tau_x"),
        ("--method deep --set loss=pairwise --set steps=1 --set networks=1", "tau"),
        ("--method IBLR", "tau"),
    ],
)
def test_train_learns_for_regret_unless_something_implies_another(flags, objective):
    dataset = copy_case("risky-winner.csv")
    mlplr(f"train --dataset {dataset} {QUICK} --best low {flags} --no-estimate --out m")
    assert load_model("m").objective == objective


def test_explain_judges_by_regret_and_says_what_is_held_out():
    flags = f"--dataset {copy_case('halides.csv')} {QUICK} --best high --group halide"
    shown = json_of(f"explain {flags} --method constant")
    assert shown["metric"] == "regret" and "'halide'" in " ".join(shown["text"])
    assert "'halide'" in prose(mlplr(f"run {flags} --method CA --out r.csv").stdout)
    mlplr("report r.csv")
    page = html.unescape(Path("report/index.html").read_text(encoding="utf-8"))
    assert "'halide'" in page and "`" not in page


def test_train_names_a_label_that_no_row_observes():
    flags = f"{QUICK} --best high --unlisted unobserved --method constant --out m"
    shown = json_of(f"train --dataset {copy_case('never-measured.csv')} {flags}")
    assert shown["unobserved_labels"] == ["a"] and "'a'" in " ".join(shown["text"])


def test_unmeasured_top_picks_are_counted_in_reused_and_in_older_rows():
    flags = f"{QUICK} --best low --unlisted unobserved --objective regret --method constant"
    run = f"run --dataset {copy_case('blank-timeouts.csv')} {flags} --out r.csv"
    for _ in range(2):
        assert "54 of 80" in prose(mlplr(run).stdout)
    pd.read_csv("r.csv", dtype=str).drop(columns="unmeasured_picks").to_csv("r.csv", index=False)
    assert "54 of 80" in prose(mlplr(run).stdout)


@pytest.mark.parametrize("methods", ["their_rankers:Linear,IBLR", "IBLR,RPC"])
def test_a_run_has_the_constant_of_its_objective_and_names_the_methods_that_lack_it(methods):
    write("t.csv", "x,ranking\n" + "".join(f"{x},a=b>c\n" for x in range(12)))
    shown = json_of(f"run --dataset t.csv --method {methods} --objective tau_x --folds 2 --jobs 1")
    assert [cell["constant"] for cell in shown["scores"]] == [1, 1]
    [note] = [text for text in shown["text"] if "ties" in text and "IBLR" in text]
    assert "RPC" not in note


def test_tiny_scores_give_the_figures_of_large_ones():
    table = pd.read_csv(copy_case("tiny-scores.csv"))
    table[["y a", "y b", "y c"]] *= 1e15
    table.to_csv("large.csv", index=False)
    flags = f"{QUICK} --best low --method IBLR --metric gap_closed --out r.csv"
    for _ in range(2):
        tiny, large = json_of(f"run --dataset tiny-scores.csv,large.csv {flags}")["scores"]
        for name in ("gap_closed", "lead_low", "lead_high"):
            assert tiny[name] == pytest.approx(large[name])


def test_a_reused_test_fold_gives_its_interval_again_and_stats_agrees():
    table = pd.read_csv(copy_case("tiny-scores.csv"))
    table[:20].to_csv("a.csv", index=False)
    table[20:].to_csv("b.csv", index=False)
    run = f"run --dataset a.csv --test b.csv {QUICK} --best low --method IBLR,constant --out r.csv"
    [fresh] = json_of(run)["scores"]
    assert fresh["lead_low"] > 0
    assert "2 of 2" in mlplr(run).stderr
    assert json_of(run)["scores"] == [fresh]
    assert json_of("stats r.csv")["t_tests"][0]["lead_low"] == fresh["lead_low"]
    pd.read_csv("r.csv", dtype=str).drop(columns="row_scores").to_csv("r.csv", index=False)
    assert "t_tests" not in json_of("stats r.csv")
    assert json_of(run)["scores"] == [fresh]
    assert "2 of 2" in mlplr(run).stderr
