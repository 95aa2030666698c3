"""The example tables, and public files as their authors saved them."""

import runpy

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_equal
from paths import ROOT

from mlplr.datasets.from_table.options import ReadOptions
from mlplr.datasets.from_table.reading import read_dataset
from mlplr.errors import InputError

DATA = ROOT / "data"
HIGH = {"scores": "yield *", "best": "high"}


def test_the_example_tables_are_what_their_script_makes(tmp_path):
    runpy.run_path(str(DATA / "make_reactions.py"))["main"](tmp_path)
    for name in ("reactions.csv", "new-reactions.csv", "screen.csv", "new-screen.csv"):
        assert (tmp_path / name).read_text("utf-8") == (DATA / name).read_text("utf-8")
    data = read_dataset(DATA / "reactions.csv", ReadOptions(**HIGH))
    assert (data.X.shape, data.y.shape, data.ids[6]) == ((120, 6), (120, 5), "007")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("iris_dense.txt", {}),
        ("iris_dense.xarff", {}),
        ("iris-ranking-column.txt", {}),
        ("iris-ranking-and-ranks.txt", {}),
        ("iris-counts-line.csv", {}),
        ("iris_dense.xls", {"ranks": "last:3"}),
    ],
)
def test_iris(kebi_dir, samples_dir, name, options):
    rows = pd.read_csv(kebi_dir / "iris.csv", header=None)
    y = [[text.split(">").index(f"L{label}") + 1 for label in (1, 2, 3)] for text in rows[4]]
    data = read_dataset(samples_dir / name, ReadOptions(**options))
    assert_equal(data.y, y)
    assert_allclose(data.X, rows.iloc[:, :4], atol=1e-5)


def test_ties(samples_dir):
    assert_equal(read_dataset(samples_dir / "iris-ties.csv", ReadOptions()).y[0], [1, 2, 2])


def test_algae(samples_dir):
    with pytest.raises(InputError, match="--letters"):
        read_dataset(samples_dir / "algae.txt", ReadOptions())
    data = read_dataset(samples_dir / "algae.txt", ReadOptions(letters=True))
    assert (data.X.shape, data.X.select_dtypes("number").shape[1]) == ((316, 11), 8)
    assert_equal(data.y[0], [3, 3, 3, 3, 1, 2, 3])


def test_yields_are_the_same_wide_and_long(samples_dir):
    wide = read_dataset(samples_dir / "deoxyfluorination-wide.csv", ReadOptions(**HIGH))
    options = ReadOptions(scores="yield", best="high", label_column="condition")
    long = read_dataset(samples_dir / "deoxyfluorination-long.csv", options)
    assert (wide.X.shape, wide.y.shape) == ((32, 19), (32, 20))
    for part in ("checksum", "label_names", "feature_names", "ids"):
        assert getattr(long, part) == getattr(wide, part)


def test_the_catalogue_needs_no_options_and_logs_no_warning(kebi_dir, caplog):
    for source in pd.read_csv(kebi_dir / "SOURCES.csv").itertuples():
        data = read_dataset(kebi_dir / source.file, ReadOptions())
        assert data.X.shape == (source.instances, source.attributes)
        assert (np.sort(data.y) == np.arange(1, source.labels + 1)).all()
    assert not caplog.text
