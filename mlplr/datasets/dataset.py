"""All that is known of some rows: attributes, rankings, names, and how they may be split."""

import hashlib
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mlplr._arrays import Features, Floats, Ints
from mlplr.errors import InputError
from mlplr.io.frames import (
    as_features,
    as_pandas,
    check_row_order,
    column_names,
    has_names,
    match_columns,
    note_percentages,
)
from mlplr.io.schema import TableSchema
from mlplr.questions import Question
from mlplr.rankings.validation import as_numbers, check_not_ratings, check_rankings
from mlplr.splitting.codes import integer_codes

# The fields that decide a split, with the name of each kind, which is also its flag's.
SPLITS = {"groups": "group", "times": "time", "folds": "fold-column", "test": "test"}
SCENARIO = "cv.arff"  # the name of an ASlib scenario's own split
SAME_FEATURES = "feature vector"  # the name of the groups, where no column names the cases
_NO_TABLE = TableSchema()


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Attributes and rankings with their names, from `load_dataset` or from data in memory.

    It holds arrays of floats without copying them, so leave them as they are.

    name: what results files and tables call it.
    X: a float array, or a DataFrame if an attribute is text.
    y: each label's position in each row, with ties as 1, 2, 2, 3 and NaN where not observed.
    feature_names, label_names: one for each column of X, and of y.
    scores: if the target was scores, those, negated where low was best.
    id_name, ids: the column that names the rows, if there is one, and its values.
    row_numbers: where bad rows were left out, each row's place among those of its file.
    percentages: the attributes that the file wrote as 45%, and that hold 0.45.
    low_is_best: whether the scores were negated, which is undone wherever one is shown.
    cutoff: if the scores are runtimes, the time at which a run failed and cost ten times as much.
    feature_costs: with a cutoff, the time that each row's attributes took to compute.

    A study keeps the rows of one case in one fold, unless one of these says otherwise:

    groups: a value for each row. Rows that share one stay in one fold.
    times: a number or a date for each row. Each fold is trained on earlier rows only.
    folds: a value for each row, which names the fold that tests it. "train" or -1 is not tested.
    test: another Dataset with the same names, whose rows alone are tested.
    shuffle: true for plain shuffled folds, whatever the rows share.
    split_name: the column or the file that the split came from.
    split_questions: what must be settled before an estimate, if the right split is unclear.
    test_overlap: how many test rows were left out for being training rows.
    schema: how its table was laid out, which `mlplr train` stores with the model.
    """

    name: str
    X: Features
    y: Floats
    feature_names: list[str]
    label_names: list[str]
    scores: Floats | None = None
    id_name: str | None = None
    ids: list[str] | None = None
    _: KW_ONLY
    row_numbers: Ints | None = None
    percentages: tuple[str, ...] = ()
    low_is_best: bool = False
    cutoff: float | None = None
    feature_costs: Floats | None = None
    groups: Any = None
    times: Any = None
    folds: Any = None
    test: "Dataset | None" = None
    shuffle: bool = False
    split_name: str = ""
    split_questions: tuple[Question, ...] = ()
    test_overlap: int = 0
    schema: TableSchema = _NO_TABLE

    def __post_init__(self) -> None:
        splits = {"groups": self.groups, "times": self.times, "folds": self.folds}
        check_row_order(X=self.X, y=self.y, scores=self.scores, **splits)
        X = as_features(_in_order(self.X, self.feature_names, "X", "feature_names"))
        if isinstance(X, pd.DataFrame):
            note_percentages(X, self.percentages)
        y = _in_order(self.y, self.label_names, "y", "label_names")
        object.__setattr__(self, "X", X)
        object.__setattr__(self, "y", check_rankings(y))
        check_not_ratings(self.y)
        rows, attributes, labels = len(self.y), len(self.feature_names), len(self.label_names)
        if (X.shape, self.y.shape) != ((rows, attributes), (rows, labels)):
            raise InputError(
                f"{self.name}: X is {X.shape} and y {self.y.shape}, with {attributes} and {labels} "
                "names: give both the same rows, and each column a name"
            )
        if self.scores is not None:
            scores = as_pandas(self.scores)
            if _shares_a_name(scores, self.label_names):
                scores = _in_order(scores, self.label_names, "scores", "label_names")
            else:
                scores = match_columns(scores, column_names(y), "scores", "those of y")
            object.__setattr__(self, "scores", as_numbers(scores, "scores"))
            if self.scores.shape != self.y.shape:
                raise InputError(f"{self.name}: scores must have the shape of y, {self.y.shape}")
        self._check_split()

    def frames(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """`X` and `y` with their names and ids. A ranker that is fit on these keeps the names."""
        index = pd.Index(self.ids or range(len(self.y)), name=self.id_name)
        X = pd.DataFrame(self.X).set_axis(self.feature_names, axis=1).set_axis(index)
        note_percentages(X, self.percentages)
        return X, pd.DataFrame(self.y, index, self.label_names)

    @property
    def split(self) -> str:
        """The kind of split and its name, such as `group halide`. Empty for shuffled folds."""
        return "".join(f"{SPLITS[field]} {self.split_name}".strip() for field in self._splits)

    @cached_property
    def checksum(self) -> str:
        """Identifies the values and the split, whatever the file's format and its spelling."""
        whole = self.with_test
        digest = hashlib.sha256(str((whole.X.shape, whole.y.shape)).encode())
        for table in (whole.X, whole.y, whole.scores):
            for _, column in pd.DataFrame(table).items():
                is_text = column.dtype.kind not in "biuf"
                values = column.factorize()[0] if is_text else column
                # Zero and NaN each have several bit patterns.
                numbers = np.nan_to_num(np.asarray(values, dtype=np.float64) + 0.0, nan=np.inf)
                digest.update(b"text" * is_text + numbers.astype("<f8").tobytes())
        for field in self._splits:
            parts = np.array(len(self.y)) if self.test else self.integer_codes(field)
            digest.update(field.encode() + parts.astype("<i8").tobytes())
        if self.cutoff:
            costs = [] if self.feature_costs is None else self.feature_costs.tolist()
            digest.update(np.array([self.cutoff, *costs]).astype("<f8").tobytes())
        return digest.hexdigest()[:16]

    @property
    def _splits(self) -> list[str]:
        return [field for field in SPLITS if getattr(self, field) is not None]

    @property
    def rows_in_file(self) -> Ints:
        """The number of each row, from 0, in the file that holds it."""
        return np.arange(len(self.y)) if self.row_numbers is None else self.row_numbers

    @property
    def with_test(self) -> "Dataset":
        """The rows of both files, those to train on first."""
        if not self.test:
            return self
        X, y = map(pd.concat, zip(self.frames(), self.test.frames(), strict=True))
        both = [self.scores, self.test.scores]
        scores = None if self.scores is None else np.vstack(both)  # type: ignore[arg-type]
        names = self.feature_names, self.label_names
        return Dataset(self.name, X, y, *names, scores, low_is_best=self.low_is_best)

    def integer_codes(self, field: str) -> Ints:
        """The `field` groups, times or folds, as whole numbers from 0."""
        return integer_codes(field, getattr(self, field), len(self.y))

    def _check_split(self) -> None:
        if len(self._splits) > 1:
            raise InputError(f"{self.name}: give only one of {' and '.join(self._splits)}")
        if self.test and self.cutoff:
            raise InputError(f"{self.name}: a scenario is split by its folds, so leave out test")
        if self.test:
            if self._columns != self.test._columns:
                raise InputError(f"{self.name}: give its test rows the same attributes and labels")
        elif self._splits and not np.ptp(self.integer_codes(field := self._splits[0])):
            raise InputError(
                f"{self.name}: all rows have the same {field}, so none can be held out"
            )

    @property
    def _columns(self) -> Any:
        return list(self.feature_names), list(self.label_names), self.scores is None

    def __repr__(self) -> str:
        rows, attributes = self.X.shape
        shape = f"{rows} rows, {attributes} attributes, {len(self.label_names)} labels"
        return f"<Dataset {self.name}: {shape}>"


def _in_order(table: Any, names: list[str], what: str, owner: str) -> Any:
    """Put a table's columns in the order of `names`. Names that are all new rename them."""
    table = as_pandas(table)
    if not _shares_a_name(table, names):
        return table
    return match_columns(table, [str(name) for name in names], what, owner)


def _shares_a_name(table: Any, names: list[str]) -> bool:
    return has_names(table) and not set(map(str, names)).isdisjoint(map(str, table.columns))
