"""A digest of a third-party estimator's code, which shows when its stored rows are outdated."""

import hashlib
import inspect
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any

from mlplr.results.schema import UNKNOWN_SOURCE

# mlplr's own rankers have a revision, and the rest is the framework that all estimators share.
_UNTRACKED_PACKAGES = {"mlplr", "sklearn", "builtins", "abc", "typing"}


def source_digest(maker: Any, estimator: Any) -> str:
    """Return a digest of the files that define an estimator, or "" if it is all mlplr's own.

    `maker` is the class or the function that made it. Its bases and nested estimators count too.
    """
    nested = [value for value in estimator.get_params().values() if hasattr(value, "fit")]
    classes = [base for each in (estimator, *nested) for base in inspect.getmro(type(each))]
    definitions: list[Any] = [
        definition
        for definition in dict.fromkeys([*classes, maker])
        if (inspect.isclass(definition) or inspect.isfunction(definition))
        and definition.__module__.partition(".")[0] not in _UNTRACKED_PACKAGES
    ]
    return _digest(tuple(definitions)) if definitions else ""


@cache  # A process keeps running the code that it imported, whatever becomes of the file.
def _digest(definitions: tuple[Any, ...]) -> str:
    digest = hashlib.sha256()
    for definition in definitions:
        try:
            path = inspect.getfile(definition)
            source = Path(path).read_bytes()
            is_current = _is_running(source, path, definition)
        except (TypeError, OSError, SyntaxError, ValueError):  # A notebook's class has no file.
            is_current = False
        if not is_current:
            return UNKNOWN_SOURCE
        digest.update(source.replace(b"\r\n", b"\n"))
    # The letter keeps a spreadsheet from taking it for a number.
    return f"c{digest.hexdigest()[:12]}"


def _is_running(source: bytes, path: str, definition: Any) -> bool:
    """Tell whether the imported functions are those of `source`, which may have changed since."""
    if not path.endswith(".py"):
        return True
    module = sys.modules.get(definition.__module__, definition)
    members = [*vars(module).values(), *vars(definition).values()]
    running = [each.__code__ for each in members if inspect.isfunction(each)]
    compiled = set(_nested_code([compile(source, path, "exec", dont_inherit=True)]))
    return all(code in compiled for code in running if code.co_filename == path)


def _nested_code(constants: Iterable[Any]) -> Iterator[CodeType]:
    for constant in constants:
        if isinstance(constant, CodeType):
            yield constant
            yield from _nested_code(constant.co_consts)
