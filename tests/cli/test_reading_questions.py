"""An ambiguous file stops the command with a question, and each flag offered settles it."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from commands import mlplr
from paths import CASES

from mlplr import InputError, load_dataset

HIGH = "--scores 'y *' --best high"
LOW = "--scores 'y *' --best low"
BALLOT = "--ranks 'Choice *' --orderings --unlisted last"
LONG = "--scores y --best high --id who --label-column with"
MORE_FILES = {
    "in-target.csv": "x,y a,y b\n1.5,-7,5\n2.5,1,2\n",
    "typo.csv": "x,ranking\n1.5,coffee>tea\n2.5,coffee>tea\n3.5,coffee>tea\n4.5,cofee\n",
    "numbered.csv": "x,Q3[1],Q3[2],Q3[3]\n1.5,2,3,1\n2.5,2,3,1\n",
    "two-ids.csv": "who,x,with,y\np,1,a,7\np,1,b,5\np,1,c,4\nq,2,a,9\nq,2,b,2\nQ,2,c,1\n",
    "blank-runs.csv": "who,x,with,y\n"
    + "".join(f"p{i},1,a,\np{i},1,b,2\n" for i in range(4))
    + "q,2,a,1\nq,2,b,2\n",
    "sorted.csv": "n,x,r\n"
    + "".join(f"{i},{i % 7}.5,{'b>a' if i < 20 else 'a>b'}\n" for i in range(40)),
    "minus-one.csv": "x,y a,y b\n"
    + "".join(f"{i}.5,{-1 if i < 2 else i + 20},15\n" for i in range(30)),
    "by-suffix.csv": "x,a yield,b yield,c yield\n1.5,1,5,8\n2.5,7,2,3\n",
}


@pytest.fixture(autouse=True)
def copy_case_files(in_a_new_folder):
    shutil.copytree(CASES, ".", dirs_exist_ok=True)
    for name, text in MORE_FILES.items():
        Path(name).write_text(text, encoding="utf-8")


def inspected(arguments, status=0):
    return json.loads(mlplr(f"inspect {arguments} --format json", status).stdout)


@pytest.mark.parametrize(
    ("arguments", "place", "answers"),
    [
        (f"blank-timeouts.csv {LOW}", "'y a'", ["--unlisted last", "--unlisted unobserved"]),
        (f"blank-runs.csv {LONG}", "'a'", ["--unlisted last"]),
        ("top-two.csv", "'z'", ["--unlisted last", "--unlisted unobserved"]),
        ("race-prefix.csv --ranks 'Chair!!*'", "overvote", ["--ignore 'Chair!!overvote_rank'"]),
        (f"mark-9999.csv {HIGH}", "line 2, column 'y d'", ["--unranked 9999", "--keep 9999"]),
        (f"mark-in-scores.csv {HIGH}", "line 2, column 'y a'", ["--keep -99"]),
        (f"minus-one.csv {LOW}", "line 2, column 'y a'", ["--unranked -1", "--keep -1"]),
        (f"in-target.csv {LOW} --missing -7", "line 2", ["--unranked -7", "--keep -7.0"]),
        (f"dose-with-mark.csv {HIGH}", "line 2, column 'dose'", ["--missing -9999", "--keep dose"]),
        ("sentinel.csv", "line 2, column 'x'", ["--missing 999999999", "--keep x"]),
        ("zero-for-unranked.csv --ranks 'Q *' --unlisted last", "line 2", ["--unranked 0"]),
        (f"winner-94.csv {HIGH}", "'winner'", ["--ignore winner", "--keep winner"]),
        ("sibling.csv --scores 2-4 --best high", "repeat", ["--ignore 'yield a repeat'"]),
        ("by-suffix.csv --scores 2-3 --best high", "'c yield'", ["--keep 'c yield'"]),
        (
            "per-label-outcomes.csv --scores oak,elm,ash --best high",
            "'ash|response'",
            ["--ignore 'oak|response,elm|response,ash|response'"],
        ),
        (f"spreads.csv {HIGH}", "'y d sd'", ["--ignore 'y a sd,y b sd,y c sd,y d sd'"]),
        ("rank-codes.csv --ranks 'Order*'", "[Rank 1]", ["--orderings", "--no-orderings"]),
        ("numbered.csv --ranks 'Q3*'", "Q3[1]", ["--orderings", "--no-orderings"]),
        ("two-questions.csv --ranks 'Snack_*'", "Later_1", ["--ignore Snack_1,Snack_2,Snack_3"]),
        ("display-order.csv --ranks 'Q1_*'", "Q1_DO_1", ["--ignore Q1_DO_1,Q1_DO_2,Q1_DO_3"]),
        (f"blank-marker.csv {BALLOT}", "line 3", ["--unranked undervote"]),
        ("typo.csv --unlisted last", "line 5", ["--unranked cofee"]),
        (f"two-ids.csv {LONG}", "line 7", ["--text who"]),
        ("sorted.csv", "column 'n'", ["--id n", "--keep n"]),
        ("counts.csv", "column 'count'", ["--count count", "--keep count"]),
    ],
    ids=lambda value: value.split()[0] if isinstance(value, str) else "",
)
def test_each_answer_settles_its_question(arguments, place, answers):
    error = mlplr(f"run --dataset {arguments} --method constant --folds 2", 1).stderr
    assert place in error
    question = inspected(arguments, status=1)["questions"][0]
    for answer in answers:
        assert answer in question["answers"] and answer in error
        assert inspected(f"{arguments} {answer}")["questions"] == []


@pytest.mark.parametrize(
    ("name", "consensus"),
    [("poor-is-one.csv", "a>b>c"), ("ratings.csv", "a>b>c>d"), ("zero-for-unranked.csv", None)],
)
def test_ratings_are_not_taken_for_positions(name, consensus):
    assert "--scores" in mlplr(f"inspect {name} --ranks 'Q *'", 1).stderr
    found = inspected(f"{name} --scores 'Q *' --best high")
    assert consensus in (None, found["consensus"])


def test_all_of_a_files_questions_come_at_once():
    table = pd.read_csv("dated-drift.csv")
    table.loc[::5, "y a"] = np.nan
    table.loc[::9, ["x1", "x2"]] = -999
    table.assign(**{"y b sd": 1.5}).to_csv("t.csv", index=False)
    flags = ["--ignore 'y b sd'", "--unlisted", "--missing -999", "--time date"]
    error = mlplr(f"run --dataset t.csv {HIGH} --method constant", 1).stderr
    assert re.findall(r"(\d)\. t\.csv", error) == list("1234")
    assert all(flag in error for flag in flags)
    with pytest.raises(InputError) as raised:
        load_dataset("t.csv", scores="y *", best="high")
    # Only an estimate asks about the folds.
    assert [flag in str(raised.value) for flag in flags] == [True, True, True, False]


def test_inspect_shows_its_best_reading_before_it_asks():
    assert inspected("rank-codes.csv --ranks 'Order*'", status=1)["consensus"] == "2>3>1"
    assert inspected(f"mark-9999.csv {HIGH}", status=1)["single_best"]["label"] == "a"


@pytest.mark.parametrize(("answer", "cost"), [("last", None), ("300", 300)])
def test_a_blank_timeout_gets_its_cost(answer, cost):
    assert inspected(f"blank-timeouts.csv {LOW} --unlisted {answer}")["single_best"]["label"] == "b"
    written = pd.read_csv("blank-timeouts.csv").filter(like="y ")
    data = load_dataset("blank-timeouts.csv", scores="y *", best="low", unlisted=answer)
    np.testing.assert_equal(-data.scores, written.fillna(cost or written.max(axis=None)).to_numpy())
    assert (data.y[written["y a"].isna(), 0] == 3).all()


def test_a_number_is_not_an_answer_for_rankings():
    assert "--scores" in mlplr("inspect top-two.csv --unlisted 300", 1).stderr
    assert "'nan'" in mlplr(f"inspect blank-timeouts.csv {LOW} --unlisted nan", 1).stderr


@pytest.mark.parametrize(
    ("table", "flags"),
    [
        ("risky-winner.csv", LOW),
        ("risky.csv", "--scores 't *' --best low"),
        ("x,y a,y b\n" + "1.5,,2\n" * 2 + "2.5,1,2\n" * 8, HIGH),  # under three rows
        ("x,y a,y b\n" + "1.5,,2\n" * 3 + "2.5,1,2\n" * 27, HIGH),  # a tenth
        ("x,L1,L2,L3\n" + "1.5,,2,1\n" * 5, ""),  # KEBI's format
        (
            "who,x,with,y\n" + "".join(f"p{i},1,a,1\np{i},1,{'bc'[i % 2]},2\n" for i in range(9)),
            LONG,
        ),
        ("x,a,b,c\n1.5,0,0,1\n2.5,0,1,1\n3.5,2,1,0\n", "--ranks a,b,c"),  # ties, counted from 0
        ("x,a,b\n1.5,1 (best),2\n2.5,2 (worst),1 (best)\n", "--ranks a,b --header"),
        ("purity,celsius,r\n90,25,a>b\n95,60,b>a\n99,99,a>b\n", ""),
        ("n,x,r\n" + "".join(f"{i},{i % 7}.5,a>b\n" for i in range(40)), ""),
    ],
    ids=range(10),
)
def test_an_ordinary_file_gets_no_question(table, flags):
    if not table.endswith(".csv"):  # It is the content of a file, not its name.
        Path("t.csv").write_text(table, encoding="utf-8")
        table = "t.csv"
    found = inspected(f"{table} {flags}")
    assert found["questions"] == found["split_questions"] == []


def test_formulas_without_results_are_refused_only_where_they_are_used():
    error = mlplr(f"inspect unsaved-formulas.xlsx {HIGH}", 1).stderr
    assert "row 3, column 'y a'" in error
    book = openpyxl.Workbook()
    book.active.append(["=1+1"])
    sheet = book.create_sheet("data")
    for row in [["x", "twice", "ranking"], [1.5, 3, "a>b"], [2.5, "=2*A3", "b>a"]]:
        sheet.append(row)
    book.save("b.xlsx")
    assert "row 3, column 'twice'" in mlplr("inspect b.xlsx", 1).stderr
    assert inspected("b.xlsx --ignore twice")["attributes"] == ["x"]


@pytest.mark.parametrize(
    ("name", "make", "flag"),
    [
        ("y a stderr", lambda y: y["y b"] / 7, "--ignore 'y a stderr'"),
        ("y a ±", lambda y: y["y b"] / 7, "--ignore 'y a ±'"),
        ("y total", lambda y: y.sum(axis=1).round(), "--ignore 'y total'"),
        ("y median", lambda y: y.median(axis=1), "--ignore 'y median'"),
        ("best", lambda y: y.to_numpy().argmax(axis=1), "--ignore best"),
        ("y a", lambda y: y["y a"].mask(y.index < 4, -888), "--unranked -888"),
        ("x", lambda y: np.where(y.index < 4, -999.25, y.index), "--missing -999.25"),
    ],
)
def test_other_spellings_of_summaries_winners_and_sentinels_are_questions(name, make, flag):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(0, 100, (60, 5)), columns=["x", "y a", "y b", "y c", "y d"])
    table.round(1).to_csv("t.csv", index=False)
    mlplr(f"inspect t.csv {HIGH}")
    table[name] = make(table.filter(like="y "))
    table.round(2).to_csv("t.csv", index=False)
    assert flag in mlplr(f"inspect t.csv {HIGH}", 1).stderr


@pytest.mark.parametrize("sentinels", [["-999,0"], ["-999,0", "9999"], ["-999,0"] * 20])
def test_the_advice_on_sentinels_masks_them_and_no_others(sentinels):
    cells = sentinels + [f"{number / 10}".replace(".", ",") for number in range(30)]
    lines = [f"{cell};{'a>b' if row % 3 else 'b>a'}\n" for row, cell in enumerate(cells)]
    Path("sentinels.csv").write_text("x;ranking\n" + "".join(lines), "utf-8")
    advice = re.findall(r"--missing (\S+)", mlplr("inspect sentinels.csv", 1).stderr)
    values = load_dataset("sentinels.csv", missing=advice).X[:, 0]
    assert np.isnan(values).tolist() == [True] * len(sentinels) + [False] * 30


def test_doses_and_long_tails_are_not_sentinels():
    rng = np.random.default_rng(0)
    table = {"dose": rng.choice([0, 1, 1000], 300), "tail": np.exp(2 * rng.normal(size=300))}
    pd.DataFrame(table).assign(ranking=["a>b", "b>a"] * 150).to_csv("doses.csv", index=False)
    assert mlplr("inspect doses.csv").stderr == ""
