"""The search for label ranking association rules (de Sa, Soares, Jorge, Azevedo and Costa 2011).

A set of attributes parts the rows into groups that share its bins, and each group gives one rule:
"these bins, therefore the group's consensus". As in APRIORI, the sets grow by one attribute at a
time, and a group too small to support a rule is not parted further. Unlike in APRIORI, the search
is bounded: of each length it tries only the extensions of the most promising sets.
"""

import heapq
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from mlplr._arrays import Floats, Ints, Mask
from mlplr._jit import kernel
from mlplr.rankings.aggregation import borda_votes
from mlplr.rankings.positions import strict_positions

MAX_CONDITIONS = 4
SETS_PER_LENGTH = 150
# The least confidence falls from 1, in these steps, until rules cover this share of the rows.
CONFIDENCE_STEPS = 20
COVERAGE = 0.95
# Sums are rounded to this many decimals, so that the order of their terms decides no tie.
DECIMALS = 9


class Rules(NamedTuple):
    """Rule r holds where each of `attributes[r]` falls in its bin of `bins[r]`."""

    attributes: Ints  # A short rule repeats its conditions to fill its row.
    bins: Ints
    positions: Ints
    confidence: Floats
    support: Floats

    def take(self, index: Ints | Mask) -> "Rules":
        return Rules._make(column[index] for column in self)


class _Grouping(NamedTuple):
    """The rows that a longer rule could still serve better, grouped by some attributes' bins."""

    attributes: tuple[int, ...]
    rows: Ints
    group: Ints
    confidence: Floats  # of each row's best rule, here or in the groupings that led here
    promise: float  # the sum of that confidence over all rows, the finished ones included


def mine_rules(binned: Ints, y: Floats, min_support: float) -> Rules:
    """The rules for rows that each order a pair, best first: by confidence, then by support."""
    miner = _Miner(binned, y, min_support)
    rows = np.arange(len(y))
    everything = _Grouping((), rows, np.zeros_like(rows), np.zeros(len(y)), promise=0.0)
    varying = [index for index, column in enumerate(binned.T) if (column != column[:1]).any()]
    level = _most_promising(miner.refine(everything, attribute) for attribute in varying)
    attributes = [grouping.attributes[0] for grouping in level]
    for _ in range(MAX_CONDITIONS - 1):
        extensions = islice(_extensions(level, attributes), SETS_PER_LENGTH)
        level = _most_promising(miner.refine(*extension) for extension in extensions)
    return miner.confident_rules()


def _most_promising(groupings: Iterable[_Grouping]) -> list[_Grouping]:
    return heapq.nlargest(SETS_PER_LENGTH, groupings, key=lambda grouping: grouping.promise)


def _extensions(level: list[_Grouping], attributes: list[int]) -> Iterator[tuple[_Grouping, int]]:
    """Each longer set of attributes once, as the first grouping that leads to it and one more."""
    seen = set()
    for parent in level:
        for attribute in attributes:
            longer = frozenset((*parent.attributes, attribute))
            if len(parent.rows) and attribute not in parent.attributes and longer not in seen:
                seen.add(longer)
                yield parent, attribute


class _Miner:
    """Collects the rules of each grouping that it makes."""

    def __init__(self, binned: Ints, y: Floats, min_support: float) -> None:
        self.binned, self.y, self.votes = np.asfortranarray(binned), y, borda_votes(y)
        self.min_support = min_support
        self.best_confidence = np.zeros(len(y))
        no_conditions = np.empty((0, MAX_CONDITIONS), np.int32)
        invalid_positions = np.empty((0, y.shape[1]), np.int16)
        self.found = [
            Rules(no_conditions, no_conditions, invalid_positions, np.empty(0), np.empty(0))
        ]

    def refine(self, parent: _Grouping, attribute: int) -> _Grouping:
        """Part the groups of `parent` by one more attribute."""
        attributes, rows = (*parent.attributes, attribute), parent.rows
        group, keys = pd.factorize(parent.group << 32 | self.binned[rows, attribute])
        votes, similarity, member = _tally(self.y, self.votes, rows, group, len(keys))
        sizes = np.bincount(group)
        support = (similarity / len(self.y)).round(DECIMALS)
        confidence = np.where(support >= self.min_support, similarity / sizes, 0).round(DECIMALS)

        # A rule no more confident than a shorter one inside it would never be the best.
        new = confidence > parent.confidence[member]
        padded = np.resize(attributes, MAX_CONDITIONS).astype(np.int32)
        conditions = np.tile(padded, (new.sum(), 1))
        bins = self.binned[rows[member[new], None], conditions]
        positions = strict_positions(votes[new]).astype(np.int16)
        self.found.append(Rules(conditions, bins, positions, confidence[new], support[new]))

        reached = np.maximum(parent.confidence, confidence[group])
        self.best_confidence[rows] = np.maximum(self.best_confidence[rows], reached)
        promise = round(parent.promise + (reached - parent.confidence).sum(), DECIMALS)
        unfinished = (sizes / len(self.y) >= self.min_support)[group] & (reached < 1)
        return _Grouping(
            attributes, rows[unfinished], group[unfinished], reached[unfinished], promise
        )

    def confident_rules(self) -> Rules:
        rules = Rules(*map(np.concatenate, zip(*self.found, strict=True)))
        for step in range(CONFIDENCE_STEPS, -1, -1):
            least = step / CONFIDENCE_STEPS
            if (self.best_confidence >= least).sum() >= COVERAGE * len(self.y):
                break
        rules = rules.take(rules.confidence >= least)
        return rules.take(np.lexsort((-rules.support, -rules.confidence)))


@kernel
def _tally(
    y: Floats, votes: Floats, rows: Ints, group: Ints, groups: int
) -> tuple[Floats, Floats, Ints]:
    """Each group's votes, its rows' summed similarity to them, and one member's index in `rows`."""
    totals, similarity = np.zeros((groups, y.shape[1])), np.zeros(groups)
    member = np.zeros(groups, np.intp)
    for index, row in enumerate(rows):
        member[group[index]] = index
        for label in range(y.shape[1]):
            totals[group[index], label] += votes[row, label]
    for index, row in enumerate(rows):
        similarity[group[index]] += _similarity(y[row], totals[group[index]])
    return totals, similarity, member


@kernel
def _similarity(positions: Floats, votes: Floats) -> float:
    """Kendall tau over the pairs that `positions` orders, or 0 if it is negative."""
    ordered = concordant = 0
    for b in range(len(positions)):
        for a in range(b):
            before, after = positions[a] < positions[b], positions[a] > positions[b]
            ahead = votes[a] >= votes[b]
            ordered += before | after
            concordant += (before & ahead) | (after & (not ahead))
    return max(0.0, 2 * concordant / ordered - 1)
