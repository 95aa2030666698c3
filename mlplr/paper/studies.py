"""Load the paper's datasets, and define its studies: which methods to cross-validate on them."""

from collections.abc import Iterable
from typing import Any

from mlplr._names import match_name
from mlplr.analysis.published import APPROACHES
from mlplr.datasets import Dataset, load_dataset
from mlplr.datasets.catalogue.download import DataFolder, Unavailable
from mlplr.datasets.catalogue.entries import GROUPS
from mlplr.datasets.loading import expand_groups, load
from mlplr.experiments.method import parse_methods
from mlplr.experiments.study import Study

# The points of the learning curves in Figure 1b.
EPOCHS = (1, 2, 3, 5, 10, 20, 30, 50, 70, 100)


def available_datasets(names: list[str], folder: DataFolder) -> tuple[list[Dataset], str | None]:
    """Load datasets of the paper, in its order, and return them with a note on any missing ones.

    A dataset in `names` that cannot be loaded is an error. Without `names`, all the available ones
    are loaded, and the note names the rest.
    """
    paper_names = GROUPS["paper"]
    requested = [match_name(name, paper_names, "paper dataset") for name in expand_groups(names)]
    if requested:
        return [load(name, {}, folder) for name in paper_names if name in requested], None

    datasets = []
    reason_by_name = {}
    for name in paper_names:
        try:
            datasets.append(load(name, {}, folder))
        except Unavailable as error:
            reason_by_name[name] = error.reason
    if not reason_by_name:
        return datasets, None
    distinct_reasons = dict.fromkeys(reason_by_name.values())
    note = (
        f"{len(reason_by_name)} of the paper's {len(paper_names)} datasets are missing, because "
        f"{' and '.join(distinct_reasons)}: {', '.join(reason_by_name)}. To get them, run "
        "'mlplr datasets fetch' when online, or point MLPLR_DATA_DIR at a folder that holds them."
    )
    return datasets, note


def study_of(datasets: list[Dataset], methods: Iterable[str], protocol: dict[str, Any]) -> Study:
    """Return a study of the named methods. `protocol` may set its folds, repeats and seed."""
    return Study(datasets, parse_methods(methods, {}), **protocol)


def epoch_study(protocol: dict[str, Any]) -> Study:
    """Return the study of Figure 1b: the paper's six MLPs on iris, at each number of `EPOCHS`."""
    methods = [f"{approach}(epochs={epochs})" for approach in APPROACHES for epochs in EPOCHS]
    return study_of([load_dataset("iris")], methods, protocol)
