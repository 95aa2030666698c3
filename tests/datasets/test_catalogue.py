"""The named datasets are what the catalogue says that they are."""

import shutil

import numpy as np
import pytest

from mlplr import InputError, load_dataset
from mlplr.analysis.published import dataset_groups, tau_x_dataset_sets
from mlplr.datasets.catalogue.entries import BUILT_IN, CATALOGUE, GROUPS


@pytest.mark.parametrize("name", CATALOGUE)
def test_each_dataset_has_its_listed_shape_and_complete_rankings(name, data_dir, caplog):
    dataset = load_dataset(name)
    entry = CATALOGUE[name]
    assert (dataset.name, dataset.X.shape) == (name, (entry.n_samples, entry.n_features))
    assert len(dataset.label_names) == entry.n_labels
    assert np.isfinite(dataset.y).all()
    if entry.group in ("paper", "yeast"):
        assert dataset.label_names == [f"L{label + 1}" for label in range(entry.n_labels)]
        assert (np.sort(dataset.y) == np.arange(1, entry.n_labels + 1)).all()
    assert not caplog.text


def test_the_groups_are_those_of_the_published_figures():
    assert {group: sorted(names) for group, names in dataset_groups().items()} == {
        group: sorted(names) for group, names in GROUPS.items()
    }
    small = [name for name in GROUPS["plr"] if CATALOGUE[name].n_samples < 1500]
    assert small in tau_x_dataset_sets().values()


def test_only_the_published_scenario_has_its_name(data_dir, tmp_path):
    folder = shutil.copytree(data_dir / "aslib" / "MIP-2016", tmp_path / "MIP-2016")
    assert load_dataset(folder).name == "MIP-2016"
    (folder / "cv.arff").chmod(0o644)
    with (folder / "cv.arff").open("a", encoding="utf-8") as folds:
        folds.write("% edited")
    assert load_dataset(folder).name == "./MIP-2016"


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_rebuilt_datasets_are_kebis(name, kebi_dir):
    rebuilt = load_dataset(name)
    published = load_dataset(kebi_dir / f"{name}.csv")
    assert np.array_equal(rebuilt.y, published.y)
    np.testing.assert_allclose(rebuilt.X, published.X, atol=2.1e-6)
    assert published.name == f"{name}.csv"


def test_names_ignore_case_and_near_misses_get_a_suggestion():
    assert load_dataset("IRIS").X.shape == (150, 4)
    with pytest.raises(InputError, match=r"'vowl'.*'vowel'"):
        load_dataset("vowl")


def test_reading_options_do_not_apply_to_the_catalogue():
    with pytest.raises(InputError, match=r"iris.*ignore"):
        load_dataset("iris", ignore="A1")
