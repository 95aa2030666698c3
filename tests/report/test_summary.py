import pytest
from frames import results_of, table_of

from mlplr.report.summary import run_summary


def summary(csv_text, metric="tau", **columns):
    """Return the records of the main table, and the paragraphs, for a table of mean scores."""
    results = results_of(table_of(csv_text)).assign(**columns)
    document = run_summary(results, metric)
    paragraphs = [block for block in document.blocks if isinstance(block, str)]
    return document.data["scores"], paragraphs


def test_a_cell_stands_beside_the_paper_and_the_constant_ranking():
    [cell], paragraphs = summary("dataset,CA,constant\niris,0.88,0.1")
    expected = {"tau": 0.88, "sd": pytest.approx(0.01 * 2**0.5), "published": 0.8, "constant": 0.1}
    assert {name: cell[name] for name in expected} == expected
    assert cell["lead"] == pytest.approx(0.78)
    assert "0.15" in paragraphs[-1]  # how far from the published score it may lie


@pytest.mark.parametrize(
    ("dataset", "method", "metric"),
    [("mine", "CA", "tau"), ("iris", "CA(epochs=9)", "tau"), ("iris", "CA", "top1")],
)
def test_no_published_figure_where_it_does_not_apply(dataset, method, metric):
    [cell], paragraphs = summary(f"dataset,{method}\n{dataset},0.5", metric)
    assert list(cell) == ["dataset", "method", metric, "sd"]
    assert len(paragraphs) == 1  # only the one that says what the estimate is for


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
    scores = "dataset,A,B\nmine,0.1,0.2"
    _, usual_paragraphs = summary(scores)
    _, paragraphs = summary(scores, skipped=3)  # in each of two folds
    [note] = set(paragraphs) - set(usual_paragraphs)
    assert "6 rows" in note and "mine" in note
