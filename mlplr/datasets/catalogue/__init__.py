"""The datasets that have a name: the paper's 16, and the 5 yeast sets."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files


@dataclass(frozen=True)
class Entry:
    name: str
    group: str
    file: str
    rows: int
    attributes: int
    labels: int
    sha256: str
    urls: list[str]


_TABLE = tomllib.loads(files(__package__).joinpath("catalogue.toml").read_text(encoding="utf-8"))
CATALOGUE = {name: Entry(name, **fields) for name, fields in _TABLE.items()}
GROUPS = {
    group: [name for name, entry in CATALOGUE.items() if entry.group == group]
    for group in ("paper", "yeast")
}
BUILT_IN = ("iris", "wine")
