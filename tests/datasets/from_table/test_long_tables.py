"""Long tables with replicates, with columns that vary within an id, and with blank keys."""

import pytest
from commands import json_of, mlplr
from numpy.testing import assert_equal
from paths import CASES

from mlplr import load_dataset
from mlplr.errors import InputError

SCREEN = {"scores": "yield", "id": "substrate", "label_column": "ligand", "ignore": "plate"}
RUNS = {"scores": "time", "best": "low", "id": "task", "label_column": "solver"}
RACE = f"inspect {CASES}/race.csv --ranks place --id heat --label-column rower"
CONTROL = {"scores": "yield", "best": "high", "id": "halide,additive", "label_column": "base"}


def runs(**times_by_solver):
    """Return a table of three tasks, on each of which the solvers took these times."""
    rows = [
        f"t{task},{task},{solver},{time}"
        for task in range(3)
        for solver, times in times_by_solver.items()
        for time in times
    ]
    return "\n".join(["task,size,solver,time", *rows])


def test_replicates_need_a_flag():
    with pytest.raises(InputError, match=r"line 3.*--replicates"):
        load_dataset(CASES / "replicates.csv", **SCREEN, best="high")


@pytest.mark.parametrize(
    ("replicates", "best", "scores"),
    [("mean", "high", [27, 25]), ("best", "high", [46, 43]), ("best", "low", [-8, -7])],
)
def test_replicates_become_one_score(replicates, best, scores):
    data = load_dataset(CASES / "replicates.csv", **SCREEN, best=best, replicates=replicates)
    assert data.y.shape == (4, 2)
    assert_equal(data.scores[0], scores)


def test_labels_may_have_different_numbers_of_replicates(read):
    data = read(runs(slow=[1, 8, 9], fast=[7]), **RUNS, replicates="median")
    assert data.label_names == ["slow", "fast"]
    assert_equal(data.scores[0], [-8, -7])


@pytest.mark.parametrize(("unlisted", "mean"), [("unobserved", 2), (30, 16), ("last", 5)])
def test_an_empty_replicate_follows_unlisted(read, unlisted, mean):
    content = runs(risky=[2, ""], safe=[6, 8])
    with pytest.raises(InputError, match="--unlisted"):
        read(content, **RUNS, replicates="mean")
    assert_equal(read(content, **RUNS, replicates="mean", unlisted=unlisted).scores[0], [-mean, -7])


@pytest.mark.parametrize(
    ("options", "flag"),
    [
        ({"ranks": "time", "label_column": "solver"}, "--best low"),
        ({"scores": "size,time", "best": "low"}, "--label-column"),
    ],
)
def test_replicates_are_scores_in_a_long_table(read, options, flag):
    with pytest.raises(InputError, match=flag):
        read(runs(a=[1, 2], b=[2, 1]), **options, replicates="mean")


def test_two_messages_lead_through_the_results_of_a_race():
    assert "--unranked NC" in mlplr(RACE, 1).stderr
    error = mlplr(f"{RACE} --unranked NC", 1).stderr
    assert "--ignore club,lane,strokes" in error
    found = json_of(f"{RACE} --unranked NC --ignore club,lane,strokes")
    assert found["first_rankings"] == ["Ash>Birch", "Birch>Cedar>Ash"]


def test_only_the_values_of_the_id_at_fault_are_quoted():
    error = mlplr(f"{RACE} --unranked NC --ignore club,lane", 1).stderr
    assert "'61', '64', '20'" in error and "110" not in error


def test_a_blank_part_of_an_id_is_a_value_of_its_own():
    data = load_dataset(CASES / "blank-control.csv", **CONTROL, group="additive")
    assert data.ids == ["h1/", "h1/salt", "h2/", "h2/salt"]
    assert_equal(data.scores, [[40, 55], [12, 9], [71, 30], [25, 44]])
    assert_equal(data.integer_codes("groups"), [0, 1, 0, 1])


def test_a_blank_part_of_a_label_is_a_value_of_its_own():
    flags = "--scores yield --best high --id halide --label-column base,additive"
    found = json_of(f"inspect {CASES}/blank-control.csv {flags}")
    assert found["labels"] == ["b1/", "b2/", "b1/salt", "b2/salt"]


def test_a_key_that_is_blank_throughout_is_refused(read):
    with pytest.raises(InputError, match="line 3, column 'halide'"):
        read("halide,additive,base,yield\nh1,salt,b1,4\n,,b2,5\n", **CONTROL)


def test_a_model_predicts_for_an_id_with_a_blank_part(tmp_path):
    table = CASES / "blank-control.csv"
    model = tmp_path / "control.mlplr"
    flags = "--scores yield --best high --id halide,additive --label-column base --shuffle"
    mlplr(f"train --dataset {table} {flags} --method constant --folds 2 --out {model}")
    lines = mlplr(f"predict {model} {table}").stdout.splitlines()
    assert [line.split(",")[0] for line in lines[1:]] == ["h1/", "h1/salt", "h2/", "h2/salt"]


def test_the_values_that_differ_within_an_id_are_quoted(read):
    content = 'who,note,drink,liking\np,"a\x1b[1m\nb",tea,3\np,c,milk,4\n'
    with pytest.raises(InputError, match="column 'note'") as error:
        read(content, scores="liking", best="high", label_column="drink", id="who")
    assert str(error.value).isprintable()
