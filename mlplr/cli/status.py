"""The status line that a terminal shows while a command works, and an `echo` that avoids it."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from typing import Any

import click

# A command that ends sooner than this shows no status line.
DELAY_SECONDS = 0.5
REDRAW_SECONDS = 0.2

_SPINNER_FRAMES = "|/-\\"
# Templates for tqdm's `bar_format`.
_ACTIVITY_FORMAT = "{desc} {elapsed}"
_PROGRESS_FORMAT = _ACTIVITY_FORMAT + ", {n:,} of {total:,}, {remaining} left |{bar:20}|"


class _StatusLine:
    """A spinner, the current activity and its elapsed time, and a bar if its size is known."""

    def __init__(self) -> None:
        self._n_done = 0
        self.set_activity("Working")

    def set_activity(self, activity: str) -> None:
        """Show a new activity, restart the clock, and hide the bar."""
        self._activity = activity
        self._n_total = 0
        self._start_time = time.monotonic()

    def set_progress(self, n_done: int, n_total: int) -> None:
        """Show a bar that says how many steps of the activity are done."""
        self._n_done = n_done
        self._n_total = n_total

    @contextmanager
    def shown(self) -> Iterator[None]:
        """Show the line during the block. A thread draws it, so it moves during a long fit too."""
        self.set_activity("Working")
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._draw_until, args=(self._stop,), daemon=True)
        self._thread.start()
        try:
            yield
        finally:
            self.hide()

    def hide(self) -> None:
        """Stop drawing, and wait until the line is erased."""
        self._stop.set()
        self._thread.join()

    def _draw_until(self, stop: threading.Event) -> None:
        is_terminal = sys.stderr is not None and sys.stderr.isatty()
        if not is_terminal or stop.wait(DELAY_SECONDS):
            return
        from tqdm import tqdm

        with tqdm(bar_format="{desc}", leave=False) as line:
            for spinner in cycle(_SPINNER_FRAMES):
                text = tqdm.format_meter(
                    self._n_done,
                    self._n_total,
                    time.monotonic() - self._start_time,
                    prefix=f"{spinner} {self._activity}",
                    ascii=True,
                    bar_format=_PROGRESS_FORMAT if self._n_total else _ACTIVITY_FORMAT,
                )
                line.set_description_str(text)
                if stop.wait(REDRAW_SECONDS):
                    break


STATUS_LINE = _StatusLine()


def echo(message: str | bytes, **options: Any) -> None:
    """Print like `click.echo`, but erase the status line first and draw it again afterwards."""
    from tqdm import tqdm

    with tqdm.external_write_mode(sys.stderr):
        click.echo(message, **options)
