import pytest
from frames import results_of, table_of

from mlplr.report.formats import render
from mlplr.report.summary import run_summary


def summary(text, metric="tau", **columns):
    document = run_summary(results_of(table_of(text)).assign(**columns), metric)
    return document.data["scores"], " ".join(render(document, "text").split())


def test_a_cell_stands_beside_the_paper_and_the_constant_ranking():
    [cell], text = summary("dataset,CA,constant\niris,0.88,0.1")
    figures = {"tau": 0.88, "sd": pytest.approx(0.01 * 2**0.5), "published": 0.8, "constant": 0.1}
    assert {name: cell[name] for name in figures} == figures
    assert cell["lead"] == pytest.approx(0.78)
    assert "expect a single cell" in text
    assert "skips" not in text


@pytest.mark.parametrize(
    ("dataset", "method", "metric"),
    [("mine", "CA", "tau"), ("iris", "CA(epochs=9)", "tau"), ("iris", "CA", "top1")],
)
def test_no_published_figure_where_it_does_not_apply(dataset, method, metric):
    _, text = summary(f"dataset,{method}\n{dataset},0.5", metric)
    assert "published" not in text


def test_dropped_labels_have_their_own_figures():
    [cell], _ = summary("dataset,LRT(drop_labels=0.3),constant(drop_labels=0.3)\niris,0.1,0.2")
    assert (cell["published"], cell["constant"]) == (0.909, 0.2)
    assert cell["lead"] == pytest.approx(-0.1)


def test_the_best_published_tau_x_stands_only_beside_methods_with_all_labels():
    cells, _ = summary("dataset,RPC,RPC(drop_labels=0.3)\nplr-iris,0.9,0.8", "tau_x")
    assert [cell["published"] > 0 for cell in cells] == [True, False]


def test_the_constant_ranking_alone_is_a_row():
    [cell], _ = summary("dataset,constant\niris,0.1")
    assert (cell["method"], cell["tau"]) == ("constant", 0.1)


def test_skipped_rows_are_counted_once():
    assert "6 rows of mine" in summary("dataset,A,B\nmine,0.1,0.2", skipped=3)[1]
