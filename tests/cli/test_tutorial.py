"""The commands of the tutorials."""

import io
import re
import runpy
import shutil
from pathlib import Path

import pandas as pd
from commands import mlplr
from paths import ROOT


def commands_of(page):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    # A backslash continues a command on the next line.
    return re.findall(r"^mlplr (.*)", text.replace("\\\n", ""), re.MULTILINE)


def test_the_tutorial_runs_as_written():
    shutil.copytree(ROOT / "data", "data")
    commands = commands_of("tutorial.md")
    assert len(commands) >= 4
    for command in commands:
        mlplr(command)
    predictions = pd.read_csv("predictions.csv", dtype=str)
    new_rows = pd.read_csv("data/new-screen.csv", dtype=str)
    assert predictions["substrate"].equals(new_rows["substrate"])
    # One of the five labels is excluded.
    assert predictions["ranking"].str.count(">").min() == 3


def test_the_second_tutorial_runs_and_finds_what_it_says():
    script = runpy.run_path(str(ROOT / "data" / "make_ligand_screen.py"))
    script["main"](Path())
    for file in (ROOT / "data" / "ligand-screen").iterdir():
        assert Path(file.name).read_bytes() == file.read_bytes()
    _, new_ligands, before, after = (
        mlplr(command).stdout for command in commands_of("tutorial-screens.md")
    )
    assert "is better than a random order" in new_ligands
    assert pd.read_csv(io.StringIO(before))["label"][0].endswith("KOtBu")
    assert pd.read_csv(io.StringIO(after))["label"].str.endswith("K2CO3").all()
