"""Turn a fitted ranker into JSON and NumPy arrays, and back, without `pickle`.

Numbers, strings, None and lists are themselves in JSON. Anything else is a JSON object with one
key, a tag that says what its value stands for:

    {"tuple": [...]}
    {"dict": {...}}
    {"names": [...]}                                  an array of strings
    {"array": "0.npy"}                                a numeric array, stored under that file name
    {"frame": [index, {column: array}]}               a DataFrame of label features
    {"ranker": [class name, parameters, attributes]}
    {"forest": fields}                                and so on, for each tag in `STORED_CLASSES`
"""

from inspect import signature
from typing import Any
from zipfile import ZipFile

import numpy as np
import pandas as pd

from mlplr._stored import STORED_CLASSES, Stored, restore
from mlplr.errors import InputError
from mlplr.io.frames import as_pandas
from mlplr.rankers.base.ranker import LabelRanker
from mlplr.rankers.registry import ESTIMATORS, load_estimator

_NUMERIC_OBJECTS = ("boolean", "integer", "floating", "mixed-integer-float", "decimal")


class NewerModelError(Exception):
    """The file needs something that this release lacks. The message names it."""


def encode(value: Any, arrays: dict[str, Any]) -> Any:
    """Return the JSON form of a value, and add its numeric arrays to `arrays`, by file name."""
    match value:
        case None | int() | float() | str() | np.generic():
            return value.item() if isinstance(value, np.generic) else value
        case np.random.RandomState():
            return None  # The fit has advanced its state, so it could not reproduce the fit.
        case list():
            return [encode(item, arrays) for item in value]
        case tuple() | range():
            return {"tuple": encode(list(value), arrays)}
        case dict():
            return {"dict": {name: encode(item, arrays) for name, item in value.items()}}
        case np.ndarray():
            return _encode_array(value, arrays)
        case pd.DataFrame():
            columns = {str(name): _as_array(column) for name, column in value.items()}
            return {"frame": encode([value.index.map(str).tolist(), columns], arrays)}
        case Stored():
            tag, fields = value.as_plain_data()
            return {tag: encode(fields, arrays)}
        case LabelRanker() if _is_builtin(type(value)):
            return {"ranker": encode(_ranker_parts(value), arrays)}
    raise InputError(f"only mlplr's own rankers can be saved, not a {type(value).__name__}")


def decode(value: Any, archive: ZipFile) -> Any:
    """Return the value that `encode` turned into this JSON. Its arrays are read from `archive`."""
    match value:
        case list():
            return [decode(item, archive) for item in value]
        case {"tuple": items}:
            return tuple(decode(items, archive))
        case {"dict": dict(items)}:
            return {name: decode(item, archive) for name, item in items.items()}
        case {"names": names}:
            return np.array(names, dtype=object)
        case {"array": file_name}:
            with archive.open(file_name) as stream:
                return np.lib.format.read_array(stream, allow_pickle=False)
        case {"frame": parts}:
            index, columns = decode(parts, archive)
            return pd.DataFrame(columns, index=index)
        case {"ranker": parts}:
            class_name, parameters, attributes = decode(parts, archive)
            return _restore_ranker(class_name, parameters, attributes)
        case dict():
            [(tag, fields)] = value.items()
            if tag not in STORED_CLASSES:
                raise NewerModelError(f"part {tag}")
            return restore(tag, decode(fields, archive))
    return value


def _ranker_parts(ranker: LabelRanker) -> list[Any]:
    """Return a ranker's class name, its parameters and its fitted attributes."""
    parameters = ranker.get_params(deep=False)
    if "label_features" in parameters:
        parameters["label_features"] = as_pandas(parameters["label_features"])
    attributes = {name: item for name, item in vars(ranker).items() if name.endswith("_")}
    return [type(ranker).__name__, parameters, attributes]


def _as_array(column: pd.Series) -> Any:
    """Return a column as numbers or times, or else as strings with NaN for the missing ones."""
    values = column.to_numpy()
    if values.dtype != object:
        return values
    if pd.api.types.infer_dtype(column) in _NUMERIC_OBJECTS:
        return pd.to_numeric(column).to_numpy(np.float64, na_value=np.nan)
    return np.array([np.nan if pd.isna(value) else str(value) for value in values], dtype=object)


def _encode_array(array: Any, arrays: dict[str, Any]) -> dict[str, Any]:
    if array.dtype == object:  # NumPy could save it only by pickling.
        return {"names": array.tolist()}
    file_name = f"{len(arrays)}.npy"
    arrays[file_name] = array
    return {"array": file_name}


def _is_builtin(ranker_class: type) -> bool:
    """Tell whether this is one of mlplr's estimators, and not a subclass or a namesake of one."""
    name = ranker_class.__name__
    return name in ESTIMATORS and load_estimator(name) is ranker_class


def _restore_ranker(class_name: str, parameters: dict[str, Any], attributes: dict[str, Any]) -> Any:
    if class_name not in ESTIMATORS:
        raise NewerModelError(f"method {class_name}")
    ranker_class = load_estimator(class_name)
    unknown_parameters = parameters.keys() - signature(ranker_class).parameters
    if unknown_parameters:
        raise NewerModelError(f"parameter {min(unknown_parameters)}")
    ranker = ranker_class(**parameters)
    ranker.__setstate__(attributes)  # This also upgrades the attributes of an earlier release.
    return ranker
