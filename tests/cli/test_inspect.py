"""`mlplr inspect`, and the flags that say how to read a file."""

import json
import re
from dataclasses import fields

import click
from click.testing import CliRunner
from paths import ROOT

from mlplr.cli.commands.inspect import inspect
from mlplr.cli.reading_options import new_rows_options, reading_options
from mlplr.datasets.from_table.options import ReadOptions

REACTIONS = str(ROOT / "data" / "reactions.csv")


def run(command, *arguments):
    return CliRunner().invoke(command, arguments, catch_exceptions=False).stdout


def echo_command(options):
    return click.command("echo")(options(lambda reading: click.echo(json.dumps(reading))))


def test_there_is_a_flag_for_each_option():
    flags = {parameter.name for parameter in echo_command(reading_options).params}
    assert flags == {field.name for field in fields(ReadOptions)}


def test_a_command_gets_only_the_flags_that_were_given():
    assert json.loads(run(echo_command(new_rows_options))) == {}
    given = run(echo_command(reading_options), "--no-header", "--ignore", "a", "--ignore", "b,c")
    assert json.loads(given) == {"header": False, "ignore": "a,b,c"}


def test_shows_roles_ties_unobserved_labels_and_consensus(tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text("id,x,note,r\n01,1,p,b>a>c\n02,2,q,b>a=c\n03,3,p,a>c\n", encoding="utf-8")
    shown = json.loads(run(inspect, str(path), "--ignore", "note", "--format", "json"))
    roles = [column["role"] for column in shown["columns"]]
    assert roles == ["id", "attribute", "ignored", "target: ranking"]
    assert shown["first_rankings"] == ["b>a>c", "b>a=c", "a>c"]
    assert (shown["rows_with_ties"], shown["rows_with_gaps"]) == (1, 1)
    assert shown["consensus"] == "b>a>c"


def test_the_example_fits_the_screen():
    text = run(inspect, REACTIONS, "--scores", "yield *", "--best", "high")
    assert re.search(r"120 \w+, 6 \w+, 5 \w+", text)  # rows, features and labels
    assert max(map(len, text.splitlines())) <= 100


def test_takes_a_catalogue_name():
    assert re.search(r"iris: 150 \w+, 4 \w+, 3 \w+", run(inspect, "IRIS"))


def test_dates_are_shown_as_dates(tmp_path):
    path = tmp_path / "t.csv"
    lines = ["x,sown,ranking", "1.5,19/09/2024,a>b", "2.5,,b>a", "0.5,01/02/1965,a>b"]
    path.write_text("\n".join(lines), encoding="utf-8")
    assert "1965-02-01 to 2024-09-19" in run(inspect, str(path))
