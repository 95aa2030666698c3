"""Select datasets and methods by the names given to `--dataset` and `--method`.

Each requested item is one name, or a list of names with commas. Letter case is ignored.
"""

from collections.abc import Mapping, Sequence

from mlplr._names import match_name, split_lists
from mlplr.analysis.published import dataset_groups


def select_datasets(requested: Sequence[str], available: list[str]) -> list[str]:
    """Return the requested datasets in the order given, or all if none is requested.

    The name of a group, such as `paper`, stands for those of its datasets that are available.
    """
    groups = dataset_groups()
    selected = []
    for name in split_lists(requested, available):
        group = groups.get(name.casefold(), [])
        members = [dataset for dataset in group if dataset in available]
        if members:
            selected.extend(members)
        else:
            selected.append(match_name(name, available, "dataset"))
    return _without_duplicates(selected) or available


def select_methods(
    requested: Sequence[str], available: list[str], aliases: Mapping[str, str]
) -> list[str]:
    """Return the requested methods in the order given, or all if none is requested.

    `aliases` maps methods to their short names, by which they may be requested too.
    """
    method_by_name = {method: method for method in available}
    for method in available:
        if method in aliases:
            method_by_name[aliases[method]] = method
    selected = []
    for name in split_lists(requested, method_by_name):
        known_name = match_name(name, method_by_name, "method")
        selected.append(method_by_name[known_name])
    return _without_duplicates(selected) or available


def _without_duplicates(names: list[str]) -> list[str]:
    return list(dict.fromkeys(names))
