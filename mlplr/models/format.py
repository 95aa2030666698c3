"""Save and load the model file: a zip archive of one JSON description and NumPy arrays.

`mlplr.models.serialization` turns a ranker into those, and `mlplr._stored` lists the dataclasses
that a ranker may hold.
"""

import json
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np
from sklearn.utils.validation import check_is_fitted

from mlplr import __version__
from mlplr.errors import InputError
from mlplr.io.writing import replacing
from mlplr.models.checks import check_model
from mlplr.models.serialization import NewerModelError, decode, encode
from mlplr.rankers.base.ranker import LabelRanker

FORMAT = 3  # The version that this release writes. It also reads all earlier ones.
_DESCRIPTION_FILE = "model.json"


def save_model(ranker: LabelRanker, path: str | Path) -> None:
    """Save a fitted ranker as plain data, for `load_model` or ``mlplr predict``.

    The write is atomic: if it fails, a file that was already at `path` is left as it was.

    Parameters
    ----------
    ranker : LabelRanker
        One of mlplr's own rankers, fitted. Its preprocessing, and the names of its features and
        labels, are saved with it.
    path : str or Path
        The file to write.

    Raises
    ------
    InputError
        If the ranker is, or wraps, a class that is not mlplr's own. Use `pickle` for those.

    Examples
    --------
    >>> from mlplr import TreeRanker, load_dataset, load_model, save_model
    >>> data = load_dataset("iris")
    >>> save_model(TreeRanker(min_split=10).fit(data.X, data.y), "iris.mlplr")
    >>> load_model("iris.mlplr")
    TreeRanker(min_split=10)
    """
    check_is_fitted(ranker)
    arrays: dict[str, Any] = {}
    description = {"format": FORMAT, "mlplr": __version__, "model": encode(ranker, arrays)}
    # A bare ZipInfo carries no time of writing, so that one model always gives the same bytes.
    with replacing(Path(path)) as stream, ZipFile(stream, "w") as archive:
        archive.writestr(ZipInfo(_DESCRIPTION_FILE), json.dumps(description), ZIP_DEFLATED)
        for file_name, array in arrays.items():
            entry = ZipInfo(file_name)
            entry.compress_type = ZIP_DEFLATED
            with archive.open(entry, "w", force_zip64=True) as entry_stream:
                np.save(entry_stream, array, allow_pickle=False)


def load_model(path: str | Path) -> LabelRanker:
    """Load a ranker that `save_model` or ``mlplr train`` saved.

    Unlike unpickling, this runs no code from the file.

    Parameters
    ----------
    path : str or Path
        The model file, from this release or an earlier one.

    Returns
    -------
    ranker : LabelRanker
        The fitted ranker.

    Raises
    ------
    InputError
        If the file is damaged, is no model file, or needs a newer release.

    Examples
    --------
    >>> from mlplr import TreeRanker, load_dataset, load_model, save_model
    >>> data = load_dataset("iris")
    >>> save_model(TreeRanker().fit(data.X, data.y), "iris.mlplr")
    >>> load_model("iris.mlplr").predict(data.X[:1])
    array([[1, 2, 3]])
    """
    # The file is opened outside the `try`, so that a missing one raises the usual OSError.
    with Path(path).open("rb") as stream:
        try:
            with ZipFile(stream) as archive:
                description = json.loads(archive.read(_DESCRIPTION_FILE))
                if description["format"] > FORMAT:
                    raise NewerModelError(f"format {description['format']}")
                ranker: LabelRanker = decode(description["model"], archive)
            check_model(ranker)
        except NewerModelError as error:
            raise InputError(f"{path} is from a newer mlplr ({error}): upgrade mlplr") from error
        except MemoryError as error:
            raise InputError(
                f"{path} is damaged, or too large for this machine's memory"
            ) from error
        except Exception as error:  # A damaged file may raise an exception of any type.
            raise InputError(
                f"{path} is cut short, damaged or not a model: copy it again, or make one with "
                "'mlplr train'"
            ) from error
    return ranker
