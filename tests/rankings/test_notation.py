import numpy as np
import pytest

from mlplr.errors import InputError
from mlplr.rankings.notation import natural_key, parse_ranking, write_rankings
from mlplr.rankings.positions import dense_positions

nan = np.nan


def test_writes_ties_and_leaves_out_unobserved_labels():
    y = [[2, 3, 1], [1, 2.5, 2.5], [0, nan, 0], [nan, nan, nan]]
    assert write_rankings(y, ["a", "b", "c"]) == ["c>a>b", "a>b=c", "a=c", ""]


def test_quotes_names_that_hold_signs():
    assert write_rankings([[1, 2, 3]], ["T>50", "pH=7", '5" disk']) == ['"T>50">"pH=7">"5"" disk"']


@pytest.mark.parametrize(
    ("text", "positions"),
    [
        ("b>c>a", {"b": 1, "c": 2, "a": 3}),
        (" red wine > tea = milk>x ", {"red wine": 1, "tea": 2, "milk": 2, "x": 3}),
        ('"T>50" > 5" disk', {"T>50": 1, '5" disk': 2}),
        ("a", {"a": 1}),
        (" ", {}),
    ],
)
def test_parses(text, positions):
    assert parse_ranking(text) == positions


@pytest.mark.parametrize(("text", "separator"), [("b; c=a;", ";"), ("b  c=a", " ")])
def test_another_separator_may_stand_for_the_sign(text, separator):
    assert parse_ranking(text, separator=separator) == {"b": 1, "c": 2, "a": 2}


def test_letters_run_together_are_tied():
    assert parse_ranking("e>fa>b", letters=True) == {"e": 1, "f": 2, "a": 2, "b": 3}


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        ("a>b>a", "a"),
        ("a>>b", "a>>b"),
        ("a>=b", "a>=b"),
        ("a>b>", "a>b>"),
        ('"a>b', '"a>b'),
        ('"a"b>c', '"a"b>c'),
    ],
)
def test_a_malformed_ranking_is_refused_and_quoted(text, quoted):
    with pytest.raises(InputError) as error:
        parse_ranking(text)
    assert repr(quoted) in str(error.value)


def test_parsing_undoes_writing_whatever_the_names():
    rng = np.random.default_rng(0)
    for _ in range(300):
        words = ["".join(rng.choice(list("ab>=\"' ,é\n"), rng.integers(1, 5))) for _ in range(6)]
        names = sorted(set(words))
        y = rng.integers(1, 5, (1, len(names))).astype(float)
        y[rng.random(y.shape) < 0.2] = nan
        parsed = parse_ranking(write_rankings(y, names)[0])
        np.testing.assert_equal([[parsed.get(name, nan) for name in names]], dense_positions(y))


def test_any_text_is_refused_or_parsed_into_dense_positions():
    rng = np.random.default_rng(1)
    n_parsed = 0
    for _ in range(2000):
        try:
            ranking = parse_ranking("".join(rng.choice(list('abc>=" '), rng.integers(1, 9))))
        except InputError:
            continue
        n_parsed += 1
        assert set(ranking.values()) == set(range(1, len(set(ranking.values())) + 1))
    assert 100 < n_parsed < 1900


def test_natural_order():
    names = ["1", "02", "10", "a", "B", "L2", "L2b", "l3", "L10"]
    assert sorted(names[4:] + names[:4], key=natural_key) == names
