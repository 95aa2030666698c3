"""The significance tests and the published results, as `mlplr stats` reports them."""

import pandas as pd
import pytest
from commands import json_of
from files import write
from frames import UNANIMOUS, results_of, table_of

from mlplr.io.csv_output import csv_text


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_stats_tests_one_dataset_with_holms_correction():
    cells = json_of("run --dataset iris --method LA,CA,constant --jobs 1 --out r.csv")["scores"]
    output = json_of("stats r.csv --control constant --alpha 0.05 --alpha 0.000001")
    assert sorted(output["differences"]) == [["CA", "constant"], ["LA", "constant"]]
    assert [set(group) for group in output["groups"]] == [{"CA", "LA"}]
    assert output["levels"][1]["differences"] == []
    for tests, n_tests in [(output["t_tests"], 3), (output["control"]["tests"], 2)]:
        best = min(tests, key=lambda test: test["p"])
        assert best["adjusted"] == pytest.approx(n_tests * best["p"])
        assert best["lead_low"] in [cell["lead_low"] for cell in cells]
    assert ["constant", "CA"] in json_of("stats r.csv --lower-is-better")["differences"]
    long = pd.read_csv("r.csv")[["dataset", "method", "fold", "tau"]]
    assert (
        json_of(f"stats {write('t.csv', long.to_csv(index=False))}")["t_tests"] == output["t_tests"]
    )
    unknown = long.rename(columns={"fold": "split"})
    assert "t_tests" not in json_of(f"stats {write('t.csv', unknown.to_csv(index=False))}")


@pytest.mark.parametrize(("n_datasets", "can_reject"), [(6, False), (7, False), (8, True)])
def test_a_test_that_cannot_reject_says_so(n_datasets, can_reject):
    table = table_of(UNANIMOUS).assign(D=0.2, E=0.1).head(n_datasets)
    stats = f"stats {write('t.csv', table.to_csv())} --post-hoc wilcoxon --control A"
    output = json_of(stats)
    control = output["control"]
    assert control["can_reject"] == can_reject
    assert any(test["adjusted"] <= 0.05 for test in control["tests"]) == can_reject
    # The tests of all pairs take nine datasets, and the text gives that number.
    assert not output["can_reject"]
    assert "9 datasets" in " ".join(output["text"])


@pytest.mark.parametrize("methods", ["A,B", "A,B,C"])
@pytest.mark.parametrize("n_datasets", [2, 3, 5, 6])
def test_unanimous_datasets_reject_wherever_any_scores_could(methods, n_datasets):
    output = json_of(
        f"stats {write('t.csv', table_of(UNANIMOUS).head(n_datasets).to_csv())} --method {methods}"
    )
    assert output["can_reject"] == bool(output["differences"])


def test_only_comparable_published_figures_stand_beside_dropped_labels():
    table = table_of("dataset,IBLR,IBLR(drop_labels=0.3)\niris,0.9,0.8")
    tables = json_of(f"stats {write('t.csv', csv_text(results_of(table)))} --published")["tables"]
    [best] = [table for table in tables if "reached by" in table["columns"]]
    assert best["columns"][3:] == ["IBLR"]
    assert ["IBLR(drop_labels=0.3)"] * 2 in [row[:2] for row in tables[-1]["rows"]]


@pytest.mark.parametrize("change", [{"revision": 2}, {"source_digest": "c1"}])
def test_rows_of_earlier_code_are_left_out(change):
    results = results_of(table_of(UNANIMOUS))
    is_new = (results["dataset"] != "d1") & (results["method"] == "C")
    results.loc[is_new, list(change)] = list(change.values())
    output = json_of(f"stats {write('t.csv', csv_text(results))}")
    assert output["left_out"] == ["d1"] and "C on d1" in " ".join(output["text"])
