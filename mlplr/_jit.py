"""The one way in which this package compiles a loop.

numba's cache does not notice an edit to a callee in another file, so a kernel and the kernels
that it calls share a file.
"""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.extending import register_jitable

from mlplr import __version__

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use and keep the result on disk. The kernel runs without the GIL.

    There is no `fastmath`: it would let results depend on how the compiler groups operations.
    """
    # The name is part of the cache's key, so no release runs what an earlier one compiled.
    function.__qualname__ += f"_{__version__.replace('.', '_')}"
    compiled = numba.njit(function, nogil=True, no_cfunc_wrapper=True, error_model="numpy")
    try:
        compiled._cache = _Cache(function)
    except RuntimeError:  # Neither the install nor the home folder is writable.
        logging.getLogger(__name__).debug("%s is compiled on every run", function.__name__)
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """A step of a kernel's inner loop: no call, no reference counting, and so no allocation."""
    options = {"error_model": "numpy", "forceinline": True, "_nrt": False, "no_cfunc_wrapper": True}
    return cast(Function, register_jitable(**options)(function))


class _Cache(FunctionCache):  # type: ignore[misc]
    """It only saves time: a file that cannot be read or written must never stop the work."""

    def load_overload(self, *key: Any) -> Any:
        try:
            return super().load_overload(*key)
        except Exception:  # Unpickling damaged bytes may raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *entry: Any) -> None:
        with suppress(Exception):
            super().save_overload(*entry)


class _Announcer(event.Listener):  # type: ignore[misc]
    """Explains the pause of a first run, once."""

    announced = False

    def on_start(self, compilation: Any) -> None:
        module = compilation.data["dispatcher"].py_func.__module__
        if not self.announced and module.startswith("mlplr."):
            self.announced = True
            logging.getLogger(__name__).info("Compiling for this machine (first run only)...")

    def on_end(self, compilation: Any) -> None:
        pass


class _Stopwatch(event.Listener, threading.local):  # type: ignore[misc]
    """Each thread's time under numba's lock, which covers compiling and loading from the cache."""

    depth, seconds = 0, 0.0

    def on_start(self, _: Any) -> None:
        self.seconds -= 0 if self.depth else time.thread_time()
        self.depth += 1

    def on_end(self, _: Any) -> None:
        self.depth -= 1
        self.seconds += 0 if self.depth else time.thread_time()


def working_time() -> float:
    """This thread's CPU time, less what it took to get kernels ready."""
    return time.thread_time() - _STOPWATCH.seconds


_STOPWATCH = _Stopwatch()
event.register("numba:compiler_lock", _STOPWATCH)
event.register("numba:compile", _Announcer())
