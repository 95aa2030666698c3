"""Split delimited text, such as CSV or TSV, into rows, and detect its separator."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from mlplr.errors import InputError
from mlplr.io.tables.cells import is_numeral
from mlplr.io.tables.records import Records

# The earlier one wins a tie. The semicolon precedes the comma, since commas may be decimal marks.
_SEPARATORS = "\t;,|"
_N_SAMPLE_LINES = 50  # The separator is detected from this many lines.
_N_ALIGNED_LINES = 10  # Spaces separate cells only if this many lines agree on their number.
# A first line such as sep=; with which a file tells Excel its separator.
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?', re.IGNORECASE)
_QUOTED_TEXT = re.compile(r'"[^"]*"')


def parse_delimited(path: Path, lines: list[str]) -> Records:
    """Return the records of delimited text, whose separator is declared or else detected."""
    hint = _SEPARATOR_HINT.fullmatch(lines[0])
    if hint:
        separator = hint[1]
        lines = ["", *lines[1:]]  # Removing the line would change the others' numbers.
    else:
        separator = _detect_separator(lines)
    if separator == " ":
        lines = [line.strip() for line in lines]
    if separator == " " or any('"' in line for line in lines):
        return Records.from_cells(path, _parse_csv(path, lines, separator), separator)
    return Records.from_lines(path, lines, separator)


def _detect_separator(lines: list[str]) -> str:
    """Return the separator that splits most of the first lines into the same number of cells."""
    non_empty_lines = (line for line in lines if line.strip())
    # A separator within quotes does not count.
    sample = [_QUOTED_TEXT.sub("x", line) for line in islice(non_empty_lines, _N_SAMPLE_LINES)]
    best = max(_SEPARATORS, key=lambda separator: _count_consistent_lines(sample, separator))
    if _count_consistent_lines(sample, best) == 0:
        # Unless spaces separate the cells, the file has one column, and any separator will do.
        return " " if _is_space_separated(sample) else ","
    if best == "\t" and all(",\t" in line for line in sample[-2:]):
        return ","  # The tabs are only padding after the commas.
    return best


def _count_consistent_lines(lines: list[str], separator: str) -> int:
    """Return the size of the largest group of lines that hold the separator equally often.

    Lines without the separator form no group. If they are the majority, return 0.
    """
    n_lines_by_count = Counter(line.count(separator) for line in lines)
    n_lines_without = n_lines_by_count.pop(0, 0)
    if n_lines_without > n_lines_by_count.total():
        return 0
    return max(n_lines_by_count.values(), default=0)


def _is_space_separated(lines: list[str]) -> bool:
    """Tell whether spaces separate the cells of these lines.

    Spaces also occur within cells, so the last lines must have equally many words, and the very
    last must have a number among them.
    """
    last_words = lines[-1].split() if lines else []
    if len(last_words) < 2:
        return False
    is_aligned = all(len(line.split()) == len(last_words) for line in lines[-_N_ALIGNED_LINES:])
    return is_aligned and any(map(is_numeral, last_words))


def _parse_csv(path: Path, lines: list[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each row's first line number and its cells. A quoted cell may span several lines."""
    lines_with_ends = (f"{line}\n" for line in lines)
    reader = csv.reader(lines_with_ends, delimiter=separator, skipinitialspace=True, strict=True)
    line_number = 1
    try:
        for cells in reader:
            yield line_number, cells
            line_number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line_number} has a stray quote ({error}): put quotes round the whole "
            "cell, and double those within it"
        ) from error
