from frames import results_of, table_of

from mlplr.paper.curves import epoch_curves


def test_plain_names_have_the_papers_epochs():
    table = table_of("dataset,CA(epochs=50),CA,CA(epochs=1),CA(hidden=9),constant\niris,3,2,1,0,0")
    [(name, curve)] = epoch_curves(results_of(table, repeats=2)).items()
    assert (name, curve.to_dict("list")) == ("CA", {0: [1, 2, 3], 1: [1, 2, 3]})
    assert list(curve.index) == [1, 5, 50]
