"""Measure the time and memory of an mlplr command, in a new process and an empty folder.

    python benchmarks/commands.py OUTPUT PYTHON ARGUMENT ...

This prints [seconds, megabytes], and writes the command's standard output to the file OUTPUT. The
other benchmarks call it through `cost`. It needs POSIX.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak memory of the largest process


def peak_megabytes(who=resource.RUSAGE_SELF):
    """Return the peak memory of this process or, with RUSAGE_CHILDREN, of its largest child."""
    # macOS reports bytes, and Linux reports kilobytes.
    units_per_megabyte = 2**20 if sys.platform == "darwin" else 2**10
    return resource.getrusage(who).ru_maxrss / units_per_megabyte


def cost(*arguments, python=sys.executable, output=os.devnull, **environment):
    """Return the cost of running mlplr with these arguments and extra environment variables."""
    # A child's peak memory starts at its parent's, so a small process does the measuring.
    command = [sys.executable, __file__, output, python, *map(str, arguments)]
    figures = subprocess.check_output(command, env=os.environ | environment)
    return Cost(*json.loads(figures))


def median_cost(*arguments, n_runs=5):
    """Run the command several times, and return the cost of the run with the median time."""
    costs = sorted(cost(*arguments) for _ in range(n_runs))
    return costs[n_runs // 2]


def main(output, python, *arguments):
    command = [python, "-m", "mlplr", *arguments]
    with tempfile.TemporaryDirectory() as folder, Path(output).open("wb") as stream:
        start = time.perf_counter()
        process = subprocess.run(
            command, cwd=folder, stdout=stream, stderr=subprocess.PIPE, check=False
        )
        seconds = time.perf_counter() - start
    if process.returncode:
        sys.exit(process.stderr.decode(errors="replace"))
    print(json.dumps([seconds, peak_megabytes(resource.RUSAGE_CHILDREN)]))


if __name__ == "__main__":
    main(*sys.argv[1:])
