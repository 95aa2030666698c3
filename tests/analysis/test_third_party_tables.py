import numpy as np
import pandas as pd
import pytest
from frames import results_of

from mlplr.analysis.source import read_source
from mlplr.errors import InputError

EXPECTED = {"x": {"A": 0.5, "B": 0.25}, "007": {"A": 0.75, "B": 1.0}}


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "scores.csv").write_bytes(text.encode())
        return read_source(tmp_path / "scores.csv", **options).scores

    return read


@pytest.mark.parametrize(
    "text",
    [
        "dataset,A,B\nx,0.5,0.25\n007,0.75,1",
        ",A,B\nx,0.5,0.25\n007,0.75,1",
        ",task,A,B\n0,x,0.5,0.25\n1,007,0.75,1",
        "A,B,Data set\n0.5,0.25,x\n0.75,1,007",
        "\ufeffMy scores;;\r\n;;\r\nDataset;A;B\r\nx;0,5;0,25\r\n;;\r\n007;0,75;1\r\n",
        "dataset,A,B,Mean\nx,0.5,0.25,0.4\n007,0.75,1,0.9\nAvg. rank,1.5,1.5,",
        "dataset,A,Remarks,B\nx,0.5,checked,0.25\n007,0.75,see page 2,1",
        "Method,x,007\nA,0.5,0.75\nB,0.25,1",
        "dataset,fold,A,B\nx,1,0.4,0.25\nx,2,0.6,0.25\n007,1,0.75,1\n007,2,0.75,1",
        "classifier_name,dataset_name,accuracy\nA,x,0.5\nB,X,0.25\nA,007,0.75\nB,007,1",
        "id,dataset,model,seed,f1\n1,x,A,1,0.4\n2,x,A,2,0.6\n3,x,B,1,0.25\n4,x,B,2,0.25\n"
        "5,007,A,1,0.75\n6,007,B,1,1",
    ],
)
def test_every_layout_gives_the_same_table(read, text):
    assert read(text).table.to_dict("index") == EXPECTED


def test_a_spreadsheet(tmp_path):
    pd.DataFrame(EXPECTED).T.rename_axis("dataset").to_excel(tmp_path / "scores.xlsx")
    assert read_source(tmp_path / "scores.xlsx").scores.table.to_dict("index") == EXPECTED


def test_transposing_on_request(read):
    assert read(",x,007\nA,0.5,0.75\nB,0.25,1", transpose=True).table.to_dict("index") == EXPECTED


def test_what_is_left_out_is_named(read):
    scores = read("dataset,A,B,Status\nx,1,2,timeout\nMean,1,2,")
    assert scores.table.to_dict("index") == {"x": {"A": 1, "B": 2}}
    column_note, row_note = scores.notes
    assert "Status" in column_note
    assert "Mean" in row_note


def test_a_method_may_be_called_model(read):
    assert list(read("dataset,model,baseline\nx,1,2").table) == ["model", "baseline"]


@pytest.mark.parametrize("second_fold", ["", "x,B,2,\n", "x,B,2,NA\n"])
def test_a_cell_that_lacks_a_fold_is_missing(read, second_fold):
    scores = read(f"dataset,method,fold,tau\nx,A,1,0.1\nx,A,2,0.3\nx,B,1,0.9\n{second_fold}")
    np.testing.assert_equal(scores.table.loc["x"].tolist(), [0.2, np.nan])
    assert "B on x" in scores.notes[0]


def test_a_results_file_saved_by_a_spreadsheet_keeps_its_missing_cells(read):
    results = results_of(pd.DataFrame({"A": {"x": 0.5, "y": 0.75}})).iloc[:-1]
    table = read(results.to_csv(sep=";", decimal=",", index=False)).table
    np.testing.assert_equal(table["A"].tolist(), [0.5, np.nan])


def test_whole_repeats_may_differ_in_number(read):
    scores = read("dataset,method,repeat,fold,tau\nx,A,0,0,0.1\nx,A,1,0,0.3\nx,B,0,0,0.9")
    assert scores.table.loc["x"].tolist() == [0.2, 0.9]


def test_the_metric_chooses_the_column(read):
    scores = read("dataset,method,f1,Error\nx,A,1,2\nx,B,3,4", metric="error", lower_is_better=True)
    assert (scores.metric, scores.table.loc["x"].tolist()) == ("Error", [2, 4])


def test_selecting_by_names_with_commas(read):
    text = 'dataset,"CA(a=1,b=2)",B,C\nx,1,2,3\ny,4,5,6'
    table = read(text, methods=["c,ca(a=1,b=2)"], datasets=["Y"]).table
    assert table.to_dict("split")["data"] == [[6, 4]]


@pytest.mark.parametrize(
    ("text", "must_name"),
    [
        ("dataset,A,B\nx,1,2\nx,3,4", "line 3.* A on x"),
        ("dataset,A,B\nx,1,2\n,3,4", "line 3, column 'dataset'"),
        ("dataset,A,B\nx,1,2\ny,3,oops", "line 3, column 'B'.*'oops'"),
        ("dataset,A,B\nx,1,0.5 (lost)\ny,3,0.4 (2)", r"line 2, column 'B'.*'0\.5 \(lost\)'"),
        ("dataset,A,RankNet\nx,1,0.5a\ny,3,0.4b", "line 2, column 'RankNet'"),
        ("dataset,A,B\nx,1,10^300\ny,3,4", "line 2, column 'B'"),
        ("dataset,A,B\nx,1,83_{2}\ny,3,4_{1}", "line 2, column 'B'"),
        ("dataset,A,B\nx,80%,79\ny,70%,75%", "line 2, column 'B'.*'79'"),
        ("dataset,metric,A,B\nx,f1,1,2\nx,auc,3,4", "line 3.*f1, auc.*--metric"),
        ("dataset,A,B\nx,1,inf", "line 2, column 'B'"),
        ("A,B,C\n0.1,0.2,0.3\n0.4,0.5,0.6", "column 'A'.*--dataset-column"),
        ("dataset,method,f1,auc\nx,A,1,2", "f1, auc.*--metric"),
        ("dataset,method\nx,A", r"scores\.csv"),
        ("dataset,A,B\nx,NA,NA", r"scores\.csv"),
        ("x,0.1,0.2\ny,0.3,0.4\nz,0.5,0.6", r"scores\.csv"),
    ],
)
def test_refusals_name_the_place(read, text, must_name):
    with pytest.raises(InputError, match=must_name):
        read(text)


def test_the_weights_of_an_arff_file_are_no_method(tmp_path):
    path = tmp_path / "scores.arff"
    attributes = "@attribute dataset string\n@attribute a numeric\n@attribute b numeric\n"
    path.write_text(f"@relation r\n{attributes}@data\nx,0.5,0.6,{{2}}\ny,0.7,0.6\n")
    assert list(read_source(path).scores.table) == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "scores"),
    [
        ("dataset,A,B\nx,12 ms,14 ms", [12, 14]),
        ("dataset,A,B\nx,1:30,2:00", [90, 120]),
        ("dataset,A,B\nx,True,False", [1, 0]),
        ("dataset,model,correct\nx,A,True\nx,B,False", [1, 0]),
        ("dataset,model,size\nx,A,3 MB\nx,B,4 MB", [3, 4]),
    ],
)
def test_scores_may_be_quantities_durations_or_booleans(read, text, scores):
    table = read(text, lower_is_better=True, date_format=["%M:%S"]).table
    assert table.loc["x"].tolist() == scores


def test_times_need_a_direction(read):
    with pytest.raises(InputError, match="--lower-is-better"):
        read("dataset,A,B\nx,12 ms,14 ms")


def test_the_odd_score_among_those_with_a_unit_is_named(read):
    with pytest.raises(InputError, match="line 4, column 'A'"):
        read("dataset,A,B\nx,12 ms,14 ms\ny,13 ms,9 ms\nz,2 s,8 ms")
