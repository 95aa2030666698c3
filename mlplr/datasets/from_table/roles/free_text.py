"""Recognise cells that no method looks into: free text, and lists of numbers such as embeddings."""

import re
from statistics import median

from mlplr.io.tables import Sheet, is_missing

MIN_WORDS = 4  # in the median cell
# The fixed answers of a survey may be sentences too, but they are few and they recur.
MAX_FIXED_ANSWERS = 20
# Chinese and Japanese have no spaces, so there two characters count as a word.
_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|(?<!\S)[^\W\d]+")
_NUMBER = r"[-+]?\d[\d.eE+-]*"
_NUMBER_LIST = re.compile(rf"\[\s*{_NUMBER}([,\s]+{_NUMBER})+\s*\]")  # NumPy writes no commas.


def holds_free_text(sheet: Sheet, column: int) -> bool:
    """Return whether a column's cells have several words, and are not a few fixed answers."""
    texts = sheet.sample_values(column)
    are_varied = len(texts) > min(MAX_FIXED_ANSWERS, len(sheet) / 2)
    if not are_varied:
        return False
    n_words = median(len(_WORD.findall(text)) for text in texts)
    return n_words >= MIN_WORDS and not sheet.holds_dates(column)


def holds_number_lists(sheet: Sheet, column: int) -> bool:
    """Return whether most of a column's first cells are lists such as `[0.4, 0.1]`."""
    cells = [cell for cell in sheet.head(column) if not is_missing(cell)]
    lists = [cell for cell in cells if _NUMBER_LIST.fullmatch(cell)]
    return len(lists) > len(cells) / 2
