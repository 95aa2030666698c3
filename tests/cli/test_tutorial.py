"""The commands of docs/tutorial.md."""

import re
import shutil

import pandas as pd
from commands import mlplr
from paths import ROOT


def test_the_tutorial_runs_as_written():
    shutil.copytree(ROOT / "data", "data")
    tutorial = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
    # A backslash continues a command on the next line.
    commands = re.findall(r"^mlplr (.*)", tutorial.replace("\\\n", ""), re.MULTILINE)
    assert len(commands) >= 4
    for command in commands:
        mlplr(command)
    predictions = pd.read_csv("predictions.csv", dtype=str)
    new_rows = pd.read_csv("data/new-screen.csv", dtype=str)
    assert predictions["substrate"].equals(new_rows["substrate"])
    # One of the five labels is excluded.
    assert predictions["ranking"].str.count(">").min() == 3
