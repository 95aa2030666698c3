"""`stats` and `report` read leaderboards, tables from papers, and a file for each method."""

import re
import shlex
from pathlib import Path

import pytest
from commands import json_of, mlplr
from files import copy_case, write

BOARD = {
    "sums": {"oak": 82.5, "elm": 72.0, "ash": 58.0},
    "verse": {"oak": 78.0, "elm": 66.5, "ash": 62.0},
}
MTEB = """\
,Rank (Borda),Model,Zero-shot,Number of Parameters,Max Tokens,Mean (TaskType),sums,verse
0,1,[oak](https://example.org/oak),99%,7B,32768,75.3,82.5,78
1,2,[elm](https://example.org/elm),⚠️ NA,560M,514,71.1,72,66.5
2,7,[ash](https://example.org/ash),100%,Unknown,512,64.1,58,62
"""
OPEN_LLM = """\
T,Model,Precision,Average ⬆️,#Params (B),sums Raw,sums,verse,Submission Date
chat,<a href='x'>oak</a> <a href='y'>📑</a>,bfloat16,80.25,7.2,0.9,82.5,78,2024-06-12
chat,<a href='x'>elm</a> <a href='y'>📑</a>,4bit,69.25,3.1,0.8,72,66.5,2024-07-12
base,<a href='x'>ash</a> <a href='y'>📑</a>,float16,60,1.0,0.7,58,62,2024-08-12
"""
OPEN_COMPASS = """\
dataset,version,metric,mode,oak,elm,ash
--------- Exam ---------,-,-,-,-,-,-
sums,1d7fe4,accuracy,gen,82.50,72.00,58.00
verse,8e312c,pass@1,gen,78.00,66.50,62.00
sum,-,naive_average,gen,80.25,69.25,60.00
"""
MARKDOWN = r"""
| Method | #Params | sums | verse | Avg. |
|:--|--:|:-:|:-:|:-:|
| *Ours* | | | | |
| **oak** | 11M | **82.5** ± 0.4 | \textbf{78.0}$_{\pm 0.3}$ | 80.3 |
| elm | 25M | <u>72.0</u> (0.5) | 66.5† | 69.3 |
| ash | 1.2B | 58 +/- 2 | 62.0* [61.1, 63.0] | 60.0 |
"""


def table(content):
    return write("t.csv", content)


def scores_of(arguments):
    return json_of(f"stats {arguments}")["scores"]


def error_of(arguments):
    return mlplr(f"stats {arguments}", 1).stderr


@pytest.mark.parametrize(
    ("case", "flags", "n_datasets", "methods"),
    [
        ("average-column.csv", "", 4, "oak elm ash"),
        ("board-mean.csv", "", 3, "oak elm ash"),
        ("board-rank-first.csv", "", 3, "oak elm ash"),
        ("board-rank-first.csv", "--method-column Model", 3, "oak elm ash"),
        (
            "board-two-names.csv",
            "--method-column name,weights --ignore 'params (M)'",
            3,
            "oak/web oak/books elm/web",
        ),
        ("sweep.csv", "--method-column model,pooling", 2, "oak/mean oak/max elm/mean elm/max"),
        ("mean-sd.csv", "", 3, "oak elm ash"),
    ],
)
def test_the_datasets_and_the_order_of_the_methods(case, flags, n_datasets, methods):
    output = json_of(f"stats {copy_case(case)} {flags}")
    assert len(output["scores"]) == n_datasets
    assert list(output["average_ranks"]) == methods.split()


def test_a_mean_is_no_evidence():
    output = json_of(f"stats {copy_case('board-mean.csv')}")
    assert output["friedman"]["p"] == pytest.approx(0.0498, abs=5e-5)


@pytest.mark.parametrize(
    "content",
    [
        MARKDOWN,
        OPEN_COMPASS,
        "id,Model,sums,verse\n1,oak,82.5,78\n2,elm,72,66.5\n3,ash,58,62",
        "dataset;oak;elm;ash\nsums;82,5 ± 1;72,0 ± 1;58 ± 1\nverse;78;66,5;62\nW/T/L;-;0/0/2;0/0/2",
    ],
)
def test_published_tables_need_no_flag(content):
    assert scores_of(table(content)) == BOARD


@pytest.mark.parametrize(
    ("content", "flags"),
    [
        (MTEB, ""),
        (OPEN_LLM, "--method-column Model"),
        ("Model,Score,sums,verse,Latency (s)\noak,1,82.5,78,3\nelm,2,72,66.5,2\nash,3,58,62,1", ""),
        ("Model,sums,verse,Elo\noak,82.5,78,1290\nelm,72,66.5,1201\nash,58,62,1100", ""),
        ("Model,sums,sums_std,verse\noak,82.5,1,78\nelm,72,2,66.5\nash,58,1,62", ""),
    ],
)
def test_the_advised_flags_leave_only_the_scores(content, flags):
    arguments = f"{table(content)} {flags}"
    advice = re.findall(r"^  (--ignore .*?)  ", error_of(arguments), re.MULTILINE)
    assert scores_of(f"{arguments} {' '.join(advice)}") == BOARD
    assert scores_of(f"{arguments} --dataset sums,verse") == BOARD


def test_rows_that_share_a_name_get_the_flag_that_tells_them_apart():
    assert "--method-column model,pooling" in error_of(copy_case("sweep.csv"))
    assert "--method-column name,weights" in error_of(copy_case("board-two-names.csv"))


def test_text_before_the_methods_is_a_question():
    error = error_of(table("corpus,model,f1\nx,A,1\ny,A,2"))
    assert "--method-column model" in error
    assert scores_of("t.csv --dataset-column corpus") == {"x": {"A": 1}, "y": {"A": 2}}
    assert "--dataset-column corpus" in error


def test_a_baseline_named_mean_is_a_question():
    error = error_of(table("dataset,mean,knn,mice\nx,0.61,0.72,0.74\ny,0.55,0.58,0.66"))
    assert "--ignore mean" in error
    assert list(scores_of("t.csv --method mean,knn")["x"]) == ["mean", "knn"]


@pytest.mark.parametrize("name", ["RankSVM", "Mean Teacher", "FedAvg", "SD 1.5", "Standard"])
def test_a_method_may_have_a_word_of_a_summary(name):
    assert name in scores_of(table(f"dataset,A,B,{name}\nx,1.1,1.9,1.2\ny,1.2,1.7,1.65"))["x"]


@pytest.mark.parametrize(
    ("name", "values", "fate"),
    [
        ("Total-Text", (61.5, 44.5), "kept"),
        ("Time series", (61.5, 44.5), "kept"),
        ("Total", (200.5, 150.5), "left out"),
        ("Bench average", (66.83, 50.17), "left out"),
        ("Maths average", (65.25, 45.25), "asked"),
        ("Mittelwert", (66.83, 50.17), "asked"),
        ("Rank", (55.3, 51.2), "asked"),
    ],
)
def test_a_column_is_judged_by_its_name_and_its_values(name, values, fate):
    table(f"Model,a,b,c,{name}\noak,50.5,80,70,{values[0]}\nelm,30.5,60,60,{values[1]}")
    if fate == "asked":
        assert f"--ignore {shlex.quote(name)}" in error_of("t.csv")
    else:
        assert (name in scores_of("t.csv")) == (fate == "kept")


def test_a_leaderboard_may_start_with_an_unnamed_mean():
    assert "--ignore Score" in error_of(
        table("Model,Score,a,b,c\noak,60,50,80,50\nelm,40,30,60,30")
    )


def test_a_group_is_a_question_only_beside_its_parts():
    header = "dataset,metric,A,B\nexam,naive_average,5,6\n"
    assert "--ignore exam" in error_of(table(f"{header}exam-law,accuracy,1,2"))
    assert list(scores_of(table(f"{header}sums,accuracy,1,2"))) == ["exam", "sums"]


@pytest.mark.parametrize(
    "content",
    [
        "Model,Average WER,a,b\noak,5.5,6,5\nelm,8,9,7",
        "Model,a ↓,b ↓\noak,6,5\nelm,9,7",
        "dataset,metric,oak,elm\na,rmse,6,9\nb,rmse,5,7",
        "dataset,oak,elm,ash\na,1 (0.9),2 (0.8),3 (0.7)\nb,1 (0.6),3 (0.4),2 (0.5)",
    ],
)
def test_signs_of_a_loss_are_a_question(content):
    assert "--lower-is-better" in error_of(table(content))
    assert json_of("stats t.csv --lower-is-better")["average_ranks"]["oak"] == 1


def test_the_metric_chooses_rows():
    table("dataset,method,metric,value\nx,A,f1,1\nx,B,f1,2\nx,A,auc,4\nx,B,auc,3")
    assert scores_of("t.csv --metric auc") == {"x": {"A": 4, "B": 3}}


def test_a_column_of_metrics_does_not_describe_the_runtime():
    table("dataset,method,metric,result,runtime\nx,A,auc,0.9,5\nx,B,auc,0.8,7")
    assert json_of("stats t.csv --metric result")["metric"] == "auc"
    assert "--lower-is-better" in error_of("t.csv --metric runtime")


def test_a_spread_is_shown_but_a_rank_is_not():
    output = json_of(f"stats {copy_case('mean-sd.csv')} --sd")
    assert output["sd"]["d1"] == {"oak": 0.4, "elm": 1.1, "ash": 2.0}
    table("dataset,method,f1\nx,A,90% ± 2%\nx,B,80 ± 1%")
    assert json_of("stats t.csv --sd")["sd"] == {"x": {"A": 0.02, "B": 0.01}}
    assert "--sd" in error_of(table("dataset,A,B\nx,0.9 (1),0.8 (2)") + " --sd")


def test_a_file_for_each_method():
    files = f"{copy_case('per-model-elm.csv')} {copy_case('per-model-oak.csv')} --lower-is-better"
    assert json_of(f"stats {files}")["average_ranks"] == {"oak": 1, "elm": 2}
    mlplr(f"report {files}")
    assert "0.300" in Path("report/scores.tex").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("files", "flags"),
    [
        ({"A.csv": "dataset,f1\nx,1\ny,2", "B.csv": "dataset,f1\nY,4\nx,3"}, ""),
        ({"A/s.csv": "task,f1,n\nx,1,9\ny,2,9", "B/s.csv": "task,f1\nx,3\ny,4"}, "--metric f1"),
        ({"x.csv": "model,f1\nA,1\nB,3", "y.csv": "model,f1\nA,2\nB,4"}, ""),
        ({"1.csv": "dataset,A\nx,1\ny,2", "2.csv": "dataset,B,n\nx,3,9\ny,4,9"}, "--ignore n"),
        ({"1.csv": "model,x,y\nA,1,2", "2.csv": "model,y,x\nB,4,3"}, ""),
    ],
)
def test_several_files_are_one_table(files, flags):
    for name, content in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        write(name, content)
    assert scores_of(f"{' '.join(files)} {flags}") == {"x": {"A": 1, "B": 3}, "y": {"A": 2, "B": 4}}


@pytest.mark.parametrize("second", ["model,dataset,auc\nB,x,2", "model,dataset,f1\nA,x,2"])
def test_files_that_disagree_are_refused(second):
    write("a.csv", "model,dataset,f1\nA,x,1")
    assert "b.csv, line 2" in error_of(f"a.csv {write('b.csv', second)}")
