import pytest
from commands import prose
from frames import results_of

from mlplr.analysis.published import APPROACHES, RIVALS, published_table
from mlplr.paper.tables import table2, table3
from mlplr.report.formats import render

TABLE2 = published_table("table2")
TABLE3 = published_table("table3")


def test_table2_has_the_papers_layout_and_its_distance():
    ours = TABLE2[APPROACHES[::-1]].assign(constant=0.0)
    ours.loc["iris", "CA"] += 0.096
    document = table2(results_of(ours), [0.01, 0.1], "Some are missing.")
    assert document.blocks[0] == document.blocks[2] == "Some are missing."
    assert document.tables[0].header == ["dataset", *APPROACHES]
    text = prose(render(document, "text"))
    assert "iris 0.178 (6) 0.911 (1) 0.896 (2)" in text
    assert "5.8125 1.6875 1.4375 4.3125 3.3125 4.4375" in text

    distance = document.data["distance"]
    assert (distance["cells"], distance["dataset"], distance["method"]) == (96, "iris", "CA")
    assert (distance["mean"], distance["largest"]) == pytest.approx((0.001, 0.096))
    paragraph = document.blocks[3]
    for value in ("0.001", "0.096", "0.896", "0.800", "CA, LA, SSGA, WSGA, IWSGA, GA"):
        assert value in paragraph


def test_table3_sets_the_rerun_beside_the_published_scores():
    ours = TABLE3.fillna(0.0)
    ours.loc["fried", "CC"] -= 0.16
    document = table3(results_of(ours), [0.05], None, quote_rivals=False)
    assert "authorship paper 0.829 (5) 0.889 (3) NA 0.608 (6)" in prose(render(document, "text"))
    distance = document.data["distance"]["CC"]
    assert (distance["all"]["mean"], distance["small"]["mean"]) == pytest.approx((0.01, 0))
    subgroups = document.data["subgroups"]
    assert subgroups["published"][0]["condition"] == "attributes >= 13"
    for source, paragraph in zip(("published", "ours"), document.blocks[-2:], strict=True):
        best = subgroups[source][0]
        assert best["condition"] in paragraph
        assert f"{best['quality']:.2f}" in paragraph


def test_table3_in_the_papers_form_marks_the_quoted_columns():
    document = table3(results_of(TABLE3[["LA", "CA"]]), [0.05], None, quote_rivals=True)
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
