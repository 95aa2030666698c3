"""`mlplr stats`: its score table, its significance tests and its comparison with published ones."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from commands import mlplr, prose
from frames import UNANIMOUS, results_of, table_of

from mlplr.analysis.published import published_table
from mlplr.io.csv_output import csv_text

TABLE2 = published_table("table2").to_csv()
TABLE3 = published_table("table3").to_csv(na_rep="NA")
UNANIMOUS_TABLE = table_of(UNANIMOUS)


def stats(content, flags="", status=0):
    """Run `stats` on a file with this content."""
    Path("scores.csv").write_text(content, encoding="utf-8")
    return mlplr(f"stats scores.csv {flags}", status)


def stats_text(content, flags=""):
    return prose(stats(content, flags).stdout)


def stats_json(content, flags=""):
    # NaN and Infinity are not valid JSON, so meeting either fails the test.
    return json.loads(stats(content, f"{flags} --format json").stdout, parse_constant=pytest.fail)


def results_file(table):
    """Return the content of a results file whose mean scores are `table`."""
    return csv_text(results_of(table))


def test_the_critical_difference_at_one_percent():
    output = stats_json(TABLE2, "--alpha 0.01")
    assert round(output["critical_difference"], 3) == 2.225
    assert output["average_ranks"]["CA"] == 1.4375
    assert round(output["friedman"]["statistic"], 3) == 66.107


def test_the_groups_at_five_percent():
    groups = [["CA", "LA", "SSGA"], ["SSGA", "WSGA", "IWSGA"], ["WSGA", "IWSGA", "GA"]]
    assert stats_json(TABLE2)["groups"] == groups
    assert "{CA, LA, SSGA}, {SSGA, WSGA, IWSGA}, {WSGA, IWSGA, GA}" in stats_text(TABLE2)


def test_ca_beats_ssga_at_ten_percent():
    output = stats_json(TABLE2, "--alpha 0.10")
    beaten = [worse for better, worse in output["differences"] if better == "CA"]
    assert beaten == ["SSGA", "WSGA", "IWSGA", "GA"]
    assert re.search(r"\bCA [a-z ]+ SSGA, WSGA, IWSGA and GA", " ".join(output["text"]))


def test_the_output_starts_with_the_numbers_of_methods_and_datasets():
    assert stats_text(TABLE2).startswith("6 methods, 16 datasets")


def test_datasets_with_missing_cells_are_named_and_left_out():
    output = stats_json(TABLE3)
    assert output["left_out"] == ["authorship", "pendigits"]
    assert re.search("authorship.*EW.*pendigits.*ME", output["text"][0])
    complete_rows = published_table("table3").dropna().to_csv()
    assert output["average_ranks"] == stats_json(complete_rows)["average_ranks"]
    text = stats_text(TABLE3)
    assert "14 datasets" in text
    assert not re.search(r"\bnan\b", text, re.IGNORECASE)


def test_unanimous_datasets():
    output = stats_json(UNANIMOUS)
    assert list(output["average_ranks"]) == ["A", "B", "C"]
    assert output["friedman"] == {"statistic": 16, "p": pytest.approx(0.000335, abs=5e-7)}
    assert round(output["critical_difference"], 3) == 1.172
    assert output["iman_davenport"] == {"statistic": None, "p": 0}
    assert "infinite" in " ".join(output["text"])


def test_two_methods_get_the_wilcoxon_test():
    output = stats_json(UNANIMOUS_TABLE[["B", "A"]].to_csv())
    assert output["post_hoc"] == "wilcoxon"
    assert output["wilcoxon"][0]["p"] == 2 * 0.5**8
    assert output["differences"] == [["A", "B"]]
    text = " ".join(output["text"])
    assert re.search(r"\bA [a-z ]+ 8 [a-z ]+ 8\b", text)  # A wins on 8 of the 8 datasets.
    assert "0.00781" in text


def test_one_dataset_gets_the_table_and_no_test():
    assert "d1 0.900 (1) 0.800 (2) 0.700 (3)" in stats_text(UNANIMOUS, "--dataset d1")
    output = stats_json(UNANIMOUS, "--dataset d1")
    assert (output["friedman"], output["groups"]) == (None, None)
    assert len(output["text"]) == 1  # It says why there is no test.
    assert "--plot" in stats(UNANIMOUS, "--dataset d1 --plot diagram.svg", status=1).stderr


def test_lower_is_better_reverses_the_verdict():
    assert stats_json(UNANIMOUS, "--lower-is-better")["differences"] == [["C", "A"]]


def test_tiny_scores_keep_their_digits():
    assert "x 1.2e-05 (2) 3.4e-05 (1)" in stats_text("dataset,A,B\nx,0.000012,0.000034")


def test_a_control_and_wilcoxon_holm():
    flags = "--control b --post-hoc wilcoxon"
    output = stats_json(UNANIMOUS, flags)
    assert output["differences"] == [["A", "B"], ["A", "C"], ["B", "C"]]
    assert output["control"]["method"] == "B"
    assert "A B 0.00781 0.0156 B C 0.00781 0.0156" in stats_text(UNANIMOUS, flags)


def test_cells_have_their_standard_deviation_and_pairs_their_wins():
    table = UNANIMOUS_TABLE.copy()
    table.loc["d1":"d3", "B"] = table["A"]
    results = results_file(table)
    assert "0.900 ± 0.014 (1.5)" in stats(results, "--sd").stdout
    assert r"0.900 $\pm$ 0.014" in stats(results, "--sd --format latex").stdout
    assert stats(results, "--sd --format csv").stdout.startswith("dataset,A,B,C,A sd,B sd,C sd")
    assert stats_json(results, "--wins")["wins"]["A"] == {"B": [5, 3, 0], "C": [8, 0, 0]}
    against_control = stats_json(results, "--wins --control A")["wins"]
    assert against_control == {"B": {"A": [0, 3, 5]}, "C": {"A": [0, 0, 8]}}


def test_each_rate_of_dropped_labels_is_tested_separately():
    with_dropped_labels = (UNANIMOUS_TABLE - 0.5).add_suffix("(drop_labels=0.3)")
    results = results_file(UNANIMOUS_TABLE.join(with_dropped_labels))
    all_labels, dropped = stats_json(results, "--control A")["rates"]
    assert all_labels["friedman"]["statistic"] == dropped["friedman"]["statistic"] == 16
    assert dropped["control"]["method"] == "A(drop_labels=0.3)"
    text = stats_text(results, "--plot d.svg")
    assert "30%" in text
    assert set(re.findall(r"\d \((\d)\)", text)) == {"1", "2", "3"}  # the ranks in the table
    diagram = Path("d.svg").read_text(encoding="utf-8")
    assert diagram.count('<g id="axes_') == 2


def test_several_files_merge_and_a_shared_row_counts_once():
    Path("a.csv").write_text(results_file(UNANIMOUS_TABLE[["A", "B"]]), encoding="utf-8")
    Path("b.csv").write_text(results_file(UNANIMOUS_TABLE[["B", "C"]]), encoding="utf-8")
    merged = json.loads(mlplr("stats a.csv b.csv --format json").stdout)
    assert merged == stats_json(results_file(UNANIMOUS_TABLE))
    mlplr("report a.csv b.csv")


def test_one_comparison_is_one_latex_table():
    copies = [UNANIMOUS_TABLE.add_prefix(f"a.long.path{number}:Ranker") for number in range(5)]
    latex = stats(results_file(pd.concat(copies, axis=1)), "--sd --format latex").stdout
    assert latex.count(r"\begin{tabular}") == 1


def test_csv_can_be_read_again():
    result = stats(TABLE3, "--format csv")
    assert "Friedman" in result.stderr
    assert stats_json(result.stdout) == stats_json(TABLE3)


def test_the_order_of_rows_does_not_matter():
    results = results_of(published_table("table2").iloc[:3], repeats=2, noise=0.1)
    shuffled = results.sample(frac=1, random_state=0)
    output = stats(csv_text(results), "--format json").stdout
    assert stats(csv_text(shuffled), "--format json").stdout == output
    assert json.loads(output)["tables"][0]["columns"][:4] == ["dataset", "GA", "LA", "CA"]


def test_selecting_from_a_results_file():
    output = stats_json(results_file(UNANIMOUS_TABLE), "--method c,A --dataset d2 --metric TOP1")
    assert (output["metric"], output["scores"]) == ("top1", {"d2": {"C": 0.69, "A": 0.91}})


def test_comparison_with_published_results():
    best = published_table("best")["tau"]
    table = pd.DataFrame({"new": best + 0.01, "CA(tuned=True)": best.drop("fried") - 0.0004})
    results = results_file(table)
    paper, small, yeast = stats_json(results, "--published")["published"].values()
    assert list(paper) == ["new"]
    assert (paper["new"]["lead"], paper["new"]["at_or_above"]) == (pytest.approx(0.01), 16)
    tuned = small["CA(tuned=True)"]
    assert (tuned["at_or_above"], tuned["at_or_above_rounded"]) == (0, 10)
    assert yeast["new"]["mean"] == pytest.approx(0.2084)
    assert "CA(tuned=True) CA 15 0.802 0.598" in stats_text(results, "--published")
    assert "--published" in stats(results, "--published --metric top1", status=1).stderr


def test_published_tau_x_stands_beside_ours(data_dir):
    run = "run --dataset plr-iris --method RPC --objective tau_x --jobs 1 --out r.csv --format json"
    [cell] = json.loads(mlplr(run).stdout)["scores"]
    assert cell["published"] == 0.933
    assert cell["tau_x"] > 0.85
    assert "0.900 0.932 0.933" in prose(mlplr("stats r.csv --published").stdout)


@pytest.mark.parametrize("alpha", ["0", "1", "5", "nan"])
def test_alpha_is_a_probability(alpha):
    assert "--alpha" in stats(UNANIMOUS, f"--alpha {alpha}", status=2).stderr


def test_a_figure_needs_a_known_suffix():
    error = stats(UNANIMOUS, "--plot diagram.doc", status=1).stderr
    for suffix in (".svg", ".pdf", ".png"):
        assert suffix in error


def test_stats_loads_nothing_that_trains_or_draws():
    Path("scores.csv").write_text(UNANIMOUS, encoding="utf-8")
    script = (
        "import sys; from mlplr.cli.commands.stats import stats\n"
        "stats(['scores.csv'], standalone_mode=False)\n"
        "sys.exit(sorted({'numba', 'sklearn', 'matplotlib'} & set(sys.modules)) or 0)"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
