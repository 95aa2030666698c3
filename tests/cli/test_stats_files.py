"""The files that `mlplr report` and `mlplr stats --plot` write."""

import re
from pathlib import Path
from xml.etree import ElementTree

import matplotlib.image
import pytest
from commands import mlplr
from frames import UNANIMOUS, results_of, table_of

from mlplr.analysis.published import published_table
from mlplr.io.csv_output import csv_text

ODD_NAME = "a_long & odd name, 100% <b>bold</b> for $1 or $2.."


def write_scores(content, name="scores.csv"):
    Path(name).write_text(content, encoding="utf-8")


def svg_texts(path):
    return list(ElementTree.parse(path).getroot().itertext())


def report_files(results, folder):
    """Write a report of these results, and return the content of each of its files by name."""
    write_scores(csv_text(results))
    mlplr(f"report scores.csv --out {folder}")
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_an_odd_name_is_escaped_and_never_cut_off():
    write_scores(table_of(UNANIMOUS).rename(columns={"A": ODD_NAME}).to_csv())
    mlplr("report scores.csv --out out")
    assert f"{ODD_NAME} (1.00)" in svg_texts("out/diagram.svg")
    page = Path("out/index.html").read_text(encoding="utf-8")
    assert "100% &lt;b&gt;bold" in page
    assert "<b>bold" not in page
    latex = Path("out/scores.tex").read_text(encoding="utf-8")
    assert r"a\_long \& odd name, 100\% \textless{}b\textgreater{}" in latex
    mlplr("stats scores.csv --plot diagram.png")
    left_margin = matplotlib.image.imread("diagram.png")[:, :10]
    assert left_margin.min() == 1  # It is all white.


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("scores.svg", "stats scores.svg --plot new/../scores.svg"),
        ("scores.tex", "report scores.tex --out . --dataset d1"),
    ],
)
def test_the_input_is_never_overwritten(name, command):
    write_scores(UNANIMOUS, name)
    assert re.search(f"{name}.*input", mlplr(command, status=1).stderr)
    assert [path.read_text(encoding="utf-8") for path in Path().iterdir()] == [UNANIMOUS]


def test_the_report_is_self_contained_and_the_same_every_time():
    table = published_table("table2")[["LA", "CA"]].assign(**{"CA(epochs=9)": 0.5})
    results = results_of(table).assign(parameters='{"epochs": 5}')
    files = report_files(results, "a")
    assert report_files(results.iloc[::-1], "b") == files
    assert {"diagram.pdf", "boxplot.svg", "published.pdf", "sweep-1.svg"} <= set(files)
    page = files["index.html"].decode()
    link_schemes = re.findall(r'(?:src|href)="(\w+)', page)
    assert link_schemes == ["data"] * 5
    for fact in ("seed 0", "numpy 2", "a" * 16, "<td>8.00</td>"):
        assert fact in page
    assert "--method &#39;LA,CA,CA(epochs=9)&#39; --folds 2 --repeats 1 --seed 0" in page


@pytest.mark.filterwarnings("error")
def test_letters_without_a_font_spoil_no_figure_and_get_one_warning(monkeypatch, caplog):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    write_scores(UNANIMOUS.replace("A,", "森\x07林,"))
    mlplr("report scores.csv --out out")
    assert "森 林 (1.00)" in svg_texts("out/diagram.svg")
    [warning] = caplog.messages
    assert "font" in warning
