"""A method's name holds its changed settings, as in `CA(epochs=50)`."""

import ast
import keyword
from collections.abc import Mapping
from typing import Any

from mlplr.metrics.registry import OBJECTIVES

_WORDS = {"true": True, "false": False, "none": None}


def method_name(base: str, settings: Mapping[str, Any]) -> str:
    """The name of a method with changed settings, such as `CA(epochs=50,hidden=10)`."""
    words = [f"{name}={_spell(value)}" for name, value in sorted(settings.items())]
    return f"{base}({','.join(words)})" if words else base


def split_method_name(name: str) -> tuple[str, dict[str, Any]]:
    """Undo `method_name`. A name of any other form comes back whole, with no settings."""
    base, bracket, rest = name.partition("(")
    try:
        call = ast.parse(f"method{bracket}{rest}", mode="eval").body
        if isinstance(call, ast.Call) and call.keywords and not call.args:
            return base.strip(), {str(word.arg): _value(word.value) for word in call.keywords}
    except (SyntaxError, TypeError, ValueError):
        pass
    return name, {}


def objective_of(settings: Mapping[str, Any]) -> str:
    """Other people's rankers may have a parameter of this name that means something else."""
    return settings["objective"] if settings.get("objective") in OBJECTIVES else "tau"


def read_value(text: str) -> Any:
    """A setting's value as it is written in a method's name. Anything else is taken as text."""
    try:
        return _value(ast.parse(text.strip(), mode="eval").body)
    except (SyntaxError, TypeError, ValueError):
        return text.strip()


def _spell(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ",".join(f"{_spell(key)}:{_spell(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_spell, value))}]"
    is_bare = isinstance(value, str) and value.isidentifier() and not keyword.iskeyword(value)
    return value if is_bare and value not in _WORDS else repr(value)


def _value(node: ast.expr) -> Any:
    if isinstance(node, ast.Dict):
        return {
            key and _value(key): _value(v) for key, v in zip(node.keys, node.values, strict=True)
        }
    if isinstance(node, ast.List | ast.Tuple):
        return tuple(_value(item) for item in node.elts)
    if isinstance(node, ast.Name):
        return _WORDS.get(node.id, node.id)
    return ast.literal_eval(node)
