"""Name the labels of a table that has a column for each, from the headers of those columns."""

import re

from mlplr._names import default_label_names, format_names
from mlplr.datasets.from_table.columns import as_list, normalize_name
from mlplr.datasets.from_table.options import ReadOptions
from mlplr.errors import InputError
from mlplr.io.tables import Sheet

# Survey tools name a column after the survey question and the item to be ranked.
_SURVEY_HEADERS = (
    re.compile(r"(?P<question>.*?) ?\[(?P<item>.+)\]"),  # Order these [Tea]
    re.compile(r"(?P<question>.+) - (?P<item>.+)"),  # Order these - Tea, split at the last dash
    re.compile(r"(?P<question>.+?) - (?P<item>.+)"),  # the same, split at the first dash
)
# Order these (Tea), or Order these (Tea (hot))
_ITEM_IN_PARENTHESES = re.compile(r"(?P<question>.+) \((?P<item>(?:[^()]|\([^()]*\))+)\)")
_WORD_BREAK = r"(?:[\s_:]+|[.-])"  # between `yield` and `a` in `yield a`, `yield: a` or `yield.a`


def labels_of_columns(
    sheet: Sheet, columns: list[int], declared_labels: list[str], options: ReadOptions
) -> list[str]:
    """Return the label of each target column.

    `declared_labels`, from `--labels`, name the columns if there is no header. If there is one,
    they must match the labels in it, or the columns' whole names.
    """
    if sheet.has_header:
        labels = _labels_in_header(sheet, columns, options)
        if not declared_labels or set(declared_labels) == set(labels):
            return labels
        whole_names = [sheet.names[column] for column in columns]
        if set(declared_labels) == set(whole_names):
            return whole_names
    else:
        labels = default_label_names(len(columns))
        if not declared_labels:
            return labels
        if len(declared_labels) == len(columns):
            return declared_labels
    raise InputError(
        f"{sheet.path}: --labels must have one name for each of the target's {len(columns)} "
        f"columns, which are the labels {format_names(labels)}"
    )


def _labels_in_header(sheet: Sheet, columns: list[int], options: ReadOptions) -> list[str]:
    names = [sheet.names[column] for column in columns]
    if "" in names:
        unnamed = columns[names.index("")]
        raise InputError(f"{sheet.place(column=unnamed)} needs its label's name")
    header_row = _lowest_distinctive_header_row(sheet, columns)
    if header_row:
        return _survey_items(header_row) or _items_in_parentheses(header_row, options) or header_row
    items = _survey_items(names) if options.ranks else []
    items = items or _items_in_parentheses(names, options)
    return items or _without_glob_words(names, options)


def _lowest_distinctive_header_row(sheet: Sheet, columns: list[int]) -> list[str]:
    """In a header of several rows, return the lowest whose cells all differ, ignoring digits.

    The list is empty if there is no such row.
    """
    if not sheet.headings:
        return []
    headings = [sheet.headings[column] for column in columns]
    header_rows = list(zip(*headings, strict=False))
    for cells in reversed(header_rows):
        without_digits = {re.sub(r"\d+", "", cell) for cell in cells}
        if all(cells) and len(without_digits) == len(cells):
            return list(cells)
    return []


def _survey_items(names: list[str]) -> list[str]:
    """Return the item in each name, or an empty list unless all are of one survey question."""
    for pattern in _SURVEY_HEADERS:
        question, items = _split_names(names, pattern)
        ends_within_parentheses = question.count("(") > question.count(")")  # Order (1 - best)
        if items and not ends_within_parentheses:
            return items
    return []


def _items_in_parentheses(names: list[str], options: ReadOptions) -> list[str]:
    """Like `_survey_items`, for columns of positions that are named as in `Order these (Tea)`.

    `Tea (hot)` and `Tea (iced)` are whole labels, so one word is a question only if a glob has it.
    """
    if not options.ranks:
        return []
    question, items = _split_names(names, _ITEM_IN_PARENTHESES)
    has_glob = any("*" in name for name in as_list(options.ranks))
    return items if has_glob or " " in question else []


def _split_names(names: list[str], pattern: re.Pattern[str]) -> tuple[str, list[str]]:
    """Return the question that all names share, and the item in each. Else both are empty."""
    matches = [match for match in map(pattern.fullmatch, names) if match]
    questions = {match["question"] for match in matches}
    items = [match["item"] for match in matches]
    if len(questions) != 1 or len(set(items)) != len(names):
        return "", []
    return questions.pop(), [item.strip() for item in items]


def _without_glob_words(names: list[str], options: ReadOptions) -> list[str]:
    """Return the names without the whole words that a single glob spells out.

    So `yield a` becomes `a` under `yield *`, but `L1` stays as it is under `L*`.
    """
    globs = as_list(options.scores or options.ranks)
    if len(globs) != 1 or globs[0].count("*") != 1:
        return names
    before_star, after_star = globs[0].split("*")
    prefix = _pattern_for_words(before_star)
    suffix = _pattern_for_words(after_star)
    pattern = "(?P<label>.+?)"
    if prefix:
        pattern = prefix + _WORD_BREAK + pattern
    if suffix:
        pattern = pattern + _WORD_BREAK + suffix
    matches = [re.fullmatch(pattern, name, re.IGNORECASE) for name in names]
    labels = [match["label"] for match in matches if match]
    return labels if len(set(labels)) == len(names) else names


def _pattern_for_words(text: str) -> str:
    """Return a regular expression for the words of `text`, with spaces or underscores between."""
    words = normalize_name(text).strip(" :.-").split()
    return r"[\s_]+".join(re.escape(word) for word in words)
