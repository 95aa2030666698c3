"""The model file: a zip of NumPy arrays and one JSON description. Opening it runs no code."""

import json
from inspect import signature
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np
from sklearn.utils.validation import check_is_fitted

from mlplr import __version__
from mlplr._stored import STORED_CLASSES, Stored, restore
from mlplr.errors import InputError
from mlplr.io.writing import replacing
from mlplr.models.checks import check_model
from mlplr.rankers.base.ranker import LabelRanker
from mlplr.rankers.registry import ESTIMATORS, load_estimator

FORMAT = 3
_DESCRIPTION = "model.json"


def save_model(ranker: LabelRanker, path: str | Path) -> None:
    """Store a model as plain data, whole or not at all.

    ranker: one of mlplr's, fitted. Its preprocessing and its names are stored with it.
    path: the file to write.
    """
    check_is_fitted(ranker)
    arrays: dict[str, Any] = {}
    description = {"format": FORMAT, "mlplr": __version__, "model": _encode(ranker, arrays)}
    # Members carry no date, so that one model always gives the same bytes.
    with replacing(Path(path)) as stream, ZipFile(stream, "w") as archive:
        archive.writestr(ZipInfo(_DESCRIPTION), json.dumps(description), ZIP_DEFLATED)
        for name, array in arrays.items():
            member = ZipInfo(name)
            member.compress_type = ZIP_DEFLATED
            with archive.open(member, "w", force_zip64=True) as content:
                np.save(content, array, allow_pickle=False)


def load_model(path: str | Path) -> LabelRanker:
    """The fitted ranker that `save_model` or `mlplr train` stored. Opening it runs no code.

    path: the model file, from this release or an earlier one. One that is damaged is refused.
    """
    with Path(path).open("rb") as stream:
        try:
            with ZipFile(stream) as archive:
                description = json.loads(archive.read(_DESCRIPTION))
                if description["format"] > FORMAT:
                    raise _Newer(f"format {description['format']}")
                ranker = _decode(description["model"], archive)
            check_model(ranker)
        except _Newer as error:
            raise InputError(f"{path} is from a newer mlplr ({error}): upgrade mlplr") from error
        except MemoryError as error:
            raise InputError(
                f"{path} is damaged, or too large for this machine's memory"
            ) from error
        except Exception as error:  # Bytes that are not what they seem may raise anything.
            raise InputError(
                f"{path} is cut short, damaged or not a model: copy it again, or make one with "
                "'mlplr train'"
            ) from error
    return ranker  # type: ignore[no-any-return]


class _Newer(Exception):
    """The file needs something that this release lacks."""


def _encode(value: Any, arrays: dict[str, Any]) -> Any:
    """JSON for a value. Every JSON object is a one-key tag that says what it holds."""
    match value:
        case None | int() | float() | str() | np.generic():
            return value.item() if isinstance(value, np.generic) else value
        case np.random.RandomState():  # It has moved on since the fit, and so could not redo it.
            return None
        case list():
            return [_encode(item, arrays) for item in value]
        case tuple() | range():
            return {"tuple": _encode(list(value), arrays)}
        case dict():
            return {"dict": {name: _encode(item, arrays) for name, item in value.items()}}
        case np.ndarray() if value.dtype == object:
            return {"names": value.tolist()}
        case np.ndarray():
            arrays[name := f"{len(arrays)}.npy"] = value
            return {"array": name}
        case Stored():
            tag, fields = value.as_plain_data()
            return {tag: _encode(fields, arrays)}
        case LabelRanker() if _is_ours(type(value)):
            state = {name: item for name, item in vars(value).items() if name.endswith("_")}
            parts = [type(value).__name__, value.get_params(deep=False), state]
            return {"ranker": _encode(parts, arrays)}
    raise InputError(f"only mlplr's own rankers can be saved, not a {type(value).__name__}")


def _is_ours(kind: type) -> bool:
    return kind.__name__ in ESTIMATORS and load_estimator(kind.__name__) is kind


def _decode(value: Any, archive: ZipFile) -> Any:
    match value:
        case list():
            return [_decode(item, archive) for item in value]
        case {"tuple": items}:
            return tuple(_decode(items, archive))
        case {"dict": dict(items)}:
            return {name: _decode(item, archive) for name, item in items.items()}
        case {"names": names}:
            return np.array(names, dtype=object)
        case {"array": name}:
            with archive.open(name) as content:
                return np.lib.format.read_array(content, allow_pickle=False)
        case {"ranker": parts}:
            return _rebuild(*_decode(parts, archive))
        case dict():
            [(tag, fields)] = value.items()
            if tag not in STORED_CLASSES:
                raise _Newer(f"part {tag}")
            return restore(tag, _decode(fields, archive))
    return value


def _rebuild(name: str, parameters: dict[str, Any], state: dict[str, Any]) -> Any:
    if name not in ESTIMATORS:
        raise _Newer(f"method {name}")
    kind = load_estimator(name)
    if unknown := parameters.keys() - signature(kind).parameters:
        raise _Newer(f"parameter {min(unknown)}")
    ranker = kind(**parameters)
    ranker.__setstate__(state)
    return ranker
