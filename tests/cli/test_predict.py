"""A model reads new rows as its training table was read, and notes what is unlike that table."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import mlplr
from paths import CASES, FIXTURES

from mlplr import load_model, save_model
from mlplr.io.schema import TableSchema

QUICK = "--method forest --set trees=5 --no-estimate --out m.mlplr"
LONG = CASES / "two-label-columns.csv"
LONG_FLAGS = "--scores yield --best high --id substrate --label-column base,solvent"


def predictions(file, flags=""):
    """Return the table that `predict` prints, and its standard error."""
    result = mlplr(f"predict m.mlplr {file} {flags}")
    return pd.read_csv(io.StringIO(result.stdout)), result.stderr


@pytest.mark.parametrize("has_schema", [True, False])
def test_a_long_table_gets_one_prediction_for_each_id(has_schema):
    mlplr(f"train --dataset {LONG} {LONG_FLAGS} --ignore product {QUICK}")
    if not has_schema:  # As in a model of an earlier release.
        model = load_model("m.mlplr")
        model.schema_ = TableSchema()
        save_model(model, "m.mlplr")
    assert predictions(LONG)[0]["substrate"].tolist() == ["s0", "s1", "s2", "s3"]


def test_a_long_table_with_a_new_label_is_still_long():
    mlplr(f"train --dataset {LONG} {LONG_FLAGS} --ignore product {QUICK}")
    pd.read_csv(LONG).replace({"b1": "b7", "b2": "b8"}).to_csv("new.csv", index=False)
    assert len(predictions("new.csv")[0]) == 4


def test_replicates_in_a_wide_table_each_get_a_prediction():
    mlplr(f"train --dataset {LONG} {LONG_FLAGS} --ignore product {QUICK}")
    Path("new.csv").write_text("substrate,size,plate\ns,1,p\ns,1,q\nt,2,p\nt,2,q\n", "utf-8")
    assert predictions("new.csv")[0]["substrate"].tolist() == ["s", "s", "t", "t"]


def test_an_out_of_range_value_is_named_with_its_line():
    mlplr(f"train --dataset {CASES / 'dose.csv'} --scores 'y *' --best high {QUICK}")
    assert "'-99' (line 3)" in predictions(CASES / "dose-new-mark.csv")[1]
    assert predictions(CASES / "dose.csv")[1] == ""


@pytest.mark.parametrize("split", ["--shuffle", "--group halide", "--group heat"])
def test_a_new_value_of_a_part_of_the_id_is_named_with_its_line(split):
    rng = np.random.default_rng(0)
    index = pd.MultiIndex.from_product([list("pqrs"), [20, 40, 60]], names=["halide", "heat"])
    table = pd.DataFrame(rng.random((12, 4)), index, ["size", "y a", "y b", "y c"])
    table.to_csv("screen.csv")
    flags = f"--scores 'y *' --best high --id halide,heat {split}"
    mlplr(f"train --dataset screen.csv {flags} {QUICK}")
    Path("new.csv").write_text("halide,heat,size\np,20.0,.5\n\nz,40,.5\nq,50,.5\n", "utf-8")
    notes = predictions("new.csv")[1].splitlines()
    assert len(notes) == 2
    assert any("'halide'" in note and "'z' (line 4)" in note for note in notes)
    assert any("'heat'" in note and "'50' (line 5)" in note for note in notes)


@pytest.mark.parametrize("release", ["1.1.0", "today"])
def test_a_model_remembers_the_direction_of_its_scores_and_its_missing_markers(release):
    folder = FIXTURES / "costs"
    if release == "today":
        flags = "--scores 'y *' --best low --missing -99"
        mlplr(f"train --dataset {folder / 'costs.csv'} {flags} {QUICK}")
    else:
        Path("m.mlplr").write_bytes((folder / f"{release}.mlplr").read_bytes())
    Path("new.csv").write_text("size,other\n-99,x\n,y\n", "utf-8")
    table, _ = predictions("new.csv", "--expected")
    assert table.iloc[0].equals(table.iloc[1])
    assert table["expected a"].between(10, 40).all()


@pytest.mark.parametrize("flags", ["""--exclude '"a, b",c'""", "--exclude 'a, b' --exclude c"])
def test_a_label_with_a_comma_can_be_excluded(flags):
    Path("t.csv").write_text('x,ranking\n1,"a, b>c>d"\n2,"c>d>a, b"\n', encoding="utf-8")
    mlplr(f"train --dataset t.csv {QUICK}")
    table, _ = predictions("t.csv", flags)
    assert table["ranking"].tolist() == ["d", "d"]
