"""The datasets that have a name."""

import hashlib
import tomllib
from dataclasses import dataclass, field, replace
from importlib.resources import files
from pathlib import Path


@dataclass(frozen=True)
class Entry:
    """A file or, if it has `parts`, a folder: those are its files' names and their SHA-256."""

    name: str
    group: str
    file: str
    rows: int
    attributes: int
    labels: int
    sha256: str = ""
    urls: list[str] = field(default_factory=list)
    parts: dict[str, str] = field(default_factory=dict)

    @property
    def files(self) -> list["Entry"]:
        return [self._part(*part) for part in self.parts.items()] or [self]

    def is_at(self, path: Path) -> bool:
        """Whether that file or folder is the published one."""
        due = {path / name: sha256 for name, sha256 in self.parts.items()} or {path: self.sha256}
        return all(
            file.is_file() and hashlib.sha256(file.read_bytes()).hexdigest() == sha256
            for file, sha256 in due.items()
        )

    def _part(self, name: str, sha256: str) -> "Entry":
        urls = [f"{url}/{name}" for url in self.urls]
        return replace(self, file=f"{self.file}/{name}", sha256=sha256, urls=urls, parts={})


CATALOGUE = {
    name: Entry(name, **fields)
    for source in ("kebi", "plr", "aslib")
    for name, fields in tomllib.loads(
        (files(__package__) / f"{source}.toml").read_text("utf-8")
    ).items()
}
GROUPS = {
    group: [name for name, entry in CATALOGUE.items() if entry.group == group]
    for group in ("paper", "yeast", "plr", "aslib")
}
BUILT_IN = ("iris", "wine")


def entry_named(name: str) -> Entry | None:
    wanted = name.strip().casefold()
    return next((entry for entry in CATALOGUE.values() if entry.name.casefold() == wanted), None)
