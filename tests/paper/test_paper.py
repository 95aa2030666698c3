import pytest
from frames import results_of, table_of

from mlplr.analysis.published import APPROACHES, RIVALS, published
from mlplr.paper.curves import epoch_curves
from mlplr.paper.figure1 import figure1
from mlplr.paper.tables import table2, table3
from mlplr.paper.verdicts import claims
from mlplr.report.formats import render

TABLE2, TABLE3 = published("table2"), published("table3")
CURVES = results_of(
    table_of("dataset,LA,LA(epochs=100),CA(epochs=100),CA\niris,0.9,0.91,0.9,0.8"), repeats=2
)


def words(document):
    return " ".join(render(document, "text").split())


def test_table2_has_the_papers_layout_and_its_distance():
    ours = TABLE2[APPROACHES[::-1]].assign(constant=0.0)
    ours.loc["iris", "CA"] += 0.096
    document = table2(results_of(ours), [0.01, 0.1], "Some are missing.")
    text = words(document)
    assert document.blocks[0] == document.blocks[2] == "Some are missing."
    assert "dataset GA LA CA WSGA SSGA IWSGA -" in text
    assert "iris 0.178 (6) 0.911 (1) 0.896 (2)" in text
    assert "average rank 5.8125 1.6875 1.4375 4.3125 3.3125 4.4375" in text
    assert "over 96 cells: mean absolute difference 0.001" in text
    assert "0.096, for CA on iris (ours 0.896, published 0.800)" in text
    assert "our order is CA, LA, SSGA, WSGA, IWSGA, GA" in text


def test_table3_sets_the_rerun_beside_the_published_figures():
    ours = TABLE3.fillna(0.0)
    ours.loc["fried", "CC"] -= 0.16
    document = table3(results_of(ours), [0.05], None, published=False)
    assert "authorship paper 0.829 (5) 0.889 (3) NA 0.608 (6)" in words(document)
    gap = document.data["distance"]["CC"]
    assert (gap["all"]["mean"], gap["small"]["mean"]) == pytest.approx((0.01, 0))
    assert "published ranks, the best subgroup is attributes >= 13" in document.blocks[-2]
    assert document.blocks[-1].startswith("On our ranks, the best subgroup")


def test_table3_in_the_papers_form_marks_the_quoted_columns():
    document = table3(results_of(TABLE3[["LA", "CA"]]), [0.05], None, published=True)
    assert document.tables[0].header[:4] == ["dataset", "CA", "LA", "EW (paper)"]
    assert document.data["left_out"] == ["authorship", "pendigits"]
    assert document.data["subgroups"]["ours"] == document.data["subgroups"]["published"]


@pytest.mark.parametrize("format", ["text", "markdown", "latex", "csv", "json"])
@pytest.mark.parametrize("dataset", ["iris", "mine"])
def test_one_dataset_of_any_name_will_do(dataset, format):
    results = results_of(TABLE2.join(TABLE3[RIVALS]).loc[["iris"]].set_axis([dataset]))
    documents = [table3(results, [0.05], None, quoted) for quoted in (False, True)]
    for document in [table2(results, [0.05], None), *documents]:
        assert "0.911" in render(document, format)
        assert document.data["friedman"] is None


def test_figure1_gives_the_numbers_that_it_draws(tmp_path):
    document = figure1(results_of(TABLE2), CURVES, tmp_path / "figure.svg")
    assert document.tables[0].rows == [(5, 0.9, 0.8), (100, 0.91, 0.9)]
    assert document.tables[1].rows[0][3] == TABLE2["GA"].median()
    assert ">IWSGA<" in (tmp_path / "figure.svg").read_text(encoding="utf-8")


def test_claims_are_counted_repeat_by_repeat():
    results = results_of(TABLE2.assign(constant=0.25), repeats=3)
    # In the last repeat, CA and SSGA trade places.
    last = results["repeat"] == 2
    results.loc[last, "method"] = results["method"].replace({"CA": "SSGA", "SSGA": "CA"})
    document = claims(results, CURVES, results_of(TABLE3[RIVALS].fillna(0.0)))
    rows = {claim: rest for claim, *rest in document.tables[0].rows}
    assert rows["The six approaches differ"] == ["holds", "holds", "3 of 3 repeats"]
    for claim in ("LA and CA beat all but SSGA", "CA beats SSGA"):
        assert rows[claim][::2] == ["holds", "2 of 3 repeats"]
    assert rows["CA is best"] == ["holds", "fails", "2 of 3 repeats"]
    assert rows["More epochs help some approaches and not others"][1:] == [
        "holds",
        "2 of 2 repeats",
    ]
    assert rows["Their best subgroup is attributes >= 13"][0] == "holds"
    assert rows["MLP-LR is competitive with other methods"] == ["fails", "fails", "0 of 3 repeats"]
    assert "LA 3 of 16: bodyfat, calhousing and wisconsin" in words(document)


def test_claims_list_the_published_cells_outside_our_spread():
    ours = TABLE2.copy()
    ours.loc["wine", "GA"] = 0.5
    document = claims(results_of(ours, repeats=2), CURVES, results_of(TABLE3[RIVALS]))
    assert document.tables[1].rows[2][1:] == pytest.approx([0.176] * 3)
    assert document.tables[2].rows == [["wine", "GA", 0.324, 0.5, 0.5, 0.5]]


def test_claims_conclude_nothing_from_too_little():
    results = results_of(TABLE2.loc[["iris"]])
    document = claims(results, results, results.iloc[:0])
    assert {row[2] for row in document.tables[0].rows} == {"not checked"}
    assert "neither confirm nor refute" in words(document)


def test_plain_names_have_the_papers_epochs():
    table = table_of("dataset,CA(epochs=50),CA,CA(epochs=1),CA(hidden=9),constant\niris,3,2,1,0,0")
    [(name, curve)] = epoch_curves(results_of(table, repeats=2)).items()
    assert (name, curve.to_dict("list")) == ("CA", {0: [1, 2, 3], 1: [1, 2, 3]})
    assert list(curve.index) == [1, 5, 50]
