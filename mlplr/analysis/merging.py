"""Several results files as one."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from mlplr.errors import InputError
from mlplr.results.schema import ADDED, COLUMNS, KEY, SCORES

_TERMS = {"split": "split", "checksum": "data", "folds": "number of folds", "seed": "seed"}


def merged(files: Mapping[Path, pd.DataFrame]) -> pd.DataFrame:
    """A row that two files hold counts once. They must agree on it, and on each dataset's folds."""
    if len(files) == 1:
        return next(iter(files.values()))
    rows = pd.concat([own[list(COLUMNS)].assign(file=str(path)) for path, own in files.items()])
    for term, wording in _TERMS.items():
        if clash := _clash(rows, ["dataset"], [term]):
            (dataset,), names = clash
            raise InputError(
                f"{names} differ in the {wording} of {dataset}, so their scores cannot be "
                "compared: run the methods on the same folds"
            )
    if clash := _clash(rows, KEY, [name for name in SCORES if name not in ADDED]):
        (dataset, method, *_), names = clash
        raise InputError(f"{names} have other scores for {method} on {dataset}: give only one")
    # Older formats leave these empty.
    fullest_last = rows.reset_index(drop=True).sort_values(["test_digest", "seal", "alias"])
    distinct = fullest_last.drop_duplicates(KEY, keep="last")
    return distinct.sort_index(ignore_index=True).drop(columns="file")


def _clash(rows: pd.DataFrame, key: list[str], values: list[str]) -> tuple[list[str], str] | None:
    """The first key that has two sets of values, and the two files that hold them."""
    kinds = rows.drop_duplicates([*key, *values])
    if (twice := kinds[kinds.duplicated(key, keep=False)].sort_values(key, kind="stable")).empty:
        return None
    return list(twice[key].iloc[0]), " and ".join(twice["file"].iloc[:2])
