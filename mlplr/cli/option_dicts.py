"""Declare flags that share a heading in `--help`, and that reach their command as one dict."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeAlias

import click
import cloup

Command: TypeAlias = Callable[..., Any]
Decorator: TypeAlias = Callable[[Command], Command]
# Maps a flag, such as "--folds" or "--header/--no-header", to its keywords for `click.option`.
Flags: TypeAlias = dict[str, dict[str, Any]]


def option_dict(argument: str, heading: str, flags: Flags) -> Decorator:
    """Return a decorator that adds the flags to a command, under a heading in `--help`.

    The command receives them as one dict, in its parameter named `argument`: `--data-dir x` is the
    key `data_dir`. A flag that the user did not give has no key, so the default of a study file or
    of the library applies. That is why these flags state their defaults only in their help texts.
    Several headings may fill the same dict.
    """
    names = [_parameter_name(flag) for flag in flags]
    options = [click.option(flag, default=None, **keywords) for flag, keywords in flags.items()]
    add_options = cloup.option_group(heading, *options)

    def decorate(command: Command) -> Command:
        @wraps(command)
        def call_with_dict(*args: Any, **kwargs: Any) -> Any:
            given = kwargs.setdefault(argument, {})
            for name in names:
                value = kwargs.pop(name)
                # An absent flag is None, or an empty tuple if it is one that may be repeated.
                if value not in (None, ()):
                    given[name] = value
            return command(*args, **kwargs)

        return add_options(call_with_dict)

    return decorate


def stacked(*decorators: Decorator) -> Decorator:
    """Return one decorator that acts like these, written one above the other."""

    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _parameter_name(flag: str) -> str:
    first_spelling = flag.split("/")[0]
    return first_spelling.removeprefix("--").replace("-", "_")
