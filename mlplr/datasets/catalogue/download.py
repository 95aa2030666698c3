"""The folder of dataset files."""

import os
from pathlib import Path

from platformdirs import user_cache_path

from mlplr.datasets.catalogue.entries import Entry
from mlplr.errors import InputError
from mlplr.io.writing import expand_home


class Unavailable(InputError):
    """A catalogue dataset that is neither in the folder nor to be downloaded."""

    def __init__(self, entry: Entry, folder: Path, reason: str) -> None:
        super().__init__(
            f"dataset {entry.name} is not in {folder}, and {reason}: run 'mlplr datasets fetch' "
            f"when online, or save {entry.urls[0]} there as {entry.file}"
        )
        self.reason = reason


class DataFolder:
    """Arguments that are not given come from MLPLR_DATA_DIR, MLPLR_OFFLINE and MLPLR_MIRROR."""

    def __init__(
        self, data_dir: Path | None = None, offline: bool | None = None, mirror: str | None = None
    ) -> None:
        folder = data_dir or os.environ.get("MLPLR_DATA_DIR") or user_cache_path("mlplr", False)
        self.path = expand_home(folder)
        self.mirror = mirror or os.environ.get("MLPLR_MIRROR")
        if offline is None:
            offline = os.environ.get("MLPLR_OFFLINE", "").lower() not in ("", "0", "false", "no")
        self._why_offline = "downloads are switched off" if offline else None

    def holds(self, entry: Entry) -> bool:
        return entry.is_at(self.path / entry.file)

    def fetch(self, entry: Entry) -> Path:
        """The verified file or folder, downloaded if need be. What is there is never replaced."""
        for file in entry.files:
            if not (path := self.path / file.file).exists():
                if reason := self._why_offline or self._download(file):
                    raise Unavailable(file, self.path, reason)
            elif not self.holds(file):
                raise InputError(
                    f"{path} differs from the published {entry.name} (its SHA-256 is wrong): "
                    "delete it to download it again, or name it by its path to use it as it is"
                )
        return self.path / entry.file

    def _download(self, entry: Entry) -> str | None:
        """Try each URL. Gives the reason if all fail."""
        from mlplr.datasets.catalogue.transfer import UNREACHABLE, transfer  # Seldom needed.

        faults = []
        for url in [f"{self.mirror.rstrip('/')}/{entry.file}"] if self.mirror else entry.urls:
            if not (fault := transfer(url, self.path / entry.file, entry.sha256)):
                return None
            faults.append(fault)
        if set(faults) != {UNREACHABLE}:
            return f"the download failed ({', then '.join(dict.fromkeys(faults))})"
        # Found out once: no later dataset waits for the same silence.
        self._why_offline = f"{self.mirror or 'the network'} cannot be reached"
        return self._why_offline
