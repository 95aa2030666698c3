"""Label pairs, in which unlike models can be compared and averaged.

An array of pairs has a column for each two labels a < b, in the order of `numpy.triu_indices`,
and speaks of a preceding b. One of three outcomes is rows x 3 x pairs: a precedes b, the two tie,
and b precedes a.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from scipy.special import expit, logit

from mlplr._arrays import Floats

# Log-odds are multiplied by this before they vote: see `majority_scores`.
SHARPNESS = 8


def pair_differences(scores: Floats) -> Floats:
    """The first label's score less the second's."""
    first, second = np.triu_indices(scores.shape[1], 1)
    return scores[:, first] - scores[:, second]


def outcomes(y: Floats) -> Floats:
    """1 where the first label precedes the second, 0 where it follows, 1/2 for a tie, else NaN."""
    won: Floats = (1 - np.sign(pair_differences(y))) / 2
    return won


def three_class_outcomes(y: Floats) -> Floats:
    """1 for what came of each pair. All three are 0 where a label is not observed."""
    lead = pair_differences(y)
    return np.stack([lead < 0, lead == 0, lead > 0], axis=1).astype(np.float32)


def outcome_rates(y: Floats) -> Floats:
    """3 x pairs, over all rows. Two imagined rows, which tie as often as others do, fill gaps."""
    counts = np.hstack(
        [
            [
                compare(y[:, [a]], y[:, a + 1 :]).sum(axis=0)
                for compare in (np.less, np.equal, np.greater)
            ]
            for a in range(y.shape[1])
        ],
        dtype=float,
    )
    tied = counts[1].sum() / max(counts.sum(), 1)
    counts += np.array([[1 - tied], [2 * tied], [1 - tied]])
    return np.asarray(counts / np.sum(counts, axis=0))


def half_tie_log_odds(chances: Floats) -> Floats:
    """From the chances of three outcomes, the log-odds in which a tie counts half."""
    return log_odds(chances[:, 0] + chances[:, 1] / 2)


def pair_targets(y: Floats, scores: Floats | None) -> Iterator[tuple[Floats, Floats]]:
    """Pair by pair, each row's outcome and what is at stake: 1, or else the gap in `scores`.

    The stakes average 1 over the rows that have any (Xu et al. 2012, SATzilla 2011).
    """
    for pair in combinations(range(y.shape[1]), 2):
        won = outcomes(y[:, pair])[:, 0]
        stakes = (
            np.isfinite(won) if scores is None else np.abs(pair_differences(scores[:, pair])[:, 0])
        )
        stakes = np.nan_to_num(stakes.astype(np.float64))
        yield won, stakes / stakes[stakes > 0].mean() if stakes.any() else stakes


def log_odds(probability: Floats) -> Floats:
    """Finite even for 0 and 1."""
    odds: Floats = logit(np.clip(probability, 1e-12, 1 - 1e-12))
    return odds


def three_class_logits(probabilities: Floats) -> Floats:
    """Return finite logits for win, tie and loss probabilities."""
    return np.asarray(np.log(np.maximum(probabilities, 1e-12)))


def pair_matrix(odds: Floats, labels: int) -> Floats:
    """Log-odds of pairs as rows x k x k, with 0 on the diagonal."""
    first, second = np.triu_indices(labels, 1)
    matrix = np.zeros((len(odds), labels, labels))
    matrix[:, first, second], matrix[:, second, first] = odds, -odds
    return matrix


def expected_wins(odds: Floats, labels: int) -> Floats:
    """How many labels each label is expected to precede."""
    wins: Floats = expit(pair_matrix(odds, labels)).sum(axis=2) - 0.5
    return wins


def majority_scores(odds: Floats, labels: int) -> Floats:
    """Nearly the number of labels that each label is more likely than not to precede.

    Kendall's tau is highest when every pair goes its likelier way. Expected wins can overrule a
    pair on account of third labels, and whole votes would tie in a cycle, so this lies between.
    """
    return expected_wins(SHARPNESS * odds, labels)
