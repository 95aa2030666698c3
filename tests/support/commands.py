"""Running the command line in this process."""

import shlex

from click.testing import CliRunner

from mlplr.cli import main


def mlplr(command, status=0):
    result = CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def prose(text):
    return " ".join(text.split())
