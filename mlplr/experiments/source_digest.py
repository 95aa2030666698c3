"""A digest of a third-party estimator's code, which shows when its stored results are outdated."""

import hashlib
import inspect
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any

from mlplr.results.schema import UNKNOWN_SOURCE

# mlplr's own rankers are tracked by their `revision` instead. The other packages are the framework
# that all estimators share.
_UNTRACKED_PACKAGES = {"mlplr", "sklearn", "builtins", "abc", "typing"}


def source_digest(factory: Any, estimator: Any) -> str:
    """Return a digest of the files that define an estimator, or "" if none is a third party's.

    `factory` is the class or the function that made the estimator. Its base classes and the
    estimators among its parameters count too.
    """
    nested_estimators = [
        value for value in estimator.get_params().values() if hasattr(value, "fit")
    ]
    definitions: list[Any] = []
    for instance in (estimator, *nested_estimators):
        definitions += inspect.getmro(type(instance))
    definitions.append(factory)
    tracked = tuple(filter(_is_third_party_code, dict.fromkeys(definitions)))
    return _digest_of_files(tracked) if tracked else ""


def _is_third_party_code(definition: Any) -> bool:
    if not inspect.isclass(definition) and not inspect.isfunction(definition):
        return False
    package = definition.__module__.partition(".")[0]
    return package not in _UNTRACKED_PACKAGES


@cache  # A process keeps running the code that it imported, even if the file is edited later.
def _digest_of_files(definitions: tuple[Any, ...]) -> str:
    """Return a digest of the file of each class or function, or else `UNKNOWN_SOURCE`."""
    digest = hashlib.sha256()
    for definition in definitions:
        try:
            path = inspect.getfile(definition)
            source = Path(path).read_bytes()
            is_current = _matches_imported_code(source, path, definition)
        except (TypeError, OSError, SyntaxError, ValueError):  # A notebook's class has no file.
            return UNKNOWN_SOURCE
        if not is_current:
            return UNKNOWN_SOURCE
        digest.update(source.replace(b"\r\n", b"\n"))
    # The letter keeps a spreadsheet from taking the digest for a number.
    return f"c{digest.hexdigest()[:12]}"


def _matches_imported_code(source: bytes, path: str, definition: Any) -> bool:
    """Tell whether the imported functions are those of `source`, which may have changed since."""
    if not path.endswith(".py"):  # An extension module cannot be compared.
        return True
    module = sys.modules.get(definition.__module__, definition)
    members = [*vars(module).values(), *vars(definition).values()]
    imported_code = [member.__code__ for member in members if inspect.isfunction(member)]
    compiled_file = compile(source, path, "exec", dont_inherit=True)
    code_in_file = set(_with_nested_code(compiled_file))
    return all(code in code_in_file for code in imported_code if code.co_filename == path)


def _with_nested_code(code: CodeType) -> Iterator[CodeType]:
    """Yield a code object, and those of all the classes and functions that it defines."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_nested_code(constant)
