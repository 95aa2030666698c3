"""Rows that compare two labels: `--pair` and `--winner`."""

import numpy as np
import pandas as pd
import pytest
from commands import json_of, mlplr
from paths import CASES

from mlplr.errors import InputError
from mlplr.rankings.notation import write_rankings

DUELS = {"pair": "model_a,model_b", "winner": "winner"}


def table(*duels, header="model_a,model_b,winner"):
    rows = [f"{row / 2},{duel}" for row, duel in enumerate(duels)]
    return "\n".join([f"x,{header}", *rows])


def rankings_of(data):
    return write_rankings(data.y, data.label_names)


def test_each_row_compares_two_labels():
    found = json_of(f"inspect {CASES}/duels.csv --pair left,right --winner winner")
    assert (found["rows"], found["rows_with_ties"], found["rows_with_gaps"]) == (6, 1, 6)
    assert (found["attributes"], found["consensus"]) == (["judge_age"], "kiwi>plum>fig")


@pytest.mark.parametrize(
    ("duel", "ranking"),
    [
        ("oak,elm,elm", "elm>oak"),
        ("oak,elm,OAK", "oak>elm"),
        ("oak,elm,model_b", "elm>oak"),
        ("oak,elm,Model A", "oak>elm"),
        ("oak,elm,tie", "elm=oak"),
        ("oak,elm,tie (bothbad)", "elm=oak"),
        ("oak,elm,both_bad", "elm=oak"),
        ("oak,elm,Draw", "elm=oak"),
        ("oak,draw,draw", "draw>oak"),
        ("3,4,4.0", "4>3"),
        ("3.1,3.10,3.10", "3.10>3.1"),
        ("oak,oak,model_a", ""),
        ("\N{FULLWIDTH LATIN SMALL LETTER O}ak,elm,model_a", "oak>elm"),
    ],
)
def test_ways_to_write_the_winner(read, duel, ranking):
    data = read(table("ash,oak,ash", duel), **DUELS)
    assert rankings_of(data) == ["ash>oak", ranking]


def test_the_winner_may_be_a_column_of_the_pair(read):
    data = read(table("oak,elm", "ash,oak", header="won,lost"), pair="won,lost", winner="won")
    assert rankings_of(data) == ["oak>elm", "ash>oak"]


def test_labels_named_like_the_columns_take_the_reading_that_fits_every_row(read):
    def read_test(*duels):
        return rankings_of(read(table(*duels, header="A,B,won"), pair="A,B", winner="won"))

    assert read_test("B,A,A", "A,C,C") == ["A>B", "C>A"]
    assert read_test("B,A,A", "A,C,B") == ["B>A", "C>A"]
    assert read_test("A,B,A", "A,B,B") == ["A>B", "B>A"]
    with pytest.raises(InputError, match=r"column 'won'.*'A'"):
        read_test("B,A,A", "A,B,B")


@pytest.mark.parametrize(
    ("duel", "place", "answer"),
    [
        ("oak,elm,skip", "line 3, column 'winner'", {"unranked": "skip"}),
        ("oak,elm,", "line 3, column 'winner'", {"unlisted": "unobserved"}),
        ("oak,NA,oak", "line 3, column 'model_b'", {"unranked": "NA"}),
    ],
)
def test_a_row_without_a_result_needs_an_answer(read, duel, place, answer):
    content = table("ash,oak,ash", duel, "elm,ash,tie")
    with pytest.raises(InputError, match=place):
        read(content, **DUELS)
    assert rankings_of(read(content, **DUELS, **answer)) == ["ash>oak", "", "ash=elm"]


def test_a_file_without_any_result_is_refused(read):
    with pytest.raises(InputError, match="--pair"):
        read(table("oak,oak,tie", "elm,elm,tie"), **DUELS)


def test_a_misspelt_label_is_a_question(read):
    duels = ["maple,birch,model_a", "birch,cedar,model_b", "cedar,maple,tie"] * 3
    with pytest.raises(InputError, match=r"line 11, column 'model_b'.*'mapel'"):
        read(table(*duels, "birch,mapel,tie"), **DUELS)


def test_duels_take_counts_and_label_features(read, tmp_path):
    trees = tmp_path / "trees.csv"
    trees.write_text("tree,height\noak,30\nash,25\nelm,35\n")
    content = table("oak,elm,oak,2", "ash,oak,ash,1", header="model_a,model_b,winner,n")
    data = read(content, **DUELS, count="n", label_join=trees)
    assert rankings_of(data) == ["oak>elm", "oak>elm", "ash>oak"]
    assert data.label_features["height"].to_dict() == {"ash": 25, "elm": 35, "oak": 30}


@pytest.mark.parametrize("flags", ["--ranks left,right", "--ranks left,right --orderings"])
def test_duels_are_not_taken_for_orderings(flags):
    error = mlplr(f"inspect {CASES}/duels.csv {flags}", 1).stderr
    assert "--pair left,right --winner winner" in error


@pytest.mark.parametrize(
    ("options", "flag"),
    [
        ({"pair": "model_a,model_b"}, "--winner"),
        ({"pair": "model_a", "winner": "winner"}, "--pair"),
        (DUELS | {"unlisted": "last"}, "--unlisted"),
        (DUELS | {"orderings": True}, "--orderings"),
        (DUELS | {"ranking": "winner"}, "--ranking"),
    ],
)
def test_options_that_do_not_suit_duels_are_refused(read, options, flag):
    with pytest.raises(InputError, match=flag):
        read(table("ash,oak,ash", "oak,elm,tie"), **options)


@pytest.mark.parametrize(
    ("pair", "first", "second"),
    [("model_a,model_b", "A", "B"), ("home team,away team", "home", "Away"), ("p2,p1", "2", "1")],
)
def test_the_winner_may_be_the_word_that_tells_the_columns_apart(read, pair, first, second):
    content = table(f"oak,elm,{first}", f"ash,oak,{second}", header=f"{pair},winner")
    assert rankings_of(read(content, pair=pair, winner="winner")) == ["oak>elm", "oak>ash"]


def test_a_label_is_not_taken_for_the_short_name_of_a_column(read):
    assert rankings_of(read(table("B,A,A", "A,B,B"), **DUELS)) == ["A>B", "B>A"]
    with pytest.raises(InputError, match="line 3, column 'winner'"):
        read(table("A,B,A", "C,A,B"), **DUELS)


@pytest.mark.parametrize("pair", ["model_a,model_b", "model_0,model_1"])
def test_winners_written_as_1_and_0_must_be_replaced(read, pair):
    first, second = pair.split(",")
    content = table("oak,elm,1", "ash,oak,0", header=f"{pair},winner")
    with pytest.raises(InputError, match=f"line 2.*'1', '0'.*'{first}', '{second}'"):
        read(content, pair=pair, winner="winner")


def matches(n_rows=120):
    """Return duels with ordinary features, and the goals that decided them."""
    rng = np.random.default_rng(0)
    sides = rng.permuted(np.tile(["oak", "elm", "ash"], (n_rows, 1)), axis=1)
    form = rng.uniform(0.5, 3, (2, n_rows))
    home, away = rng.poisson(form)
    columns = {
        "form_a": form[0],
        "form_b": form[1],
        "pitch": rng.choice(["wet", "dry", ""], n_rows),
        "model_a": sides[:, 0],
        "model_b": sides[:, 1],
        "winner": np.select([home > away, home < away], ["model_a", "model_b"], "tie"),
    }
    return pd.DataFrame(columns), home, away


@pytest.mark.parametrize(
    "outcomes",
    [
        lambda home, away: {"a_won": (home > away) * 1},
        lambda home, away: {"level": (home == away) * 1},
        lambda home, away: {"margin": away - home},
        lambda home, away: {"result": np.select([home > away, home < away], ["H", "A"], "D")},
        lambda home, away: {"hg": home, "ag": away},
    ],
)
def test_a_feature_that_tells_the_outcome_is_a_question(read, outcomes):
    duels, home, away = matches()
    leaks = outcomes(home, away)
    names = ",".join(leaks)
    with pytest.raises(InputError, match=f"(?s)--ignore {names} .*--keep {names} "):
        read(duels.assign(**leaks), **DUELS)
    assert set(leaks) < set(read(duels.assign(**leaks), **DUELS, keep=names).feature_names)


@pytest.mark.parametrize("n_rows", [5, 30, 700])
def test_forecasts_of_duels_get_no_question(read, n_rows):
    duels, _, _ = matches(n_rows)
    assert read(duels, **DUELS).feature_names == ["form_a", "form_b", "pitch"]
