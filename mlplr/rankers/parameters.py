"""Rules for the values that a parameter may take, and the check of a ranker's parameters.

A ranker lists its rules in the class attribute `_rules`, and `fit` checks them before any work.
"""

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

# These limits lie far beyond any real use. They make a typo fail at once, before it can stall the
# machine.
MAX_COUNT = 10**4  # of the units in a layer, and of bins, restarts or networks
MAX_TREES = 10**5
MAX_ITERATIONS = 10**6  # epochs or minibatches
MAX_NODE_SIZE = 10**12  # rows in a node of a tree


class Rule(NamedTuple):
    """A constraint on the value of a parameter."""

    allows: Callable[[Any], bool]
    wording: str  # It completes the sentence "The value must be ...".

    def check(self, name: str, value: Any) -> None:
        """Raise an `InputError` unless the parameter `name` may have this value."""
        if not self.allows(value):
            raise InputError(f"{name} must be {self.wording}, not {value!r}")


def integer(minimum: int, maximum: float = math.inf) -> Rule:
    """Return the rule for an integer within these bounds, both of which are allowed."""
    wording = f"a whole number from {minimum} up"
    if maximum != math.inf:
        wording += f" to {maximum:,}"
    return Rule(lambda value: _is_finite(value, Integral) and minimum <= value <= maximum, wording)


def number(minimum: float, maximum: float = math.inf) -> Rule:
    """Return the rule for a real number within these bounds, both of which are allowed."""
    upper_bound = "up" if maximum == math.inf else f"to {maximum}"
    wording = f"a number from {minimum} {upper_bound}"
    return Rule(lambda value: _is_finite(value, Real) and minimum <= value <= maximum, wording)


def one_of(*choices: object) -> Rule:
    """Return the rule for a value that equals one of `choices`, and has the same type."""

    def allows(value: Any) -> bool:
        if isinstance(value, np.generic):  # A parameter grid that is an array gives NumPy scalars.
            value = value.item()
        return any(type(value) is type(choice) and value == choice for choice in choices)

    return Rule(allows, " or ".join(map(repr, choices)))


def either(*rules: Rule) -> Rule:
    """Return the rule for a value that at least one of `rules` allows."""
    return Rule(
        lambda value: any(rule.allows(value) for rule in rules),
        " or ".join(rule.wording for rule in rules),
    )


POSITIVE = Rule(lambda value: _is_finite(value, Real) and value > 0, "a number above 0")
FLAG = Rule(lambda value: isinstance(value, bool | np.bool_), "true or false")
OBJECTIVE = one_of(*OBJECTIVES)


def check_parameters(ranker: Any) -> None:
    """Refuse the first parameter that breaks its rule, or that is set but would have no effect."""
    for name, rule in getattr(ranker, "_rules", {}).items():
        rule.check(name, getattr(ranker, name))

    parameters = signature(type(ranker)).parameters
    unused = _unused_parameters(ranker)
    for name, parameter in parameters.items():
        if name in unused and getattr(ranker, name) != parameter.default:
            # Only `learner` and `objective` can make another parameter unused.
            cause = "learner" if "learner" in parameters else "objective"
            raise InputError(
                f"`{name}={getattr(ranker, name)!r}` is not used when "
                f"`{cause}={getattr(ranker, cause, None)!r}`: leave it out"
            )


def check_generator(random_state: Any) -> np.random.Generator:
    """Return a NumPy `Generator` for anything that scikit-learn takes as a `random_state`."""
    seed = check_random_state(random_state).randint(np.iinfo(np.int32).max)
    return np.random.default_rng(seed)


def search_space_of(ranker: Any) -> dict[str, Any] | None:
    """Return a ranker's `search_space` without its unused parameters, if it has one."""
    search_space = getattr(ranker, "search_space", None)
    if search_space is None:
        return None
    unused = _unused_parameters(ranker)
    return {name: values for name, values in search_space.items() if name not in unused}


def _unused_parameters(ranker: Any) -> set[str]:
    return ranker._unused_parameters() if hasattr(ranker, "_unused_parameters") else set()


def _is_finite(value: Any, number_type: Any) -> bool:
    """Tell whether `value` is a number of this type that a float can hold. A bool is no number."""
    if isinstance(value, bool) or not isinstance(value, number_type):
        return False
    return bool(abs(value) <= sys.float_info.max)
