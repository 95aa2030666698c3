"""Pickles of earlier releases still open, and predict as they did."""

import io
import pickle
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from paths import FIXTURES
from sklearn.base import clone

import mlplr

ARCHIVES = sorted(FIXTURES.glob("pickles-*.zip"))


def read_member(archive, name):
    with ZipFile(archive) as opened:
        return opened.read(name)


def ranker_names(archive):
    with ZipFile(archive) as opened:
        return [Path(name).stem for name in opened.namelist() if name.endswith(".pickle")]


@pytest.mark.parametrize(
    ("archive", "name"),
    [(archive, name) for archive in ARCHIVES for name in ranker_names(archive)],
    ids=lambda value: getattr(value, "stem", value),
)
def test_a_released_pickle_predicts_as_it_did(archive, name, tmp_path):
    rows = pd.read_csv(io.BytesIO(read_member(archive, "rows.csv")))
    ranker = pickle.loads(read_member(archive, f"{name}.pickle"))
    copies = [ranker, pickle.loads(pickle.dumps(ranker))]
    if not name.endswith("theirs"):  # A third-party ranker cannot go into a model file.
        mlplr.save_model(ranker, tmp_path / "model")
        copies.append(mlplr.load_model(tmp_path / "model"))
    for method, expected in np.load(io.BytesIO(read_member(archive, f"{name}.npz"))).items():
        for copy in copies:
            np.testing.assert_allclose(getattr(copy, method)(rows), expected, atol=1e-4)
    assert repr(clone(ranker)) == repr(ranker)


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.stem)
def test_a_released_dataset_error_and_metric_open(archive):
    dataset, error, metric = pickle.loads(read_member(archive, "others.bin"))
    assert dataset.checksum == mlplr.load_dataset("iris").checksum
    assert len(mlplr.run_study(datasets=[dataset], methods=["constant"], jobs=1)) == 10
    assert isinstance(error, mlplr.InputError)
    assert metric is mlplr.kendall_tau


def test_every_release_has_fixtures():
    assert [len(ranker_names(archive)) for archive in ARCHIVES] == [14, 32, 36]
