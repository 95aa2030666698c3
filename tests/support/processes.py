"""Real processes, for tests of what happens when they are killed."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def started(module, *arguments, **options):
    folders = [str(Path(__file__).parent), os.environ.get("PYTHONPATH")]
    python_path = os.pathsep.join(filter(None, folders))
    environment = os.environ | {"PYTHONPATH": python_path} | options.pop("env", {})
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL} | options
    command = [sys.executable, "-m", module, *map(str, arguments)]
    with subprocess.Popen(command, env=environment, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.02)
