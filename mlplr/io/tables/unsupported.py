"""Name the kinds of file that users are likely to mistake for a table that mlplr can read."""

from io import BytesIO
from pathlib import Path
from zipfile import is_zipfile

from mlplr.errors import InputError
from mlplr.io.tables.source import unpacked_path

_PREFLIB_SUFFIXES = {".soc", ".soi", ".toc", ".toi", ".cat", ".wmd"}
_OTHER_FORMATS = {
    "Stata": (".dta",),
    "SPSS": (".sav", ".zsav", ".por"),
    "SAS": (".sas7bdat", ".xpt"),
    "R": (".rds", ".rda", ".rdata"),
    "MATLAB": (".mat",),
    "NumPy": (".npy", ".npz"),
    "pickle": (".pkl", ".pickle"),
    "Arrow (Feather)": (".feather", ".arrow", ".ipc"),
    "ORC": (".orc",),
    "Avro": (".avro",),
    "HDF5": (".h5", ".hdf5", ".hdf"),
    "NetCDF": (".nc",),
    "database": (".sqlite", ".sqlite3", ".db", ".duckdb", ".mdb", ".accdb", ".dbf"),
    "Numbers": (".numbers",),
    "Word": (".doc", ".docx"),
    "PDF": (".pdf",),
    "HTML": (".html", ".htm"),
    "XML": (".xml",),
}
_ARCHIVES = {".bz2": "bzip2", ".xz": "xz", ".zst": "Zstandard", ".7z": "7-Zip"}
_ARCHIVES |= {".rar": "RAR", ".tar": "tar", ".tgz": "tar"}
_CURE = "export the table as CSV, Parquet or JSON Lines"
# A zip archive names its first member within this many bytes. In a model, that is model.json.
_ZIP_START_BYTES = 100


def check_suffix(path: Path) -> None:
    """Raise an error if the file's name shows a format that is not supported."""
    suffix = unpacked_path(path).suffix.lower()
    if suffix in _PREFLIB_SUFFIXES:
        raise InputError(
            f"{path} is a PrefLib file, whose votes have no features to learn from: write a "
            "table with a row for each voter"
        )
    if suffix in _ARCHIVES:
        raise InputError(f"{path} is packed with {_ARCHIVES[suffix]}: unpack it, or use gzip alone")
    for name, suffixes in _OTHER_FORMATS.items():
        if suffix in suffixes:
            raise InputError(f"{path}: mlplr does not read {name} files: {_CURE}")


def check_not_zip(path: Path, content: bytes) -> None:
    """Raise an error if the content is a zip archive, as models and spreadsheets are."""
    if not is_zipfile(BytesIO(content)):
        return
    if b"model.json" in content[:_ZIP_START_BYTES]:
        raise InputError(f"{path} is a model, not a table: pass it to 'mlplr predict'")
    raise InputError(
        f"{path} is a zip archive: unpack it or, if it is a spreadsheet, name it .xlsx"
    )


def check_not_json_document(path: Path, lines: list[str]) -> None:
    """Raise an error for a .json file that is one document, rather than a row on each line."""
    if unpacked_path(path).suffix.lower() != ".json":
        return
    filled_lines = [line for line in map(str.strip, lines) if line]
    has_rows = len(filled_lines) > 1 and filled_lines[0][0] + filled_lines[0][-1] == "{}"
    if not has_rows:
        raise InputError(f"{path}: mlplr does not read a single JSON document: {_CURE}")
