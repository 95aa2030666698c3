"""What a ranker's parameters may be, stated once in its `_rules` and checked before any work."""

import math
import sys
from collections.abc import Callable
from inspect import signature
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import check_random_state

from mlplr.errors import InputError
from mlplr.metrics.registry import OBJECTIVES


class Rule(NamedTuple):
    allows: Callable[[Any], bool]
    wording: str

    def check(self, name: str, value: Any) -> None:
        if not self.allows(value):
            raise InputError(f"{name} must be {self.wording}, not {value!r}")


def whole(least: int, most: float = math.inf) -> Rule:
    wording = f"a whole number from {least} up" + ("" if most == math.inf else f" to {most:,}")
    return Rule(lambda value: _is(value, Integral) and least <= value <= most, wording)


def between(least: float, most: float = math.inf) -> Rule:
    wording = f"a number from {least} " + ("up" if most == math.inf else f"to {most}")
    return Rule(lambda value: _is(value, Real) and least <= value <= most, wording)


def one_of(*choices: object) -> Rule:
    def allows(value: Any) -> bool:
        if isinstance(value, np.generic):  # A grid that is an array gives NumPy's scalars.
            value = value.item()
        return any(type(value) is type(choice) and value == choice for choice in choices)

    return Rule(allows, " or ".join(map(repr, choices)))


def either(*rules: Rule) -> Rule:
    return Rule(
        lambda value: any(rule.allows(value) for rule in rules),
        " or ".join(rule.wording for rule in rules),
    )


POSITIVE = Rule(lambda value: _is(value, Real) and value > 0, "a number above 0")
# Far beyond any use. A slip of the finger gets a refusal, and not a machine that grinds to a halt.
MAX_PARTS = 10**4  # units of a layer, bins, restarts or networks
MAX_TREES, MAX_PASSES, MAX_NODE = 10**5, 10**6, 10**12
OBJECTIVE = one_of(*OBJECTIVES)
FLAG = Rule(lambda value: isinstance(value, bool | np.bool_), "true or false")


def check_parameters(ranker: Any) -> None:
    """Refuse the first parameter that breaks its rule, or that was set in vain."""
    for name, rule in getattr(ranker, "_rules", {}).items():
        rule.check(name, getattr(ranker, name))
    for name, parameter in signature(type(ranker)).parameters.items():
        if name in _unused(ranker) and getattr(ranker, name) != parameter.default:
            raise InputError(f"{name} does nothing with this objective or learner: leave it out")


def check_generator(random_state: Any) -> np.random.Generator:
    """Return a NumPy `Generator` for anything that scikit-learn takes as a `random_state`."""
    return np.random.default_rng(check_random_state(random_state).randint(2**31 - 1))


def search_space_of(ranker: Any) -> dict[str, Any] | None:
    """The values that are worth trying, as the ranker is set."""
    if (space := getattr(ranker, "search_space", None)) is None:
        return None
    return {name: values for name, values in space.items() if name not in _unused(ranker)}


def _unused(ranker: Any) -> set[str]:
    return ranker._unused() if hasattr(ranker, "_unused") else set()


def _is(value: Any, kind: Any) -> bool:
    return (
        isinstance(value, kind) and not isinstance(value, bool) and abs(value) <= sys.float_info.max
    )
