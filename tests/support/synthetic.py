"""Seeded data for tests."""

import numpy as np
import pandas as pd

from mlplr import Dataset, LabelwiseRanker
from mlplr.rankers.fitting.folds import seeded
from mlplr.rankers.registry import METHODS, load_estimator
from mlplr.rankings.positions import scores_to_ranks


def rankings(
    n_samples=120, n_features=4, n_labels=5, *, noise=0.3, ties=False, unobserved=0.0, seed=0
):
    """Return features, and the positions that noisy linear scores of them give."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_samples, n_features))
    scores = X @ rng.normal(size=(n_features, n_labels))
    scores += noise * rng.normal(size=(n_samples, n_labels))
    if ties:
        scores = scores.round()
    scores[rng.random(scores.shape) < unobserved] = np.nan
    return X, scores_to_ranks(scores)


def table_with_text(rows=80, seed=0):
    """DataFrames in which a text column and a number with missing values decide the ranking."""
    rng = np.random.default_rng(seed)
    kind, size = rng.integers(3, size=rows), rng.normal(size=rows)
    scores = 2.0 * np.eye(3)[kind] + np.outer(size, [0.5, 0, -0.5])
    X = pd.DataFrame({"kind": np.array(["acid", "base", "salt"])[kind], "size": size, "fixed": 7.0})
    X.loc[::11, "size"], X.loc[::17, "kind"] = np.nan, None
    X.index = pd.Index([f"{row:03}" for row in range(rows)], name="id")
    return X, pd.DataFrame(scores_to_ranks(scores), X.index, ["hot", "cold", "a>b"])


def quick_ranker(name):
    """A seeded ranker, by the name of a method or a class, set to train fast."""
    if name == "TunedRanker":
        return load_estimator(name)(quick_ranker("CA"), search_space={"hidden": (2, 3)})
    ranker = load_estimator(name)(**(METHODS[name].fixed if name in METHODS else {}))
    if isinstance(ranker, LabelwiseRanker):
        ranker.set_params(trees=10)
    return seeded(ranker, 0)


def scored_dataset(rows=60, seed=0, **fields):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 2))
    scores = X @ [[1, 0, -1], [0, 1, 0.5]] + 0.3 * rng.normal(size=(rows, 3))
    return Dataset("toy", X, scores_to_ranks(scores), ["p", "q"], list("abc"), scores, **fields)


def screen(n_rows=16, missing=0.0, seed=0, **fields):
    """A dataset of 4 ligands in 2 solvents. A row likes ligands whose size is near its own."""
    rng = np.random.default_rng(seed)
    labels = pd.DataFrame(
        {
            "ligand": np.repeat(list("pqrs"), 2),
            "solvent": ["wet", "dry"] * 4,
            "size": np.repeat([-1.5, -0.5, 0.5, 1.5], 2),
        }
    )
    labels.index = labels["ligand"] + "/" + labels["solvent"]
    X = rng.normal(size=(n_rows, 2))
    thirst = rng.normal(size=(n_rows, 1))  # No feature shows it.
    scores = 50 + 8 * X[:, :1] * labels["size"].to_numpy()
    scores += 6 * thirst * np.where(labels["solvent"] == "wet", 1, -1)
    scores += rng.normal(size=scores.shape)
    scores[rng.random(scores.shape) < missing] = np.nan
    y = scores_to_ranks(scores)
    names = list(labels.index)
    return Dataset("screen", X, y, ["bulk", "mass"], names, scores, label_features=labels, **fields)
