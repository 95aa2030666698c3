"""The decorators that compile loops with numba. A compiled function is called a kernel.

numba's cache does not notice an edit to a callee in another file, so a kernel and the kernels
that it calls share a file.

Kernels check no bounds. Their inner loops often add or multiply by a comparison where other code
would have an `if`: a branch on the data is hard to predict, and prevents vector instructions.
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
    """Compile a function on first use, and cache the result on disk. It runs without the GIL.

    `fastmath` stays off: it would let results depend on how the compiler groups operations.
    """
    # The name is part of the cache's key, so no release runs what an earlier one compiled.
    function.__qualname__ += f"_{__version__.replace('.', '_')}"
    compiled = numba.njit(function, nogil=True, no_cfunc_wrapper=True, error_model="numpy")
    try:
        compiled._cache = _FaultTolerantCache(function)
    except RuntimeError:  # Neither the install nor the home folder is writable.
        logging.getLogger(__name__).debug("%s is compiled on every run", function.__name__)
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """Compile a function into the kernels that call it, for use in their inner loops.

    That saves the call and the reference counting, but the function cannot allocate arrays.
    """
    options = {"error_model": "numpy", "forceinline": True, "_nrt": False, "no_cfunc_wrapper": True}
    return cast(Function, register_jitable(**options)(function))


def working_time() -> float:
    """Return this thread's CPU time in seconds, without compiling and loading kernels."""
    return time.thread_time() - _COMPILE_TIMER.seconds


class _FaultTolerantCache(FunctionCache):  # type: ignore[misc]
    """A cache that only saves time: a file that cannot be read or written never stops the work."""

    def load_overload(self, *key: Any) -> Any:
        try:
            return super().load_overload(*key)
        except Exception:  # Unpickling damaged bytes may raise anything.
            with suppress(OSError):
                self.flush()  # This empties the cache, so that it is written afresh.
            return None

    def save_overload(self, *entry: Any) -> None:
        with suppress(Exception):
            super().save_overload(*entry)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """A listener that logs one line to explain the pause of a first run."""

    was_logged = False

    def on_start(self, compilation: Any) -> None:
        module = compilation.data["dispatcher"].py_func.__module__
        if not self.was_logged and module.startswith("mlplr."):
            self.was_logged = True
            logging.getLogger(__name__).info("Compiling for this machine (first run only)...")

    def on_end(self, compilation: Any) -> None:
        pass


class _CompileTimer(event.Listener, threading.local):  # type: ignore[misc]
    """Each thread's time under numba's lock, which covers compiling and loading from the cache."""

    depth = 0  # The lock is re-entrant, and only its outermost use is timed.
    seconds = 0.0

    def on_start(self, _: Any) -> None:
        if self.depth == 0:
            self.seconds -= time.thread_time()
        self.depth += 1

    def on_end(self, _: Any) -> None:
        self.depth -= 1
        if self.depth == 0:
            self.seconds += time.thread_time()


_COMPILE_TIMER = _CompileTimer()
event.register("numba:compiler_lock", _COMPILE_TIMER)
event.register("numba:compile", _CompileNotice())
