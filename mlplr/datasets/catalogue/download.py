"""The local folder of the named benchmark datasets, which downloads those that it lacks."""

import os
from pathlib import Path

from platformdirs import user_cache_path

from mlplr.datasets.catalogue.entries import Entry
from mlplr.errors import InputError
from mlplr.io.writing import expand_home


class Unavailable(InputError):
    """A catalogue dataset is not in the data folder, and cannot be downloaded."""

    def __init__(self, entry: Entry, folder: Path, reason: str) -> None:
        path = folder / entry.file
        problem = f"is not in {folder}"
        if path.parent.name == entry.name and path.parent.is_dir():
            problem = f"in {folder} is missing its file {path.name}"
        super().__init__(
            f"dataset {entry.name} {problem}, and {reason}: run 'mlplr datasets fetch' "
            f"when online, or save {entry.urls[0]} there as {entry.file}"
        )
        self.reason = reason


class DataFolder:
    """The folder in which downloaded datasets are kept.

    Arguments that are not given come from the environment variables MLPLR_DATA_DIR, MLPLR_OFFLINE
    and MLPLR_MIRROR. The default folder is the user's cache.
    """

    def __init__(
        self, data_dir: Path | None = None, offline: bool | None = None, mirror: str | None = None
    ) -> None:
        chosen_folder = data_dir or os.environ.get("MLPLR_DATA_DIR")
        self.path = expand_home(chosen_folder or user_cache_path("mlplr", appauthor=False))
        self.mirror = mirror or os.environ.get("MLPLR_MIRROR")
        if offline is None:
            offline = os.environ.get("MLPLR_OFFLINE", "").lower() not in ("", "0", "false", "no")
        self._offline_reason = "downloads are switched off" if offline else None

    def holds(self, entry: Entry) -> bool:
        """Tell whether the dataset is in the folder, exactly as it was published."""
        return entry.matches(self.path / entry.file)

    def fetch(self, entry: Entry) -> Path:
        """Return the path of a dataset's verified file or folder, and download it if need be.

        A file that is already there is never replaced.
        """
        for file_entry in entry.files:
            path = self.path / file_entry.file
            if not path.exists():
                self._download(file_entry)
            elif not self.holds(file_entry):
                raise InputError(
                    f"{path} differs from the published {entry.name} (its SHA-256 is wrong): "
                    "delete it to download it again, or name it by its path to use it as it is"
                )
        return self.path / entry.file

    def _download(self, entry: Entry) -> None:
        """Download one file from the first URL that works, or raise `Unavailable`."""
        if self._offline_reason:
            raise Unavailable(entry, self.path, self._offline_reason)
        # The HTTP libraries are slow to import, and are seldom needed.
        from mlplr.datasets.catalogue.transfer import NO_CONNECTION, try_download

        urls = [f"{self.mirror.rstrip('/')}/{entry.file}"] if self.mirror else entry.urls
        failures = []
        for url in urls:
            failure = try_download(url, self.path / entry.file, entry.sha256)
            if not failure:
                return
            if failure not in failures:
                failures.append(failure)
        if failures == [NO_CONNECTION]:
            # This is remembered, so that no later dataset waits for the same timeout.
            self._offline_reason = f"{self.mirror or 'the network'} cannot be reached"
            raise Unavailable(entry, self.path, self._offline_reason)
        raise Unavailable(entry, self.path, f"the download failed ({', then '.join(failures)})")
