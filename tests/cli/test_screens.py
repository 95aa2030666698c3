"""Label features, new labels and measured scores, from the command line."""

import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import json_of, mlplr
from synthetic import screen

from mlplr import load_dataset, load_model, predict_table
from mlplr.cli.prediction_input import read_rows, read_scores
from mlplr.datasets.from_table.options import ReadOptions

LONG = "--scores cost --best low --id id --label-column ligand,solvent --label-join ligands.csv"
WIDE = "--scores 'cost *' --best low --id id --label-join labels.csv"
TRAIN = "train --method gp --no-estimate --jobs 1"


def write_files(folder):
    """Write the costs of ligands p, q and s as a long and as a wide table, and describe r too."""
    data = screen(24)
    X, _ = data.frames()
    X = X.round(3).assign(id=[f"n{row}" for row in range(24)])
    costs = pd.DataFrame(100 - data.scores, columns=data.label_names).round(1)
    costs = costs.drop(columns=["r/wet", "r/dry"])
    X.join(costs.add_prefix("cost ")).to_csv(folder / "wide.csv", index=False)
    long = X.join(costs).melt(list(X), var_name="label", value_name="cost")
    long[["ligand", "solvent"]] = long.pop("label").str.split("/", expand=True)
    long.to_csv(folder / "long.csv", index=False)
    data.label_features.to_csv(folder / "labels.csv", index_label="name")
    ligands = data.label_features[["ligand", "size"]].drop_duplicates()
    ligands.to_csv(folder / "ligands.csv", index=False)
    (folder / "new.csv").write_text("ligand,solvent\nr,wet\nr,dry\n", encoding="utf-8")
    (folder / "rows.csv").write_text("id,bulk,mass\na,1,0\nb,-1,0\n", encoding="utf-8")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("screen")
    write_files(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        mlplr(f"{TRAIN} --dataset long.csv {LONG} --out long.mlplr")
        mlplr(f"{TRAIN} --dataset wide.csv {WIDE} --out wide.mlplr")
    return folder


@pytest.fixture(autouse=True)
def with_the_files(trained):
    for file in trained.iterdir():
        Path(file.name).write_bytes(file.read_bytes())


def predict(arguments):
    return pd.read_csv(io.StringIO(mlplr(f"predict {arguments}").stdout))


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")


def test_parts_and_joined_files_give_the_same_label_features():
    long = load_dataset(
        "long.csv",
        scores="cost",
        best="low",
        id="id",
        label_column="ligand,solvent",
        label_join="ligands.csv",
    )
    wide = load_dataset("wide.csv", scores="cost *", best="low", id="id", label_join="labels.csv")
    assert long.label_features.equals(wide.label_features)
    assert long.label_features.loc["s/dry"].tolist() == ["s", "dry", 1.5]
    assert json_of(f"inspect long.csv {LONG}")["label_features"] == ["ligand", "solvent", "size"]


def test_only_joined_label_features_change_the_checksum():
    options = {"scores": "cost", "best": "low", "id": "id", "label_column": "ligand,solvent"}
    opaque = load_dataset("wide.csv", scores="cost *", best="low", id="id")
    assert load_dataset("long.csv", **options).checksum == opaque.checksum
    assert load_dataset("long.csv", **options, label_join="ligands.csv").checksum != opaque.checksum


def test_a_label_that_the_joined_file_lacks_is_refused_with_its_line():
    write("ligands.csv", "ligand,size\np,1\nq,2\n")
    assert "long.csv, line 98" in mlplr(f"inspect long.csv {LONG}", status=1).stderr


def test_the_long_table_has_the_wide_ones_numbers_and_an_interval():
    flags = "long.mlplr rows.csv --expected --add-labels new.csv --label-join ligands.csv"
    wide = predict(flags).set_index("id")
    long = predict(f"{flags} --long")
    assert list(long) == ["id", "position", "label", "expected", "low", "high"]
    assert long["position"].tolist() == [*range(1, 9)] * 2
    for line in long.itertuples():
        assert wide.loc[line.id, [line.label, f"expected {line.label}"]].tolist() == [
            line.position,
            line.expected,
        ]
    assert long.eval("low < expected < high").all()
    assert long["expected"][:8].is_monotonic_increasing  # They are costs.
    assert predict(f"{flags} --long --top 2").equals(
        long.query("position <= 2").reset_index(drop=True)
    )


def test_a_long_table_replaces_only_its_own_kind():
    for _ in range(2):
        mlplr("predict long.mlplr rows.csv --long --expected --chances --out picks.csv")
    write("picks.csv", "id,position,label,my notes\n")
    mlplr("predict long.mlplr rows.csv --long --out picks.csv", status=1)
    mlplr(
        "predict long.mlplr rows.csv --add-labels labels.csv --out labels.csv --overwrite", status=1
    )


def test_measured_scores_are_read_alike_from_both_layouts_and_leave_the_ranking():
    write(
        "tried-long.csv",
        "id,bulk,mass,ligand,solvent,cost\na,1,0,P,wet,70\na,1,0,p,wet,90\na,1,0,p,dry,45\nb,-1,0,,,\n",
    )
    write("tried-wide.csv", "id,bulk,mass,cost p/dry,cost p/wet\na,1,0,45,80\nb,-1,0,,\n")
    before = predict("long.mlplr rows.csv --expected")
    after = predict("long.mlplr tried-long.csv --expected --observed")
    assert after.equals(predict("wide.mlplr tried-wide.csv --expected --observed"))
    assert after.loc[1, "ranking"] == before.loc[1, "ranking"]
    assert after.loc[0, "ranking"] == "s/dry>q/dry>s/wet>q/wet"
    assert after.loc[0, ["p/wet", "expected p/wet"]].isna().all()
    assert after.loc[0, "expected s/wet"] > before.loc[0, "expected s/wet"] + 5


def test_without_the_flag_measured_scores_are_not_used_and_a_note_names_it():
    write("tried.csv", "id,bulk,mass,cost p/wet\na,1,0,80\nb,-1,0,\n")
    result = mlplr("predict wide.mlplr tried.csv")
    assert result.stdout == mlplr("predict wide.mlplr rows.csv").stdout
    assert "--observed" in result.stderr
    assert "--observed" not in mlplr("predict wide.mlplr wide.csv").stderr


def test_a_row_that_is_measured_in_full_has_nothing_left_to_rank():
    table = predict("wide.mlplr wide.csv --observed --top 1 --probability")
    assert table[["ranking", "top 1", "p/wet"]].isna().all(axis=None)
    assert predict("wide.mlplr wide.csv --observed --long").empty


def test_positions_beside_measured_labels_are_whole_numbers():
    write("tried.csv", "id,bulk,mass,cost p/wet\na,1,0,80\nb,-1,0,\n")
    assert "." not in mlplr("predict wide.mlplr tried.csv --observed").stdout
    assert "." not in mlplr("predict wide.mlplr tried.csv --observed --long").stdout


def test_the_best_of_replicated_costs_is_the_lowest():
    write("tried.csv", "id,bulk,mass,ligand,solvent,cost\na,1,0,p,wet,70\na,1,0,p,wet,40\n")
    model = load_model("long.mlplr")
    model.schema_ = replace(model.schema_, replicates="best")
    costs = read_scores(model, read_rows(model, Path("tried.csv"), ReadOptions()))
    assert costs[0, model.label_names_.index("p/wet")] == 40


@pytest.mark.parametrize(
    ("model", "text", "parts"),
    [
        ("long", "id,bulk,mass,ligand,solvent,cost\na,1,0,r,wet,50\n", ["line 2", "--add-labels"]),
        ("long", "id,bulk,mass,ligand,solvent,cost\na,1,0,p,wet,5\na,2,0,p,dry,6\n", ["--id"]),
        ("long", "id,bulk,mass,ligand,solvent\na,1,0,p,wet\n", ["'cost'"]),
        (
            "wide",
            "id,bulk,mass,cost p/wet,cost r/wet\na,1,0,50,50\n",
            ["'cost r/wet'", "--add-labels"],
        ),
        ("wide", "id,bulk,mass,cost p/wet\na,1,0,50000\n", ["line 2", "50000"]),
        ("wide", "id,bulk,mass,cost p/wet\na,1,0,50%\n", ["line 2", "50%"]),
        ("wide", "id,bulk,mass,cost p/wet,cots q/wet\na,1,0,50,50\n", ["'cots q/wet'"]),
        ("wide", "id,bulk,mass\na,1,0\n", ["'cost p/wet'"]),
    ],
)
def test_measured_scores_that_cannot_be_used_are_refused(model, text, parts):
    write("tried.csv", text)
    message = mlplr(f"predict {model}.mlplr tried.csv --observed", status=1).stderr
    assert all(part in message for part in ["tried.csv", *parts]), message


def test_a_new_label_needs_its_descriptors_and_a_model_with_label_features():
    assert (
        "--label-join" in mlplr("predict long.mlplr rows.csv --add-labels new.csv", status=1).stderr
    )
    mlplr(f"{TRAIN} --method 'forest(trees=2)' --dataset long.csv {LONG} --out forest.mlplr")
    assert "gp" in mlplr("predict forest.mlplr rows.csv --add-labels new.csv", status=1).stderr
    assert "gp" in mlplr("predict forest.mlplr long.csv --observed", status=1).stderr
    table = predict("forest.mlplr rows.csv --long --expected")
    assert table["expected"].notna().all()
    assert table["low"].isna().all()
    assert "--objective regret" in mlplr("predict forest.mlplr rows.csv --long --expected").stderr
    assert not mlplr("predict forest.mlplr rows.csv --expected").stderr
    assert not mlplr("predict long.mlplr rows.csv --long --expected").stderr


@pytest.mark.parametrize(
    ("lines", "parts"),
    [
        ("p,oil,7", ["line 2", "'p'", "-1.5"]),
        ("z,wet,1\nz,dry,2", ["line 3", "'z'"]),
        ("z,wet,1\ny,wet,2\nx,wet,4\nTotal,,7", ["line 5"]),
    ],
)
def test_new_labels_that_contradict_what_is_known_are_refused(lines, parts):
    write("new.csv", f"ligand,solvent,size\n{lines}\n")
    message = mlplr("predict long.mlplr rows.csv --add-labels new.csv", status=1).stderr
    assert all(part in message for part in ["new.csv", *parts]), message


def test_another_spelling_of_a_known_label_is_no_new_one():
    write("new.csv", "ligand,solvent\nP,Wet\n")
    assert predict("long.mlplr rows.csv --add-labels new.csv").equals(
        predict("long.mlplr rows.csv")
    )


def test_a_table_of_predictions_takes_costs_as_it_gives_them():
    write("tried.csv", "id,bulk,mass,cost p/wet\na,1,0,80\n")
    model = load_model("wide.mlplr")
    observed = pd.DataFrame(np.nan, [0], model.label_names_).assign(**{"p/wet": 80.0})
    table = predict_table(
        model, pd.read_csv("tried.csv"), observed=observed, expected=True, long=True
    )
    expected = predict("wide.mlplr tried.csv --observed --expected --long")["expected"]
    assert table["expected"].tolist() == pytest.approx(expected.tolist(), rel=1e-5)


def test_a_label_that_nothing_supports_gets_no_number():
    write("new.csv", "ligand,solvent,size\nz,oil,\n")
    result = mlplr("predict long.mlplr rows.csv --add-labels new.csv --long --expected --chances")
    assert "a,7,z/oil,,,,\n" in result.stdout
    assert "'z/oil'" in result.stderr


def test_explain_finds_the_label_feature_that_matters():
    importance = json_of(
        f"explain --dataset long.csv {LONG} --method gp --metric tau --folds 3 --jobs 1"
    )
    of_labels = {name: row["importance"] for name, row in importance["label_importance"].items()}
    assert of_labels["ligand"] > 0.15 > of_labels["solvent"]
    assert list(importance["importance"]) == ["bulk", "mass"]


def test_a_study_finds_label_files_beside_itself_and_exports_the_folds_of_labels():
    Path("sub").mkdir()
    entry = 'path = "../wide.csv", scores = "cost *", best = "low", label_join = "../labels.csv"'
    write(
        "sub/study.toml",
        f'datasets = [{{ {entry} }}]\nmethods = ["gp"]\nhold_out_labels = "ligand"\n',
    )
    mlplr("study sub/study.toml --export-folds folds.csv")
    folds = pd.read_csv("folds.csv")
    assert folds.groupby("fold")["row"].agg(
        lambda labels: "".join(labels.str[0])
    ).sort_values().tolist() == ["pp", "qq", "ss"]


def test_a_revision_for_some_data_leaves_the_rows_of_other_data_in_use():
    mlplr(f"run --dataset long.csv {LONG} --method constant,CC --folds 2 --jobs 1 --out a.csv")
    results = pd.read_csv("a.csv").replace({"method": {"CC": "auto"}})
    for revisions, n_datasets in [((2, 3), 2), ((1, 3), 1)]:
        copies = [
            results.assign(
                dataset=name, revision=np.where(results["method"] == "auto", revision, 1)
            )
            for name, revision in zip("xy", revisions, strict=True)
        ]
        pd.concat(copies).to_csv("both.csv", index=False)
        is_left_out = "earlier revision" in mlplr("stats both.csv --ignore seal").output
        assert is_left_out == (n_datasets == 1)


def test_a_real_screen_is_read_with_its_descriptors(screens_dir):
    data = load_dataset(
        screens_dir / "borylation.csv",
        scores="yield",
        best="high",
        id="electrophile",
        label_column="ligand,solvent",
        join=screens_dir / "borylation-electrophiles.csv",
        label_join=screens_dir / "borylation-ligands.csv",
        hold_out_labels="ligand",
    )
    assert data.y.shape == (33, 46)
    assert data.label_features.shape == (46, 132)
    assert np.bincount(data.label_groups).tolist() == [2] * 23
