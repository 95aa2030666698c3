from frames import results_of, table_of

from mlplr.analysis.published import published_table
from mlplr.paper.figure1 import figure1


def test_figure1_gives_the_numbers_that_it_draws(tmp_path):
    table2 = published_table("table2")
    curves = table_of("dataset,LA,LA(epochs=100),CA(epochs=100),CA\niris,0.9,0.91,0.9,0.8")
    document = figure1(results_of(table2), results_of(curves, repeats=2), tmp_path / "figure.svg")
    curve_table, boxplot_table = document.tables
    assert curve_table.rows == [(5, 0.9, 0.8), (100, 0.91, 0.9)]
    assert boxplot_table.rows[0][3] == table2["GA"].median()
    assert ">IWSGA<" in (tmp_path / "figure.svg").read_text(encoding="utf-8")
