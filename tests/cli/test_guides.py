"""The guides run as they are written, and print what they show.

A block of `sh` is run. A block of `text` is a part of the last command's output, within which `...`
stands for lines that are left out. A block after "Save this as `NAME`:" is that file. Any other
`python` is run. Blocks of `console` take too long, so only their flags are checked.
"""

import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from commands import mlplr
from paths import ROOT

DOCS = ROOT / "docs"
BLOCK = re.compile(r"(?:Save this as `(\S+)`:\n\n)?```(\w+)\n(.*?)```", re.DOTALL)
DECIMAL = re.compile(r"-?\d+\.\d+")


def blocks_of(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


def commands_in(code):
    # A backslash continues a command on the next line.
    return re.findall(r"^mlplr (.*)", code.replace("\\\n", ""), re.MULTILINE)


def is_same_line(shown, printed):
    """Compare the words exactly, and the figures as far as they vary between processors."""
    if DECIMAL.sub("0", shown).split() != DECIMAL.sub("0", printed).split():
        return False
    figures = [[float(figure) for figure in DECIMAL.findall(line)] for line in (shown, printed)]
    return figures[0] == pytest.approx(figures[1], rel=0.02, abs=0.005)


def assert_shows(shown, printed):
    """Find each run of shown lines among the printed ones, whole and in order."""
    remaining = printed.splitlines()
    for run in filter(None, shown.split("...\n")):
        lines = run.splitlines()
        starts = range(len(remaining) - len(lines) + 1)
        found = [start for start in starts if all(map(is_same_line, lines, remaining[start:]))]
        assert found, f"{run}\nis not in\n\n{printed}"
        remaining = remaining[found[0] + len(lines) :]


def follow(page):
    printed = ""
    for file_name, language, code in blocks_of(page):
        if file_name:
            Path(file_name).write_text(code, encoding="utf-8")
        elif language == "python":
            exec(code, {})
        elif language == "text":
            assert_shows(code, printed)
        elif language == "sh":
            for command in commands_in(code):
                printed = mlplr(command).stdout
    figures = re.findall(r"\]\(figures/(.*)\)", page.read_text(encoding="utf-8"))
    assert figures
    for name in figures:
        assert Path(name).exists()
        assert (DOCS / "figures" / name).exists()


def test_reproduce_the_paper(data_dir):
    # Training is chaotic, so the figures are those of the reference run, whose rows are reused.
    shutil.copy(ROOT / "results" / "table2.csv", "results.csv")
    follow(DOCS / "guide-paper.md")
    printed = mlplr("reproduce-table2").stdout
    [table] = [code for _, language, code in blocks_of(ROOT / "README.md") if language == "text"]
    assert_shows(table, printed)


def test_compare_a_method_of_your_own(data_dir, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    follow(DOCS / "guide-compare.md")


def test_from_your_table_to_a_pick():
    shutil.copytree(ROOT / "data", "data")
    follow(DOCS / "guide-pick.md")


def test_a_sparse_screen():
    script = runpy.run_path(str(ROOT / "data" / "make_ligand_screen.py"))
    script["main"](Path())
    for file in (ROOT / "data" / "ligand-screen").iterdir():
        assert Path(file.name).read_bytes() == file.read_bytes()
    follow(DOCS / "guide-screen.md")


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(DOCS.glob("*.md"))], ids=lambda p: p.stem
)
def test_every_link_leads_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text(encoding="utf-8")):
        file_name, _, anchor = target.partition("#")
        linked = page.parent / (file_name or page.name)
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
            assert anchor in anchors, target


def test_the_commands_that_are_not_run_have_real_flags():
    blocks = [block for page in DOCS.glob("*.md") for block in blocks_of(page)]
    consoles = [code for _, language, code in blocks if language == "console"]
    commands = [shlex.split(command) for code in consoles for command in commands_in(code)]
    assert commands
    for name, *arguments in commands:
        flags = {word for word in arguments if word.startswith("--")}
        assert flags <= set(re.findall(r"--[\w-]+", mlplr(f"{name} --help").stdout))
