"""What the paper runs: its datasets, and its methods on them."""

from collections.abc import Iterable
from typing import Any

from mlplr.analysis.published import APPROACHES
from mlplr.datasets import Dataset, load_dataset
from mlplr.datasets.catalogue.download import DataFolder, Unavailable
from mlplr.datasets.catalogue.entries import GROUPS
from mlplr.datasets.loading import expand_groups, load
from mlplr.errors import match_name
from mlplr.experiments.method import parse_methods
from mlplr.experiments.study import Study

EPOCHS = (1, 2, 3, 5, 10, 20, 30, 50, 70, 100)


def available_datasets(names: list[str], folder: DataFolder) -> tuple[list[Dataset], str | None]:
    """The datasets asked for; or all of the paper's that can be had, and a note on the rest."""
    paper = GROUPS["paper"]
    asked = [match_name(name, paper, "paper dataset") for name in expand_groups(names)]
    datasets, reasons = [], {}
    for name in [name for name in paper if name in asked or not asked]:
        try:
            datasets.append(load(name, {}, folder))
        except Unavailable as error:
            if asked:
                raise
            reasons[name] = error.reason
    if not reasons:
        return datasets, None
    return datasets, (
        f"{len(reasons)} of the paper's {len(paper)} datasets are missing, because "
        f"{' and '.join(dict.fromkeys(reasons.values()))}: {', '.join(reasons)}. To get them, run "
        "'mlplr datasets fetch' when online, or point MLPLR_DATA_DIR at a folder that holds them."
    )


def study_of(datasets: list[Dataset], methods: Iterable[str], protocol: dict[str, Any]) -> Study:
    return Study(datasets, parse_methods(methods, {}), **protocol)


def epoch_study(protocol: dict[str, Any]) -> Study:
    methods = [f"{approach}(epochs={epochs})" for approach in APPROACHES for epochs in EPOCHS]
    return study_of([load_dataset("iris")], methods, protocol)
