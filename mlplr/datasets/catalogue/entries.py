"""The catalogue of named datasets, as the TOML files in this folder list them."""

import hashlib
import tomllib
from dataclasses import dataclass, field, replace
from importlib import resources
from pathlib import Path


@dataclass(frozen=True)
class Entry:
    """A named dataset: its size, where it is published, and its checksums.

    Attributes
    ----------
    name : str
        The name that `load_dataset` takes.
    group : str
        The collection that it belongs to. See `GROUPS`.
    file : str
        The path of its file or its folder, within the data folder.
    n_samples, n_features, n_labels : int
        Its numbers of rows, features and labels.
    sha256 : str
        The checksum, if it is one file.
    urls : list of str
        Where the file or the folder is published, in the order in which they are tried.
    parts : dict of str to str
        The name and the SHA-256 of each file, if it is a folder.
    """

    name: str
    group: str
    file: str
    n_samples: int
    n_features: int
    n_labels: int
    sha256: str = ""
    urls: list[str] = field(default_factory=list)
    parts: dict[str, str] = field(default_factory=dict)

    @property
    def files(self) -> list["Entry"]:
        """Return an entry for each file of the dataset."""
        if not self.parts:
            return [self]
        return [self._file_entry(name, sha256) for name, sha256 in self.parts.items()]

    def matches(self, path: Path) -> bool:
        """Tell whether the file or the folder at `path` is exactly the published one."""
        if not self.parts:
            return _has_checksum(path, self.sha256)
        return all(_has_checksum(path / name, sha256) for name, sha256 in self.parts.items())

    def _file_entry(self, name: str, sha256: str) -> "Entry":
        urls = [f"{url}/{name}" for url in self.urls]
        return replace(self, file=f"{self.file}/{name}", sha256=sha256, urls=urls, parts={})


def _has_checksum(path: Path, sha256: str) -> bool:
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == sha256


def _read_catalogue() -> dict[str, Entry]:
    catalogue = {}
    for file_name in ("kebi.toml", "plr.toml", "aslib.toml"):
        text = resources.files(__package__).joinpath(file_name).read_text("utf-8")
        for name, fields in tomllib.loads(text).items():
            catalogue[name] = Entry(name, **fields)
    return catalogue


CATALOGUE = _read_catalogue()
# A group's name stands for all of its datasets: those of the paper that mlplr reproduces, the yeast
# gene-expression data, the benchmarks of partial label ranking, and ASlib's scenarios.
GROUPS = {
    group: [name for name, entry in CATALOGUE.items() if entry.group == group]
    for group in ("paper", "yeast", "plr", "aslib")
}
BUILT_IN = ("iris", "wine")  # These need no download.


def entry_named(name: str) -> Entry | None:
    """Return the catalogue's entry of this name, in any letter case, or None."""
    wanted = name.strip().casefold()
    for entry in CATALOGUE.values():
        if entry.name.casefold() == wanted:
            return entry
    return None
