"""The pages of `--help`."""

import re
from dataclasses import fields

import click
import pytest
from commands import mlplr, prose

from mlplr.cli import main
from mlplr.datasets.from_table.options import ReadOptions
from mlplr.experiments.method import parameters_of

COMMANDS = main.commands | {"datasets fetch": main.commands["datasets"].commands["fetch"]}
# No more flags than this stand in one run.
MAX_FLAGS_IN_A_RUN = 8
# In some command, each of these takes a value, and does nothing unless it is given.
ABSENT_BY_DEFAULT = {
    *("--scores", "--label-column", "--unranked", "--ignore", "--keep", "--text", "--join"),
    *("--time", "--fold-column", "--test", "--control", "--exclude", "--top"),
    *("--out", "--plot", "--predictions", "--export-folds"),
    *("--label-join", "--hold-out-labels", "--add-labels", "--pair", "--replicates"),
}


def options_of(command):
    return [option for option in COMMANDS[command].params if isinstance(option, click.Option)]


def entries_by_heading(command):
    """Return the first word of each entry of a help page, such as a flag, under its heading."""
    entries = {}
    for paragraph in mlplr(f"{command} --help").stdout.split("\n\n"):
        heading, _, body = paragraph.partition("\n")
        if heading.endswith(":") and not heading.startswith(" "):
            assert heading not in entries
            # An entry is indented by two spaces, and the rest of its text by more.
            entries[heading] = re.findall(r"^  ([\w-]+)", body, re.MULTILINE)
    return entries


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_every_help_has_an_example(command):
    assert f"Example: mlplr {command}" in prose(mlplr(f"{command} --help").stdout)


@pytest.mark.parametrize(
    "command", [name for name in COMMANDS if len(options_of(name)) > MAX_FLAGS_IN_A_RUN]
)
def test_every_flag_of_a_long_command_is_under_a_heading(command):
    entries = entries_by_heading(command)
    assert entries.pop("Other options:") == ["-h"]
    listed_flags = [flag for flags in entries.values() for flag in flags]
    assert sorted(listed_flags) == sorted(option.opts[0] for option in options_of(command))
    assert max(map(len, entries.values())) <= MAX_FLAGS_IN_A_RUN


@pytest.mark.parametrize("command", ["run", "train", "explain"])
def test_the_required_flags_come_first(command):
    required_flags = [option.opts[0] for option in options_of(command) if option.required]
    first_flags, *_ = entries_by_heading(command).values()
    assert first_flags[0] == "--dataset"
    assert first_flags[: len(required_flags)] == required_flags


def test_every_command_is_in_a_section_and_the_papers_come_first():
    entries = entries_by_heading("")
    del entries["Options:"]
    assert not {"Commands:", "Other commands:"} & entries.keys()
    sections = list(entries.values())
    assert sorted(name for section in sections for name in section) == sorted(main.commands)
    assert sections[0][0] == "reproduce-table2"


def test_no_summary_of_a_command_is_cut_short():
    lines = mlplr("--help").stdout.splitlines()
    assert [line for line in lines[1:] if line.endswith("...")] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_every_flag_shows_any_default_or_that_it_is_required(command):
    context = click.Context(COMMANDS[command])
    for option in options_of(command):
        _, text = option.get_help_record(context)
        is_off_unless_given = option.is_flag and not option.secondary_opts
        has_no_default = is_off_unless_given or option.opts[0] in ABSENT_BY_DEFAULT
        assert has_no_default or "[default: " in text or "[required" in text, option.name
        assert "[default: none]" not in text, option.name


@pytest.mark.parametrize("parameter", ["hidden", "learning_rate", "epochs", "restarts"])
def test_the_stated_defaults_of_the_papers_network_are_its_own(parameter):
    [option] = [option for option in options_of("run") if option.name == parameter]
    stated_default = re.search(r"\[default: ([\d.]+)", option.help)[1]
    assert float(stated_default) == parameters_of("CA")[parameter]


@pytest.mark.parametrize("command", ["run", "train", "explain", "inspect"])
def test_a_command_that_reads_a_dataset_has_every_reading_flag(command):
    names = {option.name for option in options_of(command)}
    assert names >= {field.name for field in fields(ReadOptions)}
