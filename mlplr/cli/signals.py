"""Ctrl-C and SIGTERM end a command promptly, and leave nothing half written.

Python acts on a signal only between its own instructions, so a compiled loop would put it off. A
second thread hears of it at once, and ends the process if the command does not end by itself.
"""

import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from mlplr.cli.status import STATUS, echo
from mlplr.io.writing import discard_drafts

SIGNALS = signal.SIGINT, signal.SIGTERM
GRACE_SECONDS = 1.0
MESSAGE = "Interrupted. Rows already in a results file will be reused."


@contextmanager
def ending_on_signals() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    received: list[int] = []

    def interrupt(number: int, frame: Any) -> None:
        received.append(number)
        sys.unraisablehook = lambda _: None  # What follows may land in a library's callback.
        if len(received) == 1:
            raise KeyboardInterrupt

    try:
        with _watched(), ExitStack() as handlers:
            for number in SIGNALS:
                if signal.getsignal(number) not in (signal.SIG_IGN, None):
                    handlers.callback(signal.signal, number, signal.signal(number, interrupt))
            yield
    except KeyboardInterrupt:
        received.append(signal.SIGINT)
    finally:
        if received:  # Whatever a library has made of the interruption.
            echo(MESSAGE, err=True)
            raise SystemExit(128 + received[0])


@contextmanager
def _watched() -> Iterator[None]:
    (ear, bell), ended = socket.socketpair(), threading.Event()

    def watch() -> None:
        with ear:
            while heard := ear.recv(1):
                if heard[0] in SIGNALS and not ended.wait(GRACE_SECONDS):
                    discard_drafts()
                    STATUS.hide()
                    echo(MESSAGE, err=True)
                    os._exit(128 + heard[0])

    threading.Thread(target=watch, daemon=True).start()
    with bell:
        bell.setblocking(False)
        previous = signal.set_wakeup_fd(bell.fileno())
        try:
            yield
        finally:
            signal.set_wakeup_fd(previous)
            ended.set()
