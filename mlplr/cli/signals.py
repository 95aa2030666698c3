"""Exit promptly on Ctrl-C or SIGTERM, and leave no file half written.

Python runs a signal handler only between its own instructions, so a compiled loop would delay it.
A watchdog thread learns of the signal at once, and ends the process if the command does not end by
itself.
"""

import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType

from mlplr.cli.status import STATUS_LINE, echo
from mlplr.io.writing import discard_temporary_files

SIGNALS = (signal.SIGINT, signal.SIGTERM)
# How long the watchdog waits for the command to end by itself.
GRACE_SECONDS = 1.0
MESSAGE = "Interrupted. Rows already in a results file will be reused."


@contextmanager
def exit_on_signals() -> Iterator[None]:
    """Make a signal interrupt the block, print one line, and exit with the signal's status."""
    if threading.current_thread() is not threading.main_thread():
        # Only the main thread may set signal handlers.
        yield
        return
    received_signals: list[int] = []

    def interrupt(signal_number: int, frame: FrameType | None) -> None:
        received_signals.append(signal_number)
        # The exception may land in a library's callback, where Python would print its traceback.
        sys.unraisablehook = lambda _: None
        # A second signal must not interrupt the clean-up after the first.
        if len(received_signals) == 1:
            raise KeyboardInterrupt

    try:
        with _watchdog(), ExitStack() as on_exit:
            for signal_number in SIGNALS:
                # Leave alone a signal that is ignored, or whose handler was not set from Python.
                if signal.getsignal(signal_number) not in (signal.SIG_IGN, None):
                    previous_handler = signal.signal(signal_number, interrupt)
                    on_exit.callback(signal.signal, signal_number, previous_handler)
            yield
    except KeyboardInterrupt:
        received_signals.append(signal.SIGINT)
    finally:
        # A library may have swallowed the KeyboardInterrupt, or raised another error in its place.
        if received_signals:
            echo(MESSAGE, err=True)
            raise SystemExit(_exit_status(received_signals[0]))


@contextmanager
def _watchdog() -> Iterator[None]:
    """End the process if the block is still running `GRACE_SECONDS` after a signal."""
    # Python writes the number of each signal to `sender` as one byte, even in a compiled loop.
    receiver, sender = socket.socketpair()
    block_ended = threading.Event()

    def watch() -> None:
        with receiver:
            while byte := receiver.recv(1):
                signal_number = byte[0]
                if signal_number in SIGNALS and not block_ended.wait(GRACE_SECONDS):
                    discard_temporary_files()
                    STATUS_LINE.hide()
                    echo(MESSAGE, err=True)
                    os._exit(_exit_status(signal_number))

    threading.Thread(target=watch, daemon=True).start()
    with sender:
        sender.setblocking(False)
        previous_fd = signal.set_wakeup_fd(sender.fileno())
        try:
            yield
        finally:
            signal.set_wakeup_fd(previous_fd)
            block_ended.set()


def _exit_status(signal_number: int) -> int:
    """Return the status that a shell reports for a process that this signal has killed."""
    return 128 + signal_number
