"""Compute the mean and the inverse scale that standardise each numeric feature."""

import math

import numpy as np

from mlplr._arrays import Floats
from mlplr._jit import inlined, kernel


def mean_and_inverse_scale(numbers: Floats) -> tuple[Floats, Floats]:
    """Each column's mean and the inverse of its deviation, over its observed values."""
    sums = np.zeros((5, numbers.shape[1]))
    _add_up(numbers, *sums)
    unit, count, _, mean, squares = sums
    with np.errstate(all="ignore"):
        gain = np.where(squares > 0, np.sqrt(count / squares) * unit, 0)
    return mean / unit, gain.clip(max=np.finfo(float).max)


@kernel
def _add_up(
    numbers: Floats, unit: Floats, count: Floats, origin: Floats, mean: Floats, squares: Floats
) -> None:
    rows, columns = numbers.shape
    _set_units(numbers, unit)
    for row in range(rows):
        for i in range(columns):
            if not np.isnan(numbers[row, i]):
                # Summing distances from the first value gives a constant its exact mean.
                origin[i] = origin[i] if count[i] else numbers[row, i] * unit[i]
                mean[i] += numbers[row, i] * unit[i] - origin[i]
                count[i] += 1
    for i in range(columns):
        mean[i] = origin[i] + (mean[i] / count[i] if count[i] else 0)
    for row in range(rows):
        for i in range(columns):
            distance = numbers[row, i] * unit[i] - mean[i]
            squares[i] += 0 if np.isnan(distance) else distance * distance


@inlined
def _set_units(numbers: Floats, unit: Floats) -> None:
    """Factors that bring each column near 1, so that its squares neither overflow nor vanish.

    They are powers of two, and so change no digit.
    """
    for row in range(len(numbers)):
        for i in range(len(unit)):
            unit[i] = abs(numbers[row, i]) if abs(numbers[row, i]) > unit[i] else unit[i]
    for i in range(len(unit)):
        unit[i] = math.ldexp(1.0, -math.frexp(unit[i] + 1e-305)[1])
