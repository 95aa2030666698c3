"""Small files in the shapes that real tools export are read correctly, or refused with a cure."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from commands import mlplr
from files import write
from paths import CASES

from mlplr import InputError, load_dataset, load_model
from mlplr.rankings.notation import write_rankings

pytestmark = pytest.mark.usefixtures("in_a_copy_of_the_cases")

DRINKS = [
    "Tea>Cocoa>Juice>Soda",
    "Tea>Juice>Cocoa>Soda",
    "Cocoa>Tea>Juice>Soda",
    "Tea>Cocoa>Soda>Juice",
]
BALLOT = "--ranks 'Choice *' --orderings --unlisted last"


def inspected(arguments):
    """Return the JSON output of `inspect`, with its standard error under "stderr"."""
    result = mlplr(f"inspect {arguments} --format json")
    return json.loads(result.stdout) | {"stderr": result.stderr}


@pytest.mark.parametrize(
    "arguments",
    [
        "ordinals.csv --ranks 'Order *'",
        "ordinals.csv --ranks 3-6",
        "semicolon-lists.csv --ranking 3 --ranking-separator ';'",
        "semicolon-lists.csv --ranking-separator ';'",
        "three-header-rows.csv --ranks 4-7 --header-rows 3",
        "three-header-rows.csv --ranks 'Order the*' --header-rows 3 --id ResponseId",
        "two-header-rows.csv --ranks 6-9 --header-rows 2",
        "error-cell.csv",
    ],
)
def test_a_survey_export_gives_the_drinks(arguments):
    found = inspected(arguments)
    assert (found["rows"], found["first_rankings"][:4]) == (12, DRINKS)


@pytest.mark.parametrize(
    ("arguments", "must_name"),
    [
        ("three-header-rows.csv --ranks 4-7", ["--header-rows 3"]),
        ("two-header-rows.csv --ranks 6-9", ["--header-rows"]),
        ("ordinals.csv", ['--ranks "Order *"']),
        ("ordinals.csv --ranks 3-6 --orderings", ["column 'Order", "--orderings", "--labels"]),
        ("semicolon-lists.csv --ranking 3", ["--ranking-separator ';'"]),
        ("semicolon-lists.csv --ranking 3 --unlisted last", ["--ranking-separator ';'"]),
        (f"label-twice.csv {BALLOT}", ["line 3", "'Tea'", "--skip-bad-rows"]),
        (
            "crashed-runs.csv --scores runtime --best low --label-column algorithm --id 1",
            ["'ok', 'crash'", "--ignore", "--label-column"],
        ),
        ("factorial.csv --scores yield --best high --label-column ligand", ["solvent", "--id"]),
        ("poll.toi", ["PrefLib"]),
        (f"'{CASES.parent / 'models-1' / 'TreeRanker.mlplr'}'", ["TreeRanker.mlplr", " model"]),
        ("mac-roman.csv --encoding cp1252", ["--encoding mac_roman"]),
        ("stray-cell.xlsx", ["Z1048576"]),
    ],
)
def test_a_refusal_names_the_cure(arguments, must_name):
    error = mlplr(f"inspect {arguments}", status=1).stderr.splitlines()[-1]
    for text in must_name:
        assert text in error


def test_the_flags_that_are_advised_for_ordinals_read_them():
    error = mlplr("inspect ordinals.csv", status=1).stderr
    advised_flags = error[error.index("--ranks") :]
    assert inspected(f"ordinals.csv {advised_flags}")["first_rankings"][:4] == DRINKS


def test_markers_for_not_ranked():
    found = inspected(f"blank-marker.csv {BALLOT} --unranked undervote")
    assert (len(found["labels"]), found["first_rankings"][1]) == (4, "Tea>Juice>Cocoa=Soda")
    found = inspected("zero-unranked.csv --ranks last:5 --unranked 0 --unlisted unobserved")
    assert (found["first_rankings"][0], found["rows_with_ties"]) == ("va>vb>vc", 0)
    lists = write("l.csv", "x,ranking\n1.5,a>b>none>none\n2.5,b>c>a\n")
    assert inspected(f"{lists} --unranked none")["first_rankings"] == ["a>b", "b>c>a"]


def test_bad_rows_are_left_out_and_named():
    found = inspected(f"label-twice.csv {BALLOT} --skip-bad-rows")
    assert found["rows"] == 11
    assert set(re.findall(r"line (\d+)", found["stderr"])) == {"3"}

    good_rows = "".join(f"{x}.5,a>b\n" for x in range(9))
    mixed = write("m.csv", f"x,ranking\n{good_rows}oops,a>b\n1,b>b\n1,a>b,3\n")
    found = inspected(f"{mixed} --skip-bad-rows")
    assert found["rows"] == 9
    assert set(re.findall(r"line (\d+)", found["stderr"])) == {"11", "12", "13"}


def test_rows_are_not_skipped_where_the_flags_are_wrong():
    error = mlplr("inspect blank-marker.csv --ranks 3-5 --no-orderings --skip-bad-rows", 1).stderr
    assert "line 2" in error and "--orderings" in error


def test_a_header_with_empty_cells_is_not_a_title():
    found = inspected("sparse-header.csv --ranks 6-9")
    assert (found["id"], found["rows"], found["attributes"][-2:]) == (
        "RespondentID",
        12,
        ["Town", "Keen?"],
    )


def test_percentages_are_the_same_in_a_spreadsheet():
    assert load_dataset("percent.csv").checksum == load_dataset("percent.xlsx").checksum


def test_a_released_model_still_takes_percentages_as_points():
    model = CASES.parent / "percent-1.mlplr"
    shown = mlplr(f"predict '{model}' percent.csv").stdout.splitlines()
    data = load_dataset("percent.csv")
    assert [line.split(",")[0] for line in shown[1:]] == write_rankings(data.y, data.label_names)
    assert load_model(model).score(*data.frames()) == 1


def test_merged_cells_are_filled():
    assert load_dataset("merged.xlsx").X[:, 1].tolist() == [20] * 4 + [60] * 4 + [100] * 4
    book = openpyxl.Workbook()
    for row in [["Trial"], ["x", "y", "ranking"], [1.5, None, "a>b"], [2, 3, "b>a"]]:
        book.active.append(row)
    for cells in ("A1:C1", "A3:B3"):
        book.active.merge_cells(cells)
    book.save("b.xlsx")
    assert load_dataset("b.xlsx").X.tolist() == [[1.5, 1.5], [2, 3]]


def test_dates_are_points_in_time():
    pd.read_excel("dates.xlsx", engine="openpyxl").to_csv("dates.csv", index=False)
    days = load_dataset("dates.xlsx").X[:, 1]
    assert np.array_equal(days, load_dataset("dates.csv").X[:, 1])
    assert days[2] - days[0] == 86400


def test_a_model_remembers_the_marker_for_missing_values():
    is_missing = np.isnan(load_dataset("sentinel.csv", missing=999999999).X[:2, 0])
    assert is_missing.tolist() == [True, False]
    mlplr("train --dataset sentinel.csv --missing 999999999 --method CC --jobs 1 --out m")
    new = write("n.csv", "x,n\n999999999,1\n,1\n")
    _, marked, empty = mlplr(f"predict m {new} --scores").stdout.splitlines()
    assert marked == empty


def test_arff_follows_wekas_specification():
    assert load_dataset("comment.arff").X["s"].nunique() == 2
    assert load_dataset("nominal-na.arff").X["s"].value_counts().tolist() == [3] * 4
    assert len(load_dataset("tabs.arff").y) == 12
    header = (
        "@relation r\n@attribute x real % why\n@attribute s {p 'q%\\'\\t'}\n"
        "@attribute d date 'dd/MM/yyyy'\n@attribute L RANKING {a,b}\n@data\n"
    )
    data = load_dataset(
        write("w.arff", f"{header}1 'q%\\'\\t' 02/01/1970 a>b, {{1}}\n{{2 ?, 3 b>a}}\n")
    )
    np.testing.assert_equal(data.X.to_numpy().tolist(), [[1, "q%'", 86400], [0, "p", np.nan]])


def test_a_declared_separator_and_encoding_are_followed():
    found = inspected("sep-line.csv")
    assert (found["attributes"], len(found["labels"])) == (["solvent;base"], 3)
    assert inspected("mac-roman.csv --encoding mac_roman")["rows"] == 10


def test_only_a_copy_of_the_target_is_dropped():
    found = inspected("lopsided.csv --scores 'cost *' --best low")
    assert (found["attributes"], found["stderr"]) == (["size a", "size b", "load"], "")
    found = inspected("forecasts.csv --scores 'cost *' --best low --keep 'forecast *'")
    assert len(found["attributes"]) == 4
    table = pd.read_csv("forecasts.csv")
    table.iloc[:, :3] = np.log(table.iloc[:, 3:6].to_numpy())
    table.to_csv("logs.csv", index=False)
    assert inspected("logs.csv --scores 'cost *' --best low")["attributes"] == ["load"]


def test_the_consensus_of_a_chain_is_the_chain():
    assert inspected("chain.csv --unlisted unobserved")["consensus"] == ">".join(
        f"s{i}" for i in range(1, 12)
    )


def test_a_case_may_be_several_columns():
    data = load_dataset(
        "factorial.csv", scores="yield", best="high", label_column="ligand", id="base,solvent"
    )
    rankings = dict(zip(data.ids, write_rankings(data.y, data.label_names), strict=True))
    assert (len(rankings), data.feature_names) == (6, ["base", "solvent"])
    assert (rankings["B1/water"], rankings["B3/ether"]) == ("Lc>La>Lb", "La>Lb>Lc")


def test_features_may_come_from_a_second_file():
    reading = "--scores alpha,beta --best low"
    assert inspected(f"runtimes.csv {reading}")["consensus"] == "alpha>beta"
    assert "--join" in mlplr(f"run --dataset runtimes.csv {reading} --method CC", 1).stderr
    join = "--join runtimes-features.csv"
    mlplr(f"train --dataset runtimes.csv {reading} {join} --method LRT --jobs 1 --out m")
    lines = mlplr(f"predict m runtimes.csv {join}").stdout.splitlines()[1:]
    assert [line.split(",")[1] for line in lines] == ["alpha>beta"] * 6 + ["beta>alpha"] * 4
    write("runtimes-features.csv", ",size\np0,1\np2,2\n")
    with pytest.raises(InputError, match=r"runtimes\.csv, line 3.*runtimes-features\.csv.*p1"):
        load_dataset("runtimes.csv", scores="alpha,beta", best="low", join="runtimes-features.csv")


def test_the_amination_is_read_as_it_was_saved(samples_dir):
    shutil.copytree(samples_dir, "s")
    join = "--join s/amination-halides.csv"
    reading = (
        f"--scores yield --best high --id aryl_halide,additive --label-column base,ligand {join}"
    )
    found = inspected(f"s/amination.csv {reading}")
    assert (found["rows"], len(found["labels"])) == (345, 12)
    mlplr(f"train --dataset s/amination.csv {reading} --method constant --jobs 1 --out m")
    assert mlplr(f"predict m s/amination.csv {join}").stdout.count("\n") == 346


def test_too_many_categories_get_a_note_and_a_rare_one_is_not_called_unseen():
    write("t.csv", "kind,ranking\n" + "".join(f"k{row % 150},a>b\n" for row in range(600)))
    notes = mlplr("train --dataset t.csv --method constant --jobs 1 --out m").stderr
    assert re.search(r"'kind'.*\b150\b", notes)
    write("new.csv", "kind\nk0\nk149\n")
    note_if_rare = mlplr("predict m new.csv").stderr

    write("few.csv", "kind,ranking\n" + "k0,a>b\nk1,a>b\n" * 5)
    mlplr("train --dataset few.csv --method constant --no-estimate --jobs 1 --out few")
    note_if_unseen = mlplr("predict few new.csv").stderr
    assert "'k149'" in note_if_rare and "'k149'" in note_if_unseen
    assert note_if_rare != note_if_unseen


def test_a_stray_answer_does_not_turn_positions_into_labels():
    write("o.csv", Path("ordinals.csv").read_text("utf-8").replace("4th choice", "no idea", 1))
    error = mlplr("inspect o.csv --ranks 3-6", 1).stderr
    assert "'no idea'" in error and "--unranked" in error
    assert "--orderings" not in error
    assert (
        inspected("o.csv --ranks 3-6 --unranked 'no idea'")["first_rankings"][0]
        == "Tea>Cocoa>Juice"
    )


def test_a_small_percentage_is_judged_with_the_rest_of_its_file(monkeypatch):
    monkeypatch.setattr("mlplr.rankers.base.ranker.MAX_PREPROCESSED_CELLS", 1)
    write("growth.csv", "growth,ranking\n" + "280%,a>b\n290%,b>a\n" * 5)
    write("new.csv", "growth\n300%\n300%\n10%\n")
    mlplr("train --dataset growth.csv --method constant --no-estimate --jobs 1 --out m")
    assert len(mlplr("predict m new.csv").stdout.splitlines()) == 4


def test_a_percent_sign_in_only_one_file_is_refused():
    write("points.csv", Path("percent.csv").read_text("utf-8").replace("%", ""))
    mlplr("train --dataset points.csv --method constant --jobs 1 --out m")
    assert "'water'" in mlplr("predict m percent.csv", 1).stderr
    with pytest.raises(InputError, match=r"points\.csv, column 'water'"):
        load_dataset("percent.csv", test="points.csv")
    table = pd.read_csv("percent.csv")
    table.assign(ranking=table["ranking"].to_numpy()[::-1]).to_csv("other.csv", index=False)
    assert load_dataset("other.csv", test="percent.xlsx").test


def test_held_out_rows_keep_their_numbers_past_a_skipped_one():
    run = f"run --dataset label-twice.csv {BALLOT} --skip-bad-rows --folds 2 --jobs 1"
    for method in ("CC", "constant"):
        mlplr(f"{run} --method {method} --out r.csv --predictions p.csv")
    rows = pd.read_csv("p.csv").groupby("method")["row"].apply(sorted).to_dict()
    assert rows == {method: [0, *range(2, 12)] for method in ("CC", "constant")}


def test_row_numbers_are_not_the_key_of_a_join():
    write("a.csv", ",sub,a,b\n0,s1,5,1\n1,s2,2,7\n")
    write("b.csv", ",name,mass\n0,s2,200\n1,s1,100\n")
    data = load_dataset("a.csv", scores="a,b", best="high", id="sub", join="b.csv")
    assert data.X.tolist() == [[100], [200]]


@pytest.mark.parametrize(
    ("table", "flags", "must_name"),
    [
        ("x,r\n1.5,a -> b\n2.5,b -> a\n", "", "--ranking-separator '->'"),
        ("t,x,r\n04.2020,1,a>b\n10.2019,2,a>b\n", "--time t", "'04.2020'"),
    ],
)
def test_an_ambiguous_cell_is_refused(table, flags, must_name):
    assert must_name in mlplr(f"inspect {write('t.csv', table)} {flags}", 1).stderr


def test_a_numbered_list_names_its_labels():
    table = write("t.csv", "x,r\n1.5,1. Tea; 2. Milk\n2.5,1. Milk; 2. Tea\n")
    assert inspected(f"{table} --ranking-separator ';'")["labels"] == ["Milk", "Tea"]
