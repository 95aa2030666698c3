import pytest
from frames import results_of, table_of

from mlplr.analysis.published import RIVALS, published_table
from mlplr.paper.verdicts import claims_report

TABLE2 = published_table("table2")
TABLE3 = published_table("table3")
CURVES = results_of(
    table_of("dataset,LA,LA(epochs=100),CA(epochs=100),CA\niris,0.9,0.91,0.9,0.8"), repeats=2
)


def test_claims_are_counted_repeat_by_repeat():
    results = results_of(TABLE2.assign(constant=0.25), repeats=3)
    # In the last repeat, CA and SSGA trade places.
    last = results["repeat"] == 2
    results.loc[last, "method"] = results["method"].replace({"CA": "SSGA", "SSGA": "CA"})
    document = claims_report(results, CURVES, results_of(TABLE3[RIVALS].fillna(0.0)))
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
    not_above_constant = dict(document.tables[-1].rows)
    assert not_above_constant["LA"] == "3 of 16: bodyfat, calhousing and wisconsin"


def test_claims_list_the_published_cells_outside_our_spread():
    ours = TABLE2.copy()
    ours.loc["wine", "GA"] = 0.5
    document = claims_report(results_of(ours, repeats=2), CURVES, results_of(TABLE3[RIVALS]))
    assert document.tables[1].rows[2][1:] == pytest.approx([0.176] * 3)
    assert document.tables[2].rows == [["wine", "GA", 0.324, 0.5, 0.5, 0.5]]


def test_claims_conclude_nothing_from_too_little():
    results = results_of(TABLE2.loc[["iris"]])
    document = claims_report(results, results, results.iloc[:0])
    assert {row[2] for row in document.tables[0].rows} == {"not checked"}
    # A caveat about the missing datasets follows the table, where a heading otherwise would.
    assert "datasets" in document.blocks[1]
