"""Mine label ranking association rules (de Sa, Soares, Jorge, Azevedo and Costa 2011).

A set of features partitions the rows into groups that share its bins, and each group gives one
rule: "if these bins, then the group's consensus ranking". A row's similarity to that ranking is
Kendall's tau, or 0 if that is negative. A rule's confidence is the mean similarity of its group,
and its support is that group's summed similarity divided by the number of training rows.

As in APRIORI, the sets grow by one feature at a time, and a group too small to support a rule is
not split further. Unlike in APRIORI, this is a beam search: of each length it tries only the
extensions of the sets that give the rows the most confidence.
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
# The minimum confidence falls from 1, in this many steps, until rules cover this share of the rows.
CONFIDENCE_STEPS = 20
MIN_COVERAGE = 0.95
# Sums are rounded to this many decimals, so that the order of their terms decides no tie.
DECIMALS = 9


class Rules(NamedTuple):
    """A table of rules. Rule r matches a row if each of `features[r]` lies in its `bins[r]`."""

    features: Ints  # (n_rules, MAX_CONDITIONS). A short rule repeats conditions to fill its row.
    bins: Ints  # (n_rules, MAX_CONDITIONS)
    positions: Ints  # (n_rules, n_labels): the ranking that each rule predicts
    confidence: Floats  # (n_rules,)
    support: Floats  # (n_rules,)

    def take(self, index: Ints | Mask) -> "Rules":
        """Return the rules that `index` selects."""
        return Rules._make(column[index] for column in self)


class _Partition(NamedTuple):
    """The rows that a longer rule could still improve on, grouped by the bins of some features."""

    features: tuple[int, ...]
    rows: Ints
    group: Ints  # the group of each of `rows`
    confidence: Floats  # of each row's best rule, here or in the partitions that led here
    total_confidence: float  # that confidence, summed over all training rows and not only `rows`


def mine_rules(binned: Ints, y: Floats, min_support: float) -> Rules:
    """Return the rules, best first: by confidence, and then by support.

    `binned` holds each value's bin, of shape (n_samples, n_features). Each row of `y` must order
    at least one pair of labels.
    """
    n_samples = len(y)
    miner = _Miner(binned, y, min_support)
    all_rows = _Partition(
        features=(),
        rows=np.arange(n_samples),
        group=np.zeros(n_samples, np.intp),
        confidence=np.zeros(n_samples),
        total_confidence=0.0,
    )
    varying = [feature for feature, column in enumerate(binned.T) if (column != column[:1]).any()]
    beam = _best_partitions(miner.refine(all_rows, feature) for feature in varying)
    best_features = [partition.features[0] for partition in beam]
    for _ in range(MAX_CONDITIONS - 1):
        extensions = islice(_extensions(beam, best_features), SETS_PER_LENGTH)
        beam = _best_partitions(miner.refine(parent, feature) for parent, feature in extensions)
    return miner.confident_rules()


def _best_partitions(partitions: Iterable[_Partition]) -> list[_Partition]:
    return heapq.nlargest(SETS_PER_LENGTH, partitions, key=lambda p: p.total_confidence)


def _extensions(beam: list[_Partition], features: list[int]) -> Iterator[tuple[_Partition, int]]:
    """Yield each longer set of features once, as a parent partition and the feature to add."""
    seen = set()
    for parent in beam:
        if not len(parent.rows):
            continue
        for feature in features:
            longer_set = frozenset((*parent.features, feature))
            if feature not in parent.features and longer_set not in seen:
                seen.add(longer_set)
                yield parent, feature


class _Miner:
    """A search that partitions the training rows, and collects the rules of their groups."""

    def __init__(self, binned: Ints, y: Floats, min_support: float) -> None:
        self.binned = np.asfortranarray(binned)  # It is read one column at a time.
        self.y = y
        self.votes = borda_votes(y)
        self.min_support = min_support
        self.best_confidence = np.zeros(len(y))  # of any rule so far that matches each row
        no_rules = Rules(
            features=np.empty((0, MAX_CONDITIONS), np.int32),
            bins=np.empty((0, MAX_CONDITIONS), np.int32),
            positions=np.empty((0, y.shape[1]), np.int16),
            confidence=np.empty(0),
            support=np.empty(0),
        )
        self.rule_tables = [no_rules]

    def refine(self, parent: _Partition, feature: int) -> _Partition:
        """Split the groups of `parent` by one more feature, and collect the new groups' rules."""
        n_samples = len(self.y)
        features = (*parent.features, feature)
        rows = parent.rows
        # One integer holds both the parent's group, in its upper half, and the bin.
        keys = (parent.group << 32) | self.binned[rows, feature]
        group, distinct_keys = pd.factorize(keys)
        sizes = np.bincount(group)
        votes, similarity, example = _sum_groups(
            self.y, self.votes, rows, group, len(distinct_keys)
        )
        support = (similarity / n_samples).round(DECIMALS)
        confidence = np.where(support >= self.min_support, similarity / sizes, 0).round(DECIMALS)

        # A rule is useless unless it is more confident than the shorter rules that it extends.
        is_useful = confidence > parent.confidence[example]
        example_rows = rows[example[is_useful]]
        padded_features = np.resize(features, MAX_CONDITIONS).astype(np.int32)
        rule_features = np.tile(padded_features, (len(example_rows), 1))
        rules = Rules(
            features=rule_features,
            bins=self.binned[example_rows[:, None], rule_features],
            positions=strict_positions(votes[is_useful]).astype(np.int16),
            confidence=confidence[is_useful],
            support=support[is_useful],
        )
        self.rule_tables.append(rules)

        row_confidence = np.maximum(parent.confidence, confidence[group])
        self.best_confidence[rows] = np.maximum(self.best_confidence[rows], row_confidence)
        gain = (row_confidence - parent.confidence).sum()
        is_large_enough = sizes / n_samples >= self.min_support
        may_improve = is_large_enough[group] & (row_confidence < 1)
        return _Partition(
            features=features,
            rows=rows[may_improve],
            group=group[may_improve],
            confidence=row_confidence[may_improve],
            total_confidence=round(parent.total_confidence + gain, DECIMALS),
        )

    def confident_rules(self) -> Rules:
        """Return the collected rules that reach the minimum confidence, best first."""
        columns = zip(*self.rule_tables, strict=True)
        rules = Rules._make(np.concatenate(column) for column in columns)
        for step in range(CONFIDENCE_STEPS, -1, -1):
            min_confidence = step / CONFIDENCE_STEPS
            n_covered = (self.best_confidence >= min_confidence).sum()
            if n_covered >= MIN_COVERAGE * len(self.y):
                break
        rules = rules.take(rules.confidence >= min_confidence)
        best_first = np.lexsort((-rules.support, -rules.confidence))
        return rules.take(best_first)


@kernel
def _sum_groups(
    y: Floats, votes: Floats, rows: Ints, group: Ints, n_groups: int
) -> tuple[Floats, Floats, Ints]:
    """Return each group's total votes, its rows' total similarity to them, and one of its rows.

    The shapes are (n_groups, n_labels), (n_groups,) and (n_groups,). The last indexes `rows`.
    """
    n_labels = y.shape[1]
    total_votes = np.zeros((n_groups, n_labels))
    similarity = np.zeros(n_groups)
    example = np.zeros(n_groups, np.intp)
    for index, row in enumerate(rows):
        example[group[index]] = index
        for label in range(n_labels):
            total_votes[group[index], label] += votes[row, label]
    for index, row in enumerate(rows):
        similarity[group[index]] += _similarity(y[row], total_votes[group[index]])
    return total_votes, similarity, example


@kernel
def _similarity(positions: Floats, votes: Floats) -> float:
    """Return Kendall's tau over the pairs that `positions` orders, or 0 if it is negative."""
    n_ordered = n_concordant = 0
    for b in range(len(positions)):
        for a in range(b):
            precedes = positions[a] < positions[b]
            follows = positions[a] > positions[b]
            is_voted_ahead = votes[a] >= votes[b]
            # Unlike `and` and `or`, the operators & and | compile without branches.
            n_ordered += precedes | follows
            n_concordant += (precedes & is_voted_ahead) | (follows & (not is_voted_ahead))
    return max(0.0, 2 * n_concordant / n_ordered - 1)
