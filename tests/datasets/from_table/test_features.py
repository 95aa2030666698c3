"""Features and scores that are written as dates, as durations or with a unit."""

import numpy as np
import pandas as pd
import pytest
from commands import mlplr
from numpy.testing import assert_array_equal
from paths import CASES

from mlplr import load_dataset
from mlplr.datasets.from_table.new_rows import ModelColumns, read_new_rows
from mlplr.datasets.from_table.options import ReadOptions
from mlplr.errors import InputError
from mlplr.io.schema import TableSchema
from mlplr.rankers.preparation import Preparation

SCORES = {"scores": "y *", "best": "high"}
FIRST_OF_FEBRUARY = pd.Timestamp("2024-02-01", tz="UTC").timestamp()


def table(cells):
    rows = [f"{row % 3},{cell},{row % 4},{row % 5}" for row, cell in enumerate(cells)]
    return "\n".join(["z,x,y a,y b", *rows])


@pytest.mark.parametrize(
    ("name", "plain", "options"),
    [
        ("date-slash.csv", "date-iso.csv", {}),
        ("date-slash.csv", "date-iso.csv", {"time": "made"}),
        ("date-slash.csv", "date-iso.csv", {"group": "made"}),
        ("dose-with-unit.csv", "dose.csv", {}),
    ],
)
def test_the_spelling_does_not_change_the_data(name, plain, options):
    data, expected = (load_dataset(CASES / file, **SCORES, **options) for file in (name, plain))
    assert data.checksum == expected.checksum


def test_dotted_dates_are_dates_and_addresses_are_text():
    dated = load_dataset(CASES / "date-dots.csv", scores="yield *", best="high")
    assert dated.frames()[0]["made"].iloc[0] == pd.Timestamp("2024-01-10", tz="UTC").timestamp()
    assert load_dataset(CASES / "dotted.csv").frames()[0]["address"].iloc[1] == "10.120.200.131"


def test_durations_in_a_spreadsheet_are_seconds():
    assert load_dataset(CASES / "durations.xlsx", **SCORES).X[0, 1] == 36755


@pytest.mark.parametrize("columns", [["z", "date"], ["date", "z"]])
def test_drift_is_found_along_such_dates(read, columns):
    dates = pd.date_range("2024-01-01", periods=90).strftime("%d/%m/%Y")
    frame = pd.DataFrame({"date": dates, "z": np.random.default_rng(0).normal(size=90)})[columns]
    frame["ranking"] = np.repeat(["a>b>c", "b>c>a", "c>a>b"], 30)
    [question] = read(frame.sample(frac=1, random_state=0)).split_questions
    assert "--time date" in question.answers


def test_groups_of_dates_compare_as_values_without_a_question(read):
    data = read(
        table(["1/11/2024", "01/11/2024", "11/1/2024", "11/1/2024 0:00"]), **SCORES, group="x"
    )
    assert pd.factorize(np.asarray(data.groups))[0].tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize(
    ("cells", "scores"),
    [("0:01:00,0:00:30", [60, 30]), ("True,False", [1, 0]), ("2 ms,3.5 ms", [2, 3.5])],
)
def test_scores_may_be_durations_booleans_or_quantities(read, cells, scores):
    assert read(f"z,y a,y b\n1,{cells}\n2,{cells}\n", **SCORES).scores[0].tolist() == scores


@pytest.mark.parametrize("cells", ["2 ms,3 s", "2,0:00:03"])
def test_scores_in_two_units_are_refused(read, cells):
    with pytest.raises(InputError, match="one unit"):
        read(f"z,y a,y b\n1,{cells}\n2,{cells}\n", **SCORES)


@pytest.mark.parametrize("cells", [["2D", "3D"], ["70:30", "50:50"], ["5 mg", "placebo"]])
def test_a_few_names_that_start_with_a_number_are_categories(read, cells):
    assert read(table(cells * 3), **SCORES).frames()[0]["x"].tolist() == cells * 3


@pytest.mark.parametrize("other", ["1.5 g", "<0.1 mg"])
def test_mixed_units_are_a_question(read, other):
    with pytest.raises(InputError, match="--text x"):
        read(table([f"{dose}.5 mg" for dose in range(20)] + [other]), **SCORES)


@pytest.mark.parametrize(
    ("name", "suffixes", "is_id"),
    [
        ("x", [".5 mg"], False),
        ("x", ["a"], True),
        ("sample", ["AB"], True),
        ("x", ["AB", "CD"], True),
    ],
)
def test_a_first_column_is_the_id_unless_it_holds_measurements(read, name, suffixes, is_id):
    rows = [f"{row}{suffix},{row % 3},a>b" for row in range(12) for suffix in suffixes]
    data = read("\n".join([f"{name},z,ranking", *rows]))
    assert (data.id_name == name) == is_id


def test_a_marker_may_have_the_unit(read):
    data = read(table(["1 mg", "-99 mg", "-99", "2 mg"]), **SCORES, missing="-99")
    assert_array_equal(data.X[:, 1], [1, np.nan, np.nan, 2])


@pytest.fixture(params=["predict", "test"])
def read_later(request, read, tmp_path):
    """Return a function that reads the cell `new` of a second file, after training on `cells`."""

    def read_cell(cells, new):
        path = tmp_path / "new.csv"
        path.write_text(table([new]), encoding="utf-8")
        if request.param == "test":
            return read(table(cells), **SCORES, test=path).test.X[0, 1]
        model = ModelColumns(["x"], [], ["a", "b"], None, read(table(cells), **SCORES).schema)
        return read_new_rows(path, model, ReadOptions()).X["x"].iloc[0]

    return read_cell


@pytest.mark.parametrize(
    ("cells", "new", "number"),
    [
        (["19/09/2024", "20/09/2024"], "01/02/2024", FIRST_OF_FEBRUARY),
        (["09/19/2024", "09/20/2024"], "02/01/2024", FIRST_OF_FEBRUARY),
        (["19/09/2024", "20/09/2024"], "2024-02-01", FIRST_OF_FEBRUARY),
        (["1h 30m", "2h 5m"], "2h", 7200),
        (["1 mg", "2 mg"], "3 mg", 3),
        (["1 mg", "2 mg"], "3", 3),
        (["90 min", "20 min"], "1h 20m", 80),
        (["19/09/2024", "20/09/2024"], "1 Feb 2024", FIRST_OF_FEBRUARY),
        (["19/09/55", "20/09/78"], "01/02/48", pd.Timestamp("1948-02-01", tz="UTC").timestamp()),
        (["19/09/40", "20/09/53"], "01/02/39", pd.Timestamp("1939-02-01", tz="UTC").timestamp()),
    ],
)
def test_a_later_file_is_read_as_in_training(read_later, cells, new, number):
    assert read_later(cells, new) == number


@pytest.mark.parametrize("cells", [["1 mg", "2 mg"], ["1", "2"]])
def test_a_later_file_in_another_unit_is_refused(read_later, cells):
    with pytest.raises(InputError, match=r"new\.csv, column 'x' is in g"):
        read_later(cells, "3 g")


def test_a_test_file_must_have_its_scores_in_the_same_unit(read, tmp_path):
    path = tmp_path / "new.csv"
    path.write_text("z,y a,y b\n3,1 s,2 s\n", encoding="utf-8")
    with pytest.raises(InputError, match=r"new\.csv, column 'y a' is in s"):
        read("z,y a,y b\n1,1 ms,2 ms\n2,4 ms,3 ms\n", **SCORES, test=path)


@pytest.mark.parametrize(
    "cells", [["19/09/2024", "01/02/2024"], ["6.69 mg", "7 mg"], ["2:00:00", "0:00:05"]]
)
def test_what_was_learnt_as_categories_stays_so(read, write_table, cells):
    preparation = Preparation.fit(pd.DataFrame({"x": cells}))
    model = ModelColumns(["x"], ["x"], ["a", "b"], None, TableSchema())
    from_file = read_new_rows(write_table(table(cells)), model, ReadOptions()).X
    from_dataset = read(table(cells), **SCORES).frames()[0][["x"]]
    assert_array_equal(preparation.transform(from_file), np.eye(2))
    assert_array_equal(preparation.transform(from_dataset), np.eye(2))


def test_new_rows_of_a_long_table_may_hold_replicates(write_table):
    path = write_table("id,x,base\np,1,a\np,1,a\np,1,b\nq,2,a\n")
    model = ModelColumns(["x"], [], ["a", "b"], "id", TableSchema(label_columns=("base",)))
    rows = read_new_rows(path, model, ReadOptions())
    assert rows.X.index.tolist() == ["p", "q"]
    assert rows.samples.tolist() == [0, 0, 0, 1]


@pytest.mark.parametrize("cells", [["2024-01-31", "2024-02-01"], ["03/03/2024", "04/04/2024"]])
@pytest.mark.parametrize("new", ["1701011200000", "45992", "3 mg", "2:00:00", "True"])
def test_only_dates_may_stand_where_training_had_dates(read_later, cells, new):
    with pytest.raises(InputError, match=f"line 2, column 'x': '{new}'"):
        read_later(cells, new)


@pytest.mark.parametrize("cells", [["1 mg", "2 mg"], ["1", "2"], ["1h 30m", "2h 5m"]])
def test_a_date_may_not_stand_where_training_had_numbers(read_later, cells):
    with pytest.raises(InputError, match=r"new\.csv, column 'x'"):
        read_later(cells, "2024-02-01")


@pytest.mark.parametrize("new", ["12/13/2025", "12-13-25"])
def test_the_other_order_of_day_and_month_needs_the_flag(read_later, new):
    with pytest.raises(InputError, match=r"line 2, column 'x'.*--date-format"):
        read_later(["19/09/2024", "20/09/2024"], new)


@pytest.mark.parametrize(
    ("schema", "new", "date_format"),
    [
        (TableSchema(date_formats={"x": "%d/%m/%Y"}), "02/01/2024", ["%M:%S", "%m/%d/%Y"]),
        (TableSchema(old_release="1.1.0"), "2024-02-01", None),
        (TableSchema(old_release="1.1.0"), FIRST_OF_FEBRUARY, None),
    ],
)
def test_the_flag_or_an_old_model_allows_another_spelling(tmp_path, schema, new, date_format):
    path = tmp_path / "new.csv"
    path.write_text(table([new]), encoding="utf-8")
    model = ModelColumns(["x"], [], ["a", "b"], None, schema)
    rows = read_new_rows(path, model, ReadOptions(date_format=date_format))
    assert rows.X["x"].iloc[0] == FIRST_OF_FEBRUARY


def test_each_named_format_settles_its_own_column(tmp_path):
    path = tmp_path / "laps.csv"
    rows = [f"{row % 3},{row}/2/2024,{row}:10,{row % 4},{row % 5}" for row in range(1, 13)]
    path.write_text("\n".join(["z,day,lap,y a,y b", *rows]), encoding="utf-8")
    mlplr(f"inspect {path} --scores 'y *' --best high --date-format %d/%m/%Y --date-format %M:%S")
    data = load_dataset(path, **SCORES, date_format=["%d/%m/%Y", "%M:%S"])
    assert data.X[0].tolist() == [1, FIRST_OF_FEBRUARY, 70]


@pytest.mark.parametrize("odd", ["0.002 g", "failed", "7"])
def test_the_odd_score_among_those_with_a_unit_is_named(read, odd):
    with pytest.raises(InputError, match=f"line 4, column 'y a': '{odd}'"):
        read(f"z,y a,y b\n1,1 mg,2 mg\n2,3 mg,2 mg\n3,{odd},2 mg\n", **SCORES)


@pytest.mark.parametrize(
    "spellings",
    [
        ["{:02}/03/2024", "2024-03-{:02}"],
        ["{}. März 2024"],
        ["2024年3月{}日"],
        ["Fri Mar {:02} 15:04:05 EST 2024"],
        ["2024/03/{:02} 3:04 PM EST"],
    ],
)
def test_unreadable_dates_do_not_become_the_id(read, spellings):
    cells = [spellings[day % len(spellings)].format(day) for day in range(1, 25)]
    with pytest.raises(InputError, match=r"(?s)column 'x'.*--date-format"):
        read(table(cells), **SCORES)
    assert read(table(cells), **SCORES, text="x").frames()[0]["x"].tolist() == cells


def test_a_first_column_of_unreadable_dates_is_the_id_only_if_named_so(read):
    rows = [f"{day}. März 2024,{day % 3},a>b" for day in range(1, 13)]
    content = "\n".join(["made,z,ranking", *rows])
    with pytest.raises(InputError, match=r"(?s)column 'made'.*--date-format.*--id made"):
        read(content)
    assert read(content, id="made").feature_names == ["z"]
    assert read(content, date_format="%d. März %Y").id_name == "made"
    assert read(content.replace(". März", " March")).id_name == "made"
    assert read("\n".join(["made,z,ranking", *rows[:6]])).id_name == "made"


@pytest.mark.parametrize("marker", ["NA", "-"])
def test_a_usual_missing_value_in_the_target_may_also_be_a_marker(read, marker):
    data = read(f"z,y a,y b,y c\n1,1,2,{marker}\n2,4,3,5\n", **SCORES, missing=marker)
    assert_array_equal(data.scores, [[1, 2, np.nan], [4, 3, 5]])


def test_a_marker_in_the_target_may_have_any_spelling(read):
    content = "z,y a,y b\n1,1,\N{MINUS SIGN}5\n2,4,3\n"
    with pytest.raises(InputError, match=r"--keep -5\.0"):
        read(content, **SCORES, missing="-5")
    assert read(content, **SCORES, missing="-5", keep="-5.0").scores[0, 1] == -5


def test_a_named_format_applies_to_a_part_of_the_label(read):
    rows = [f"s,1,{day}/02/2024,{base},{day}" for day in (1, 3) for base in "ab"]
    content = "\n".join(["id,z,day,base,yield", *rows])
    options = {"scores": "yield", "best": "high", "id": "id", "label_column": "day,base"}
    data = read(content, **options, date_format="%d/%m/%Y")
    assert data.label_features["day"].iloc[0] == FIRST_OF_FEBRUARY


def test_what_may_be_ratios_may_be_kept_as_text(read):
    with pytest.raises(InputError, match="--text x"):
        read(table([f"1:{part}" for part in range(10, 30)]), **SCORES)
