"""Questions about ambiguous input are collected, and raised together."""

import pytest

from mlplr import InputError
from mlplr.questions import ask, asking, collecting


def ask_about(column):
    ask(f"t.csv, column {column}", "it is odd", {f"--ignore {column}": "if", "--keep": "if not"})


def test_all_questions_come_in_one_error_and_each_once():
    with pytest.raises(InputError) as raised, asking():
        for column in "aba":
            ask_about(column)
    message = str(raised.value)
    assert message.count("--ignore a") == 1
    assert message.count("--ignore b") == 1


def test_a_question_that_nobody_collects_is_raised():
    with collecting() as questions:
        ask_about("a")
    with pytest.raises(InputError, match="--ignore b"):
        ask_about("b")
    assert [question.place for question in questions] == ["t.csv, column a"]


def test_a_later_error_does_not_hide_the_questions():
    with pytest.raises(InputError, match=r"(?s)--ignore a.*line 7"), asking():
        ask_about("a")
        raise InputError("t.csv, line 7")
