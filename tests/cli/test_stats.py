import json
import re
import subprocess
import sys
from xml.etree import ElementTree

import matplotlib.image
import pytest
from click.testing import CliRunner
from frames import UNANIMOUS, results_of, table_of

from mlplr.analysis.published import published
from mlplr.cli.commands.report import report
from mlplr.cli.commands.stats import stats
from mlplr.errors import InputError
from mlplr.io.writing import csv_text

TABLE2, TABLE3 = published("table2").to_csv(), published("table3").to_csv(na_rep="NA")
ODD_NAME = "a_long & odd name, 100% <b>bold</b> for $1 or $2.."


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(tmp_path):
    def run(content, *arguments, command=stats, name="scores.csv"):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return CliRunner().invoke(command, [name, *arguments], catch_exceptions=False)

    return run


@pytest.fixture
def said(run):
    return lambda *arguments: " ".join(run(*arguments).stdout.split())


@pytest.fixture
def data(run):
    def data(*arguments):
        return json.loads(run(*arguments, "--format", "json").stdout, parse_constant=pytest.fail)

    return data


def test_the_critical_difference_at_one_percent(data):
    found = data(TABLE2, "--alpha", "0.01")
    assert round(found["critical_difference"], 3) == 2.225
    assert found["average_ranks"]["CA"] == 1.4375
    assert round(found["friedman"]["statistic"], 3) == 66.107


def test_the_groups_at_five_percent(data, said):
    groups = [["CA", "LA", "SSGA"], ["SSGA", "WSGA", "IWSGA"], ["WSGA", "IWSGA", "GA"]]
    assert data(TABLE2)["groups"] == groups
    assert "{CA, LA, SSGA}, {SSGA, WSGA, IWSGA}, {WSGA, IWSGA, GA}." in said(TABLE2)


def test_ca_is_apart_from_ssga_at_ten_percent(said):
    assert "CA is better than SSGA, WSGA, IWSGA and GA" in said(TABLE2, "--alpha", "0.10")


def test_the_shape_is_stated(said):
    assert said(TABLE2).startswith("6 methods, 16 datasets")


def test_datasets_with_missing_cells_are_named_and_left_out(said):
    text = said(TABLE3)
    assert (
        "leave out 2 datasets for missing cells: authorship (no EW) and pendigits (no ME)" in text
    )
    assert "Average ranks over 14 datasets" in text
    assert "nan" not in text.lower()


def test_unanimous_datasets(data, said):
    found = data(UNANIMOUS)
    assert list(found["average_ranks"]) == ["A", "B", "C"]
    assert found["friedman"] == {"statistic": 16, "p": pytest.approx(0.000335, abs=5e-7)}
    assert round(found["critical_difference"], 3) == 1.172
    assert "Iman-Davenport's F is infinite" in said(UNANIMOUS)


def test_two_methods_get_the_wilcoxon_test(said):
    text = said(table_of(UNANIMOUS)[["B", "A"]].to_csv())
    assert "A wins on 8 of the 8 datasets" in text
    assert "two-sided: p = 0.00781. At alpha = 0.05, A is better than B." in text


def test_one_dataset_gets_the_table_and_no_test(said, run):
    text = said(UNANIMOUS, "--dataset", "d1")
    assert (
        "d1 0.900 (1) 0.800 (2) 0.700 (3) There is no test: it takes at least two datasets" in text
    )
    with pytest.raises(InputError, match="leave out --plot"):
        run(UNANIMOUS, "--dataset", "d1", "--plot", "diagram.svg")


def test_an_odd_name_stays_whole_and_stays_text(run, tmp_path):
    table = table_of(UNANIMOUS).rename(columns={"A": ODD_NAME}).to_csv()
    run(table, "--out", "out", command=report)
    texts = ElementTree.parse(tmp_path / "out/diagram.svg").getroot().itertext()
    assert f"{ODD_NAME} (1.00)" in texts
    page = (tmp_path / "out/index.html").read_text(encoding="utf-8")
    assert "100% &lt;b&gt;bold" in page
    assert "<b>bold" not in page
    latex = (tmp_path / "out/scores.tex").read_text(encoding="utf-8")
    assert r"a\_long \& odd name, 100\% \textless{}b\textgreater{}" in latex
    run(table, "--plot", "diagram.png")
    assert matplotlib.image.imread(tmp_path / "diagram.png")[:, :10].min() == 1


def test_lower_is_better_reverses_the_verdict(said):
    assert "C is better than A" in said(UNANIMOUS, "--lower-is-better")


def test_tiny_scores_keep_their_digits(said):
    assert "x 1.2e-05 (2) 3.4e-05 (1)" in said("dataset,A,B\nx,0.000012,0.000034")


def test_a_control_and_wilcoxon_holm(said):
    text = said(UNANIMOUS, "--control", "b", "--post-hoc", "wilcoxon")
    assert "By the Wilcoxon-Holm test, A is better than B and C; B is better than C." in text
    assert "A B 0.00781 0.0156 B C 0.00781 0.0156 Against the control" in text


def test_csv_can_be_read_again(run, data):
    result = run(TABLE3, "--format", "csv")
    assert "Friedman" in result.stderr
    assert data(result.stdout) == data(TABLE3)


def test_the_order_of_rows_does_not_matter(run):
    results = results_of(published("table2").iloc[:3], repeats=2, noise=0.1)
    shuffled = results.sample(frac=1, random_state=0)
    outputs = [run(csv_text(rows), "--format", "json").stdout for rows in (results, shuffled)]
    assert outputs[0] == outputs[1]
    assert json.loads(outputs[0])["tables"][0]["columns"][:4] == ["dataset", "GA", "LA", "CA"]


def test_narrowing_a_results_file(data):
    results = csv_text(results_of(table_of(UNANIMOUS)))
    found = data(results, "--method", "c,A", "--dataset", "d2", "--metric", "TOP1")
    assert (found["metric"], found["scores"]) == ("top1", {"d2": {"C": 0.69, "A": 0.91}})


def test_standing_against_published_figures(data, said):
    best = published("best")["tau"]
    table = (best + 0.01).to_frame("new").assign(**{"CA(tuned=True)": best.drop("fried") - 0.0004})
    results = csv_text(results_of(table))
    whole, small, yeast = data(results, "--published")["published"].values()
    assert list(whole) == ["new"]
    assert (whole["new"]["lead"], whole["new"]["at_or_above"]) == (pytest.approx(0.01), 16)
    assert list(small["CA(tuned=True)"].values())[2:] == [0, 10]
    assert yeast["new"]["mean"] == pytest.approx(0.2084)
    assert "CA(tuned=True) CA 15 0.802 0.598" in said(results, "--published")
    with pytest.raises(InputError, match="tau only"):
        data(results, "--published", "--metric", "top1")


@pytest.mark.parametrize("alpha", ["0", "1", "5", "nan"])
def test_alpha_is_a_probability(run, alpha):
    assert run(UNANIMOUS, "--alpha", alpha).exit_code == 2


def test_the_input_is_never_overwritten(run, tmp_path):
    with pytest.raises(InputError, match="is also an input"):
        run(UNANIMOUS, "--plot", "new/../scores.svg", name="scores.svg")
    with pytest.raises(InputError, match="is also an input"):
        run(UNANIMOUS, "--out", ".", "--dataset", "d1", command=report, name="scores.tex")
    assert {path.read_text(encoding="utf-8") for path in tmp_path.iterdir()} == {UNANIMOUS}


def test_a_figure_needs_a_known_suffix(run):
    with pytest.raises(InputError, match=r"\.svg, \.pdf or \.png"):
        run(UNANIMOUS, "--plot", "diagram.doc")


def test_the_report_is_self_contained_and_the_same_every_time(run, tmp_path):
    table = published("table2")[["LA", "CA"]].assign(**{"CA(epochs=9)": 0.5})
    results = results_of(table).assign(parameters='{"epochs": 5}')
    reports = []
    for out, rows in {"a": results, "b": results.iloc[::-1]}.items():
        run(csv_text(rows), "--out", out, command=report)
        reports.append({path.name: path.read_bytes() for path in (tmp_path / out).iterdir()})
    assert reports[0] == reports[1]
    assert {"diagram.pdf", "boxplot.svg", "published.pdf", "sweep-1.svg"} <= set(reports[0])
    page = reports[0]["index.html"].decode()
    assert re.findall(r'(?:src|href)="(\w+)', page) == ["data"] * 5
    assert all(fact in page for fact in ("seed 0", "numpy 2", "a" * 16, "<td>8.00</td>"))
    assert "--method &#39;LA,CA,CA(epochs=9)&#39; --folds 2 --repeats 1 --seed 0" in page


def test_stats_loads_nothing_that_trains_or_draws(tmp_path):
    (tmp_path / "scores.csv").write_text(UNANIMOUS, encoding="utf-8")
    script = (
        "import sys; from mlplr.cli.commands.stats import stats\n"
        "stats(['scores.csv'], standalone_mode=False)\n"
        "sys.exit(sorted({'numba', 'sklearn', 'matplotlib'} & set(sys.modules)) or 0)"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.filterwarnings("error")
def test_odd_letters_spoil_no_figure_and_are_named_once(run, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    run(UNANIMOUS.replace("A,", "森\x07林,"), "--out", "out", command=report)
    assert "森 林 (1.00)" in ElementTree.parse(tmp_path / "out/diagram.svg").getroot().itertext()
    assert caplog.text.count("no font here") == 1
