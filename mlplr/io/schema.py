"""The schema that a model stores of its training table, to read new tables in the same way."""

from dataclasses import dataclass, field

from mlplr._stored import Stored


@dataclass(frozen=True)
class TableSchema(Stored):
    """How a table was laid out and read. The defaults describe data that came from no file.

    Attributes
    ----------
    low_is_best : bool
        Whether low scores are best, as with costs. Such scores are negated on reading, and
        predicted scores are negated back.
    missing : tuple of str
        The table's own spellings of a missing value, as given to ``--missing``.
    label_columns : tuple of str
        In a long table, which has a line for each id and label, the columns that name the label.
    id_values : dict of str to list of str
        If the id is made of several columns, the values seen in each of those columns that is not
        also a categorical feature.
    score_columns : tuple of str
        The column of each label's scores or, in a long table, the one column of all scores.
    unranked : tuple of str
        The table's own spellings of a missing score, as given to ``--unranked``.
    replicates : str
        How repeated measurements were combined, as given to ``--replicates``, or else empty.
    date_formats : dict of str to str
        The format, as in `strptime`, of each feature that held dates or durations. It is empty if
        several fitted. One with a two-digit year ends as in "%d/%m/%y up to 2049".
    units : dict of str to str
        The unit of each feature or column of scores but dates, such as "mg", or "" for none.
    old_release : str
        "1.0.0" or "1.1.0" for a model of those releases, which read ARFF's dates in other ways.
    """

    low_is_best: bool = False
    missing: tuple[str, ...] = ()
    label_columns: tuple[str, ...] = ()
    id_values: dict[str, list[str]] = field(default_factory=dict, hash=False)
    score_columns: tuple[str, ...] = ()
    unranked: tuple[str, ...] = ()
    replicates: str = ""
    date_formats: dict[str, str] = field(default_factory=dict, hash=False)
    units: dict[str, str] = field(default_factory=dict, hash=False)
    old_release: str = ""
