"""The questions that `stats` asks about another tool's table of scores, and their answers."""

import pandas as pd
import pytest
from commands import json_of, mlplr
from files import copy_case, write


def test_a_loss_is_a_question():
    error = mlplr(f"stats {copy_case('long-rmse.csv')}", 1).stderr
    assert all(word in error for word in ("'rmse'", "--lower-is-better", "--higher-is-better"))
    assert json_of("stats long-rmse.csv --lower-is-better")["differences"] == [["good", "bad"]]
    assert json_of("stats long-rmse.csv --higher-is-better")["differences"] == [["bad", "good"]]


@pytest.mark.parametrize("name", ["sentiment_f1", "neg_mean_squared_error", "regret", "accuracy"])
def test_other_names_are_no_question(name):
    mlplr("stats " + write("t.csv", f"dataset,method,host,{name}\nx,A,one,1\nx,B,two,2\n"))


def test_all_of_a_tables_questions_come_at_once_and_their_flags_settle_them():
    rows = "p,100,.1,.5,.1\nq,500,.2,.9,.2\nr,900,.6,.7,.3\nMittelwert,500,.3,.7,.2\n"
    error = mlplr("stats " + write("t.csv", f"dataset,n,A,B,B_std\n{rows}"), 1).stderr
    assert all(f"--ignore {name}" in error for name in ("n", "B_std", "Mittelwert"))
    for flags in ("--ignore n,*_std --ignore Mittelwert", "--method A,B --dataset p,q,r"):
        assert pd.DataFrame(json_of(f"stats t.csv {flags}")["scores"]).shape == (2, 3)
    assert "'Mittel'" in mlplr("stats t.csv --ignore Mittel", 1).stderr


def test_a_failed_run_that_wins_is_a_question():
    stats = f"stats {copy_case('crashed-runs.csv')} --metric runtime --lower-is-better"
    assert "--ignore runstatus" in mlplr(stats, 1).stderr
    mlplr(f"{stats} --ignore runstatus")
