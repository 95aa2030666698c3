"""The line that keeps moving on a terminal while a command works, and printing clear of it."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from typing import Any

import click

FIRST_SECONDS, TICK_SECONDS = 0.5, 0.2


class _Status:
    activity, done, total, since = "Working", 0, 0, 0.0

    def doing(self, activity: str) -> None:
        self.activity, self.total, self.since = activity, 0, time.monotonic()

    def progress(self, done: int, total: int) -> None:
        self.done, self.total = done, total

    @contextmanager
    def shown(self) -> Iterator[None]:
        """A thread draws it, so that it moves whatever the command is busy with."""
        self.doing("Working")
        self._ended = threading.Event()
        self._drawer = threading.Thread(target=self._draw, args=(self._ended,), daemon=True)
        self._drawer.start()
        try:
            yield
        finally:
            self.hide()

    def hide(self) -> None:
        self._ended.set()
        self._drawer.join()

    def _draw(self, ended: threading.Event) -> None:
        if not (sys.stderr and sys.stderr.isatty()) or ended.wait(FIRST_SECONDS):
            return
        from tqdm import tqdm

        with tqdm(bar_format="{desc}", leave=False) as line:
            for spoke in cycle("|/-\\"):
                text = tqdm.format_meter(
                    self.done,
                    self.total,
                    time.monotonic() - self.since,
                    prefix=f"{spoke} {self.activity}",
                    ascii=True,
                    bar_format="{desc} {elapsed}" + bool(self.total) * _COUNT,
                )
                line.set_description_str(text)
                if ended.wait(TICK_SECONDS):
                    break


_COUNT = ", {n:,} of {total:,}, {remaining} left |{bar:20}|"
STATUS = _Status()


def echo(message: str | bytes, **options: Any) -> None:
    """As `click.echo`."""
    from tqdm import tqdm

    with tqdm.external_write_mode(sys.stderr):
        click.echo(message, **options)
