"""What `run`, `train`, `stats` and `report` conclude, and what they ask first."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from commands import mlplr, prose
from frames import UNANIMOUS, results_of, table_of
from paths import CASES, ROOT

from mlplr import load_model
from mlplr.io.writing import csv_text

QUICK = "--scores 'y *' --folds 3 --jobs 1"


def data(command):
    return json.loads(mlplr(f"{command} --format json").stdout)


def case(name):
    return shutil.copy(CASES / name, name)


def write(text, name="t.csv"):
    Path(name).write_text(text, encoding="utf-8")
    return name


def test_the_lead_follows_the_released_columns_and_regret_stands_beside_tau():
    run = f"run --dataset {case('risky-winner.csv')} {QUICK} --best low --method IBLR"
    header = mlplr(f"{run} --format csv").stdout.splitlines()[0]
    assert header == "dataset,method,tau,sd,constant,lead,lead_low,lead_high,regret"
    [cell] = data(run)["scores"]
    assert cell["verdict"] == "not shown to be better" and cell["regret"] > 500
    assert max(map(len, mlplr(run).stdout.splitlines())) <= 100


def test_a_study_gives_verdicts_and_stores_no_constant():
    write('datasets = ["iris"]\nmethods = ["CA"]', "s.toml")
    assert data("study s.toml")["scores"][0]["verdict"] == "better"
    assert set(pd.read_csv("results.csv")["method"]) == {"CA"}


def test_a_win_on_a_scenario_needs_its_interval(data_dir):
    shutil.copy(ROOT / "results" / "aslib.csv", "r.csv")
    run = "run --dataset MIP-2016,SAT11-HAND --method auto --objective regret --out r.csv"
    mip, sat = data(f"{run} --metric gap_closed")["scores"]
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
    dataset = case("risky-winner.csv")
    mlplr(f"train --dataset {dataset} {QUICK} --best low {flags} --no-estimate --out m")
    assert load_model("m").objective == objective


def test_explain_judges_by_regret_and_says_what_is_held_out():
    flags = f"--dataset {case('halides.csv')} {QUICK} --best high --group halide"
    shown = data(f"explain {flags} --method constant")
    assert shown["metric"] == "regret" and "a new `halide`" in " ".join(shown["text"])
    assert "a new `halide`" in prose(mlplr(f"run {flags} --method CA --out r.csv").stdout)
    mlplr("report r.csv")
    assert "a new `halide`" in Path("report/index.html").read_text(encoding="utf-8")


def test_train_names_a_label_that_no_row_observes():
    flags = f"{QUICK} --best high --unlisted unobserved --method constant --out m"
    shown = data(f"train --dataset {case('never-measured.csv')} {flags}")
    assert shown["unobserved_labels"] == ["a"] and "'a'" in " ".join(shown["text"])


def test_unmeasured_top_picks_are_counted_in_reused_and_in_older_rows():
    flags = f"{QUICK} --best low --unlisted unobserved --objective regret --method constant"
    run = f"run --dataset {case('blank-timeouts.csv')} {flags} --out r.csv"
    for _ in range(2):
        assert "54 of 80" in prose(mlplr(run).stdout)
    pd.read_csv("r.csv", dtype=str).drop(columns="unmeasured_picks").to_csv("r.csv", index=False)
    assert "54 of 80" in prose(mlplr(run).stdout)


@pytest.mark.parametrize("methods", ["their_rankers:Linear,IBLR", "IBLR,RPC"])
def test_a_run_has_the_constant_of_its_objective_and_names_who_lacks_it(methods):
    write("x,ranking\n" + "".join(f"{x},a=b>c\n" for x in range(12)))
    shown = data(f"run --dataset t.csv --method {methods} --objective tau_x --folds 2 --jobs 1")
    assert [cell["constant"] for cell in shown["scores"]] == [1, 1]
    [note] = [text for text in shown["text"] if "ties" in text and "IBLR" in text]
    assert "RPC" not in note


def test_tiny_scores_give_the_figures_of_large_ones():
    table = pd.read_csv(case("tiny-scores.csv"))
    table[["y a", "y b", "y c"]] *= 1e15
    table.to_csv("large.csv", index=False)
    flags = f"{QUICK} --best low --method IBLR --metric gap_closed --out r.csv"
    for _ in range(2):
        tiny, large = data(f"run --dataset tiny-scores.csv,large.csv {flags}")["scores"]
        for name in ("gap_closed", "lead_low", "lead_high"):
            assert tiny[name] == pytest.approx(large[name])


def test_a_reused_test_fold_gives_its_interval_again_and_stats_agrees():
    table = pd.read_csv(case("tiny-scores.csv"))
    table[:20].to_csv("a.csv", index=False)
    table[20:].to_csv("b.csv", index=False)
    run = f"run --dataset a.csv --test b.csv {QUICK} --best low --method IBLR,constant --out r.csv"
    [fresh] = data(run)["scores"]
    assert fresh["lead_low"] > 0 and "Reused 2 of 2" in mlplr(run).stderr
    assert data(run)["scores"] == [fresh]
    assert data("stats r.csv")["t_tests"][0]["lead_low"] == fresh["lead_low"]
    pd.read_csv("r.csv", dtype=str).drop(columns="row_scores").to_csv("r.csv", index=False)
    assert "t_tests" not in data("stats r.csv")
    assert data(run)["scores"] == [fresh]
    assert "Reused 2 of 2" in mlplr(run).stderr


def test_stats_tests_one_dataset_with_holms_correction():
    cells = data("run --dataset iris --method LA,CA,constant --out r.csv")["scores"]
    found = data("stats r.csv --control constant --alpha 0.05 --alpha 0.000001")
    assert sorted(found["differences"]) == [["CA", "constant"], ["LA", "constant"]]
    assert [set(group) for group in found["groups"]] == [{"CA", "LA"}]
    assert found["levels"][1]["differences"] == []
    for tests, count in [(found["t_tests"], 3), (found["control"]["tests"], 2)]:
        best = min(tests, key=lambda test: test["p"])
        assert best["adjusted"] == pytest.approx(count * best["p"])
        assert best["lead_low"] in [cell["lead_low"] for cell in cells]
    assert ["constant", "CA"] in data("stats r.csv --lower-is-better")["differences"]
    long = pd.read_csv("r.csv")[["dataset", "method", "fold", "tau"]]
    assert data(f"stats {write(long.to_csv(index=False))}")["t_tests"] == found["t_tests"]
    unknown = long.rename(columns={"fold": "split"})
    assert "t_tests" not in data(f"stats {write(unknown.to_csv(index=False))}")


@pytest.mark.parametrize(("datasets", "can_reject"), [(6, False), (7, False), (8, True)])
def test_a_test_that_cannot_reject_says_so(datasets, can_reject):
    table = table_of(UNANIMOUS).assign(D=0.2, E=0.1).head(datasets)
    stats = f"stats {write(table.to_csv())} --post-hoc wilcoxon --control A"
    control = data(stats)["control"]
    assert control["can_reject"] == can_reject
    assert any(test["adjusted"] <= 0.05 for test in control["tests"]) == can_reject
    assert "whatever the scores" in prose(mlplr(stats).stdout)  # All pairs take nine.


@pytest.mark.parametrize("methods", ["A,B", "A,B,C"])
@pytest.mark.parametrize("datasets", [2, 3, 5, 6])
def test_unanimous_datasets_reject_wherever_any_scores_could(methods, datasets):
    found = data(f"stats {write(table_of(UNANIMOUS).head(datasets).to_csv())} --method {methods}")
    assert found["can_reject"] == bool(found["differences"])


def test_only_comparable_published_figures_stand_beside_dropped_labels():
    table = table_of("dataset,IBLR,IBLR(drop_labels=0.3)\niris,0.9,0.8")
    tables = data(f"stats {write(csv_text(results_of(table)))} --published")["tables"]
    [best] = [table for table in tables if "reached by" in table["columns"]]
    assert best["columns"][3:] == ["IBLR"]
    assert ["IBLR(drop_labels=0.3)"] * 2 in [row[:2] for row in tables[-1]["rows"]]


def test_a_loss_is_a_question():
    error = mlplr(f"stats {case('long-rmse.csv')}", 1).stderr
    assert all(word in error for word in ("'rmse'", "--lower-is-better", "--higher-is-better"))
    assert data("stats long-rmse.csv --lower-is-better")["differences"] == [["good", "bad"]]
    assert data("stats long-rmse.csv --higher-is-better")["differences"] == [["bad", "good"]]


@pytest.mark.parametrize("name", ["sentiment_f1", "neg_mean_squared_error", "regret", "accuracy"])
def test_other_names_are_no_question(name):
    mlplr("stats " + write(f"dataset,method,host,{name}\nx,A,one,1\nx,B,two,2\n"))


def test_all_of_a_tables_questions_come_at_once_and_their_flags_settle_them():
    rows = "p,100,.1,.5,.1\nq,500,.2,.9,.2\nr,900,.6,.7,.3\nMittelwert,500,.3,.7,.2\n"
    error = mlplr("stats " + write(f"dataset,n,A,B,B_std\n{rows}"), 1).stderr
    assert all(f"--ignore {name}" in error for name in ("n", "B_std", "Mittelwert"))
    for flags in ("--ignore n,*_std --ignore Mittelwert", "--method A,B --dataset p,q,r"):
        assert pd.DataFrame(data(f"stats t.csv {flags}")["scores"]).shape == (2, 3)
    assert "'Mittel'" in mlplr("stats t.csv --ignore Mittel", 1).stderr


def test_a_failed_run_that_wins_is_a_question():
    stats = f"stats {case('crashed-runs.csv')} --metric runtime --lower-is-better"
    assert "--ignore runstatus" in mlplr(stats, 1).stderr
    mlplr(f"{stats} --ignore runstatus")


@pytest.mark.parametrize("change", [{"revision": 2}, {"source_digest": "c1"}])
def test_rows_of_earlier_code_are_left_out(change):
    results = results_of(table_of(UNANIMOUS))
    is_new = (results["dataset"] != "d1") & (results["method"] == "C")
    results.loc[is_new, list(change)] = list(change.values())
    found = data(f"stats {write(csv_text(results))}")
    assert found["left_out"] == ["d1"] and "C on d1" in " ".join(found["text"])
