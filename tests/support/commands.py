"""Running the command line in this process."""

import json
import shlex

from click.testing import CliRunner

from mlplr.cli import main


def mlplr(command, status=0):
    result = CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def prose(text):
    return " ".join(text.split())


def json_of(command):
    return json.loads(mlplr(f"{command} --format json").stdout)
