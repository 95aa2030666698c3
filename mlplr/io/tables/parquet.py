"""Read the columns of a Parquet file, with pyarrow, which is an optional dependency."""

import re
from pathlib import Path
from typing import Any

from mlplr.errors import InputError
from mlplr.io.tables.records import MAX_BYTES, MAX_COLUMNS, MAX_ROWS, check_size
from mlplr.io.tables.typed import TypedColumns

_SIGNATURE = b"PAR1"
_PANDAS_INDEX = re.compile(r"__index_level_\d+__")  # what pandas calls an index without a name


def is_parquet(content: bytes) -> bool:
    """Tell whether these bytes start and end as a Parquet file does."""
    return content.startswith(_SIGNATURE) and content.endswith(_SIGNATURE)


def read_parquet(path: Path, content: bytes) -> TypedColumns:
    """Return the columns in the content of a file.

    Each field of a struct is a column of its own, with a name such as `scores.a`.
    """
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError as error:
        raise InputError(
            f"{path} is a Parquet file, which needs pyarrow: pip install 'mlplr[parquet]'"
        ) from error

    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(content))
        _check_unpacked_size(path, file.metadata)
        table = file.read()
        while any(map(pyarrow.types.is_struct, table.schema.types)):
            table = table.flatten()
        values = [column.to_pylist() for column in table.columns]
    except InputError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(
            f"{path} cannot be read as Parquet ({error}): check that it was saved or copied whole"
        ) from error

    # An index comes first and has no name, as in the CSV that pandas writes.
    names = ["" if _PANDAS_INDEX.fullmatch(name) else name for name in table.column_names]
    order = sorted(range(len(names)), key=lambda column: names[column] != "")
    return TypedColumns(
        names=[names[column] for column in order],
        values=[values[column] for column in order],
        lines=range(1, table.num_rows + 1),
        file_separator=None,
    )


def _check_unpacked_size(path: Path, metadata: Any) -> None:
    check_size(path, metadata.num_rows, MAX_ROWS, "rows")
    check_size(path, metadata.num_columns, MAX_COLUMNS, "columns")
    row_groups = map(metadata.row_group, range(metadata.num_row_groups))
    n_bytes = sum(row_group.total_byte_size for row_group in row_groups)
    check_size(path, n_bytes, MAX_BYTES, "bytes when unpacked")
