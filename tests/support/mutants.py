"""Model files that are whole as zip archives, but have one thing wrong within."""

import json
from io import BytesIO
from zipfile import ZipFile

import numpy as np

WRONG_VALUES = None, -1, 0, 10**9, 0.5, "text", [], {"dict": {}}, {"array": "0.npy"}


def write_mutant(original, path, rng):
    with ZipFile(original) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    if rng.random() < 0.5:
        members["model.json"] = _edited(json.loads(members["model.json"]), rng)
    else:
        name = rng.choice(list(members)[1:])
        np.save(content := BytesIO(), _spoilt(np.load(BytesIO(members[name])), rng))
        members[name] = content.getvalue()
    with ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def _edited(description, rng):
    places = list(_places(description))
    parent, key = places[rng.integers(len(places))]
    if rng.random() < 0.5:
        del parent[key]
    else:
        parent[key] = WRONG_VALUES[rng.integers(len(WRONG_VALUES))]
    return json.dumps(description)


def _places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


def _spoilt(array, rng):
    if not array.size or rng.random() < 0.3:
        return [array[:-1], array[..., :-1], array[:0], array.astype(str)][rng.integers(4)]
    wrong = [0, -1, 10**9, -(10**9), np.nan if array.dtype.kind == "f" else 1]
    array.flat[rng.integers(array.size)] = np.array(rng.choice(wrong)).astype(array.dtype)
    return array
