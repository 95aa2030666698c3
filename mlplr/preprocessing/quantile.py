"""Evening out an attribute that a few huge values rule: a mark for "no data", or a heavy tail.

The z-scores of such an attribute put most rows next to one another. Its normal scores do not, as
they depend on the order of the values alone.
"""

import numpy as np
from scipy.special import ndtr, ndtri

from mlplr._arrays import Floats

KNOTS = 65
# Of a normal attribute, z-scores and normal scores rise at the same pace. This is too slow a pace.
CRAMPED = 0.2
MAX_SHARE = 0.05  # Or the one step up to a mark that fills most rows would decide.


def fit_quantile_transform(values: Floats, gain: float) -> Floats | None:
    """Some of the values over their normal scores, or None if the z-scores will do.

    gain: the inverse of the values' deviation.
    """
    values = np.sort(values[~np.isnan(values)])
    if not gain or len(values) < 10:
        return None
    reach = ndtri(1 - 0.5 / len(values))
    knots = np.unique(values[(ndtr(np.linspace(-reach, reach, KNOTS)) * len(values)).astype(int)])
    places = (values.searchsorted(knots) + values.searchsorted(knots, "right")) / (2 * len(values))
    levels = ndtri(places)
    paces = np.diff(knots * gain) / np.diff(levels)
    shares = np.diff(places).clip(max=MAX_SHARE)
    if np.quantile(paces, 0.5, weights=shares, method="inverted_cdf") > CRAMPED:
        return None
    scores = np.interp(values, knots, levels)
    return np.stack([knots, (levels - scores.mean()) / scores.std()])
