"""Turn utilities and tie strengths into the win, tie and loss probabilities of Davidson (1970).

`mlplr.rankings.utilities` describes the model.
"""

import numpy as np

from mlplr._arrays import Floats, as_kernel_floats
from mlplr._jit import kernel


def davidson_outcomes(utilities: Floats, factor: float, tie_shift: float) -> Floats:
    """Return calibrated win, tie and loss probabilities, of shape (n_samples, 3, n_pairs).

    They are the softmax of the `utility_logits`, once those are multiplied by `factor` and
    `tie_shift` is added to the tie's. All of it is done in one array, since the pairs are many.
    """
    logits = _logits_below_largest(as_kernel_floats(utilities), factor, tie_shift)
    outcomes: Floats = np.exp(logits, out=logits)
    outcomes /= outcomes.sum(axis=1, keepdims=True)
    return outcomes


@kernel
def _logits_below_largest(utilities: Floats, factor: float, tie_shift: float) -> Floats:
    """Return each pair's three logits minus the largest of them, so that exp() cannot overflow."""
    n_samples, _, n_labels = utilities.shape
    logits = np.empty((n_samples, 3, n_labels * (n_labels - 1) // 2))
    for row in range(n_samples):
        utility, tie_strength = utilities[row, 0], utilities[row, 1]
        pair = 0
        for a in range(n_labels):
            for b in range(a + 1, n_labels):
                win = factor * (utility[a] - utility[b])
                tie = factor * (tie_strength[a] + tie_strength[b]) + tie_shift
                largest = max(abs(win), tie)
                logits[row, 0, pair] = win - largest
                logits[row, 1, pair] = tie - largest
                logits[row, 2, pair] = -win - largest
                pair += 1
    return logits
