"""Write and parse method names such as `CA(epochs=50)`, which list the non-default settings."""

import ast
import keyword
from collections.abc import Iterable, Mapping
from typing import Any

from mlplr.metrics.registry import OBJECTIVES

# True, False and None may be written in lower case too, as in TOML and on a command line.
_LOWER_CASE_LITERALS = {"true": True, "false": False, "none": None}


def method_name(base: str, settings: Mapping[str, Any]) -> str:
    """Return the name of a method with these settings, such as `CA(epochs=50,hidden=10)`."""
    if not settings:
        return base
    return f"{base}({format_settings(settings)})"


def format_settings(settings: Mapping[str, Any]) -> str:
    """Return settings as they stand in a method's name, such as `epochs=50,hidden=10`."""
    return ",".join(f"{name}={_format_value(value)}" for name, value in sorted(settings.items()))


def is_third_party(name: str) -> bool:
    """Tell whether a method is named as `package.module:Class`, and so is not one of mlplr's."""
    base = name.partition("(")[0]
    return ":" in base


def split_method_name(name: str) -> tuple[str, dict[str, Any]]:
    """Return the base name and the settings that `method_name` joined.

    A name of any other form is returned whole, with no settings.
    """
    base, bracket, arguments = name.partition("(")
    try:
        # A base such as `IB-PL` is not a Python identifier, so a placeholder is parsed instead.
        call = ast.parse(f"method{bracket}{arguments}", mode="eval").body
        if isinstance(call, ast.Call) and call.keywords and not call.args:
            settings = {str(setting.arg): _evaluate(setting.value) for setting in call.keywords}
            return base.strip(), settings
    except (SyntaxError, TypeError, ValueError):
        pass
    return name, {}


def objective_of(settings: Mapping[str, Any]) -> str:
    """Return the objective that a method's settings name, or else the default, `tau`."""
    # A third-party estimator may have a parameter of this name that means something else.
    if settings.get("objective") in OBJECTIVES:
        return str(settings["objective"])
    return "tau"


def read_value(text: str) -> Any:
    """Parse a setting's value as it is written in a method name. Anything else stays a string."""
    text = text.strip()
    try:
        expression = ast.parse(text, mode="eval").body
        return _evaluate(expression)
    except (SyntaxError, TypeError, ValueError):
        return text


def _format_value(value: Any) -> str:
    """Return a value as a Python literal without spaces. A plain word gets no quotes."""
    if isinstance(value, Mapping):
        entries = [f"{_format_value(key)}:{_format_value(item)}" for key, item in value.items()]
        return "{" + ",".join(entries) + "}"
    if isinstance(value, list | tuple):
        items = [_format_value(item) for item in value]
        return "[" + ",".join(items) + "]"
    if isinstance(value, str) and _is_plain_word(value):
        return value
    return repr(value)


def _is_plain_word(text: str) -> bool:
    return text.isidentifier() and not keyword.iskeyword(text) and text not in _LOWER_CASE_LITERALS


def _evaluate(node: ast.expr) -> Any:
    """Evaluate a literal, in which an unquoted word is a string and a list becomes a tuple."""
    if isinstance(node, ast.Dict):
        mapping = {}
        for key_node, value_node in zip(node.keys, node.values, strict=True):
            key = None if key_node is None else _evaluate(key_node)  # `**other` has no key.
            mapping[key] = _evaluate(value_node)
        return mapping
    if isinstance(node, ast.List | ast.Tuple):
        return tuple(_evaluate(item) for item in node.elts)
    if isinstance(node, ast.Name):
        return _LOWER_CASE_LITERALS.get(node.id, node.id)
    return ast.literal_eval(node)


def objectives_of(methods: Iterable[str]) -> set[str]:
    """Return the objectives that the methods of these names are trained for."""
    return {objective_of(split_method_name(method)[1]) for method in methods}
