"""What a model remembers of its training table, so that new tables are read in the same way."""

from dataclasses import dataclass, field

from mlplr._stored import Stored


@dataclass(frozen=True)
class TableSchema(Stored):
    """How a table was laid out and read. The defaults describe data that came from no file.

    Attributes
    ----------
    low_is_best : bool
        Whether the scores were negated on reading. Expected scores are then negated back.
    missing : tuple of str
        The table's own spellings of a missing value, as given to ``--missing``.
    label_columns : tuple of str
        In a long table, which has a line for each id and label, the columns that name the label.
    id_values : dict of str to list of str
        If the id is made of several columns, the values of those that are no categorical features.
    """

    low_is_best: bool = False
    missing: tuple[str, ...] = ()
    label_columns: tuple[str, ...] = ()
    id_values: dict[str, list[str]] = field(default_factory=dict, hash=False)
