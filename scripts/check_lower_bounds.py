"""Run the tests with the oldest version of each dependency that pyproject.toml allows.

Use the oldest supported Python, since old releases have no wheels for a new one. Arguments other
than --venv go to pytest, as in: python scripts/check_lower_bounds.py -n 2 tests/io
"""

import argparse
import os
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def oldest_requirements() -> list[str]:
    """Return the dependencies and those of all extras but `lint`, pinned to their lower bounds."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    requirements = list(project["dependencies"])
    for name, extra in project["optional-dependencies"].items():
        if name != "lint":
            requirements += extra
    return [requirement.replace(">=", "==") for requirement in requirements if ">=" in requirement]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument(
        "--venv",
        type=Path,
        default=ROOT / ".venv-oldest",
        help="The virtual environment to create or reuse. [default: .venv-oldest]",
    )
    arguments, pytest_arguments = parser.parse_known_args()

    folder = arguments.venv.resolve()
    venv.create(folder, with_pip=True)
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    install = [python, "-m", "pip", "install", "--quiet", "--editable", ".[test]"]
    status = subprocess.call([*install, *oldest_requirements()], cwd=ROOT)
    if status != 0:
        return status
    return subprocess.call([python, "-m", "pytest", *pytest_arguments], cwd=ROOT)


if __name__ == "__main__":
    sys.exit(main())
