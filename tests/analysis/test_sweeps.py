from frames import results_of, table_of

from mlplr.analysis.scores import score_results
from mlplr.analysis.sweeps import find_sweeps


def sweeps_of(text):
    results = results_of(table_of(text)).assign(parameters='{"epochs": 5, "hidden": 3}')
    return find_sweeps(score_results(results), results)


def test_defaults_are_points_of_the_sweep():
    [sweep] = sweeps_of(
        'dataset,CA,CA(hidden=9),CA(hidden=30),"CA(epochs=1,hidden=9)",CA(tuned=True),LA\n'
        "x,1,2,3,4,0,0\ny,3,4,5,6,0,\nz,9,,9,9,9,9"
    )
    assert (sweep.parameters, sweep.datasets) == (["hidden", "epochs"], ["x", "y"])
    points = sweep.points[["hidden", "epochs", "mean"]].to_numpy().tolist()
    assert points == [[3, 5, 2], [9, 5, 3], [30, 5, 4], [9, 1, 5]]


def test_rates_of_dropped_labels_are_a_sweep():
    [sweep] = sweeps_of("dataset,A,A(drop_labels=0.3),B,B(drop_labels=0.6)\nx,1,2,3,4")
    assert sweep.points["drop_labels"].tolist() == [0, 0.3, 0, 0.6]
    assert sweep.points["method"].tolist() == ["A", "A", "B", "B"]


def test_one_value_is_no_sweep():
    assert sweeps_of("dataset,CA(epochs=9),LA,odd(name\nx,1,2,3") == []
