"""`Dataset`: features and rankings with their names, and how the rows are split into folds."""

import hashlib
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mlplr._arrays import Features, Floats, Ints, Mask
from mlplr._names import match_name
from mlplr.errors import InputError
from mlplr.io.frames import (
    as_features,
    as_pandas,
    check_row_order,
    column_names,
    has_names,
    match_columns,
    record_percentages,
)
from mlplr.io.schema import TableSchema
from mlplr.questions import Question
from mlplr.rankings.validation import as_numbers, check_not_ratings, check_rankings
from mlplr.splitting.codes import integer_codes

# Each field that can decide the split, and the flag that sets it. `Dataset.split` shows the flag.
_SPLIT_KINDS = {
    "groups": "group",
    "times": "time",
    "folds": "fold-column",
    "test": "test",
    "hold_out_labels": "hold-out-labels",
}
EACH_LABEL = "each"  # the value of `hold_out_labels` that deals single labels into the folds
SCENARIO_SPLIT_NAME = "cv.arff"  # the `split_name` of an ASlib scenario's predefined folds
SAME_FEATURES = "feature vector"  # the `split_name` of groups of rows with the same features
_CHECKSUM_LENGTH = 16  # Stored results hold the checksum, so it cannot change.
_DEFAULT_SCHEMA = TableSchema()


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Features and rankings with their names, from `load_dataset` or from data in memory.

    Each parameter is also an attribute. Arrays of floats are held without a copy, so do not change
    them afterwards. The columns of a DataFrame are put in the order of `feature_names` or
    `label_names`. If it has none of those names, its columns are renamed instead.

    By default, `run_study` looks for rows that describe one entity, such as a patient, and keeps
    them in one fold. To choose the split yourself, give one of `groups`, `times`, `folds`, `test`,
    `shuffle` and `hold_out_labels`.

    Parameters
    ----------
    name : str
        What results files and tables call the dataset.
    X : array-like or DataFrame of shape (n_samples, n_features)
        The features. They are kept as a float array, or as a DataFrame if one of them is text.
    y : array-like of shape (n_samples, n_labels)
        The position of each label, where 1 is best. Ties are written as 1, 2, 2, 3, and an
        unobserved label as NaN.
    feature_names : list of str
        A name for each column of `X`.
    label_names : list of str
        A name for each column of `y`.
    scores : array-like of shape (n_samples, n_labels), default=None
        The scores behind the rankings. Higher is better, so costs are negated.
    id_name : str, default=None
        The name of the column that identifies the rows.
    ids : list of str, default=None
        That column's value in each row.
    label_features : array-like or DataFrame of shape (n_labels, n_label_features), default=None
        What describes each label, such as its ligand and that ligand's descriptors. They are kept
        as a DataFrame, indexed by `label_names`.
    groups : array-like of shape (n_samples,), default=None
        Rows that share a value stay in one fold. `load_dataset` sets them where several rows
        describe one entity.
    times : array-like of shape (n_samples,), default=None
        A number or a date for each row. Each fold is trained on earlier rows only.
    folds : array-like of shape (n_samples,), default=None
        The name of the fold that tests each row. Rows marked "train" or -1 are not tested. If
        others are marked "test", only those are.
    test : Dataset, default=None
        A test set with the same features and labels. Only its rows are tested.
    shuffle : bool, default=False
        Whether to use plain shuffled folds, whatever the rows have in common.
    hold_out_labels : str, default=None
        "each", or a column of `label_features`. The folds then hold out labels in place of rows, at
        least two in each, and labels that share a value of that column stay in one fold.

    Other Parameters
    ----------------
    row_numbers : ndarray of shape (n_samples,), default=None
        The index of each row among those of its file, if some rows were left out.
    percentages : tuple of str, default=()
        The features that the file wrote as 45%, and that `X` holds as 0.45.
    low_is_best : bool, default=False
        Whether `scores` holds negated costs. They are negated back wherever one is shown.
    cutoff : float, default=None
        If the scores are runtimes, the time limit. A run that fails costs ten times as much.
    feature_costs : ndarray of shape (n_samples,), default=None
        With a `cutoff`, the time that each row's features took to compute.
    presolved : ndarray of shape (n_samples,), default=None
        With a `cutoff`, whether computing a row's features solved it, so that no label has to run.
    split_name : str, default=""
        The column or the file that the split came from.
    split_questions : tuple of Question, default=()
        Doubts about the right split. A cross-validation raises them as an error.
    test_overlap : int, default=0
        How many test rows were left out because they are also training rows.
    schema : TableSchema, default=TableSchema()
        How the table was laid out and read, which ``mlplr train`` stores with the model.

    Attributes
    ----------
    split : str
        The kind of split and its name, such as "group halide". It is empty for shuffled folds.
    checksum : str
        A digest of the values and the split, by which a results file recognises the data.
    label_groups : ndarray of shape (n_labels,)
        A code for each label, equal for those that `hold_out_labels` keeps in one fold.
    rows_in_file : ndarray of shape (n_samples,)
        The index of each row among those of its file, from 0.
    with_test : Dataset
        The training rows, followed by those of any `test`.

    See Also
    --------
    load_dataset : Load a named dataset, or read a file.

    Examples
    --------
    >>> from mlplr import Dataset
    >>> X = [[20.0, 1.5], [60.0, 1.5], [20.0, 3.0], [60.0, 3.0]]
    >>> y = [[1, 2, 3], [2, 1, 3], [3, 2, 1], [2, 2, 1]]
    >>> data = Dataset(
    ...     "solvents", X, y, ["heat", "mass"], ["water", "ethanol", "oil"], groups=list("aabb")
    ... )
    >>> data
    <Dataset solvents: 4 rows, 2 features, 3 labels>
    >>> data.split
    'group'
    >>> features, positions = data.frames()
    >>> positions.head(2)
       water  ethanol  oil
    0    1.0      2.0  3.0
    1    2.0      1.0  3.0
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
    presolved: Mask | None = None
    label_features: Any = None
    groups: Any = None
    times: Any = None
    folds: Any = None
    test: "Dataset | None" = None
    shuffle: bool = False
    hold_out_labels: str | None = None
    split_name: str = ""
    split_questions: tuple[Question, ...] = ()
    test_overlap: int = 0
    schema: TableSchema = _DEFAULT_SCHEMA

    def __post_init__(self) -> None:
        """Check the arguments, and replace the tables with their converted forms."""
        split_columns = {"groups": self.groups, "times": self.times, "folds": self.folds}
        check_row_order(X=self.X, y=self.y, scores=self.scores, **split_columns)
        X = as_features(_order_columns(self.X, self.feature_names, "X", "feature_names"))
        if isinstance(X, pd.DataFrame):
            record_percentages(X, self.percentages)
        y_table = _order_columns(self.y, self.label_names, "y", "label_names")
        # A frozen dataclass refuses a plain assignment.
        object.__setattr__(self, "X", X)
        object.__setattr__(self, "y", check_rankings(y_table))
        check_not_ratings(self.y)
        self._check_shapes()
        if self.scores is not None:
            object.__setattr__(self, "scores", self._checked_scores(y_table))
        if self.label_features is not None:
            from mlplr.preprocessing.label_table import as_label_table  # It imports scikit-learn.

            label_table = as_label_table(self.label_features, self.label_names)
            object.__setattr__(self, "label_features", label_table)
        self._check_split()

    def __repr__(self) -> str:
        n_samples, n_features = self.X.shape
        n_labels = len(self.label_names)
        return f"<Dataset {self.name}: {n_samples} rows, {n_features} features, {n_labels} labels>"

    def frames(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return `X` and `y` as DataFrames. A ranker that is fitted to these keeps the names.

        Returns
        -------
        X : DataFrame of shape (n_samples, n_features)
            The features, with `feature_names` as columns and any `ids` as the index.
        y : DataFrame of shape (n_samples, n_labels)
            The positions, with `label_names` as columns and the same index.
        """
        index = pd.Index(self.ids or range(len(self.y)), name=self.id_name)
        X = pd.DataFrame(self.X).set_axis(self.feature_names, axis=1).set_axis(index)
        record_percentages(X, self.percentages)
        y = pd.DataFrame(self.y, index=index, columns=self.label_names)
        return X, y

    def integer_codes(self, field: str) -> Ints:
        """Return the groups, the times or the folds as integers.

        Parameters
        ----------
        field : {"groups", "times", "folds"}
            The field to encode, which must not be None.

        Returns
        -------
        codes : ndarray of shape (n_samples,)
            Integers from 0. A row that no fold tests has -1.
        """
        return integer_codes(field, getattr(self, field), len(self.y))

    @property
    def label_groups(self) -> Ints:
        """Return a code for each label, equal for those that `hold_out_labels` keeps together."""
        if self.hold_out_labels in (None, EACH_LABEL):
            return np.arange(len(self.label_names))
        codes, _ = pd.factorize(self.label_features[self.hold_out_labels], use_na_sentinel=False)
        return np.asarray(codes)

    @property
    def split(self) -> str:
        """Return the kind of split and its name, such as "group halide", or "" for shuffling."""
        if not self._split_fields:
            return ""
        kind = _SPLIT_KINDS[self._split_fields[0]]
        return f"{kind} {self.hold_out_labels or self.split_name}".strip()

    @cached_property
    def checksum(self) -> str:
        """Return a digest of the values and the split, whatever the file's format and spelling."""
        all_rows = self.with_test
        shapes = all_rows.X.shape, all_rows.y.shape
        digest = hashlib.sha256(str(shapes).encode())
        # The parts of a combined label are its name, and names are no part of the checksum.
        descriptors = pd.DataFrame(self.label_features)
        descriptors = descriptors.drop(columns=list(self.schema.label_columns), errors="ignore")
        for table in (all_rows.X, all_rows.y, all_rows.scores, descriptors):  # None has no columns.
            for _, column in pd.DataFrame(table).items():
                digest.update(_canonical_bytes(column))
        for field in self._split_fields:
            digest.update(field.encode() + self._split_codes(field).astype("<i8").tobytes())
        if self.cutoff:
            costs = [] if self.feature_costs is None else self.feature_costs.tolist()
            digest.update(np.array([self.cutoff, *costs]).astype("<f8").tobytes())
            if self.presolved is not None:
                # Only the presolved rows count, so a scenario with none keeps its checksum.
                digest.update(np.flatnonzero(self.presolved).astype("<i8").tobytes())
        return digest.hexdigest()[:_CHECKSUM_LENGTH]

    @property
    def rows_in_file(self) -> Ints:
        """Return the index of each row among those of its file, of shape (n_samples,)."""
        if self.row_numbers is None:
            return np.arange(len(self.y))
        return self.row_numbers

    @property
    def with_test(self) -> "Dataset":
        """Return one dataset of the training rows, followed by the rows of any test set."""
        if not self.test:
            return self
        X_train, y_train = self.frames()
        X_test, y_test = self.test.frames()
        scores = None
        if self.scores is not None and self.test.scores is not None:
            scores = np.vstack([self.scores, self.test.scores])
        return Dataset(
            self.name,
            pd.concat([X_train, X_test]),
            pd.concat([y_train, y_test]),
            self.feature_names,
            self.label_names,
            scores,
            low_is_best=self.low_is_best,
            label_features=self.label_features,
        )

    @property
    def _split_fields(self) -> list[str]:
        """Return the fields that decide the split. A valid dataset has at most one."""
        return [field for field in _SPLIT_KINDS if getattr(self, field) is not None]

    def _split_codes(self, field: str) -> Ints:
        """Return integers that determine the split that this field describes."""
        if self.test:  # The number of training rows says where the rows are split.
            return np.array(len(self.y))
        return self.label_groups if self.hold_out_labels else self.integer_codes(field)

    def _check_shapes(self) -> None:
        n_samples = len(self.y)
        n_features = len(self.feature_names)
        n_labels = len(self.label_names)
        if self.X.shape != (n_samples, n_features) or self.y.shape != (n_samples, n_labels):
            raise InputError(
                f"{self.name}: X is {self.X.shape} and y {self.y.shape}, with {n_features} and "
                f"{n_labels} names: give both the same rows, and each column a name"
            )

    def _checked_scores(self, y_table: Any) -> Floats:
        """Return the scores as an array whose columns are in the order of the labels."""
        table = as_pandas(self.scores)
        if _shares_a_name(table, self.label_names):
            table = _order_columns(table, self.label_names, "scores", "label_names")
        else:
            # `label_names` may have renamed y's columns, while the scores keep the old names.
            table = match_columns(table, column_names(y_table), "scores", "those of y")
        scores = as_numbers(table, "scores")
        if scores.shape != self.y.shape:
            raise InputError(f"{self.name}: scores must have the shape of y, {self.y.shape}")
        return scores

    def _check_split(self) -> None:
        fields = self._split_fields
        if len(fields) > 1:
            raise InputError(f"{self.name}: give only one of {' and '.join(fields)}")
        if self.test:
            self._check_test_set(self.test)
        elif self.hold_out_labels:
            object.__setattr__(self, "hold_out_labels", self._checked_label_split())
        elif fields and np.ptp(self.integer_codes(fields[0])) == 0:
            raise InputError(
                f"{self.name}: all rows have the same {fields[0]}, so none can be held out"
            )

    def _checked_label_split(self) -> str:
        """Return `hold_out_labels` in its exact spelling."""
        if self.label_features is None:
            raise InputError(
                f"{self.name} has no label features, so nothing can rank a held-out label: name "
                "several columns with --label-column, or add a file of them with --label-join"
            )
        choices = [EACH_LABEL, *self.label_features.columns]
        return match_name(str(self.hold_out_labels), choices, "value of --hold-out-labels")

    def _check_test_set(self, test: "Dataset") -> None:
        if self.cutoff:
            raise InputError(f"{self.name}: a scenario is split by its folds, so leave out test")
        has_same_columns = (
            list(self.feature_names) == list(test.feature_names)
            and list(self.label_names) == list(test.label_names)
            and (self.scores is None) == (test.scores is None)
        )
        if not has_same_columns:
            raise InputError(f"{self.name}: give its test rows the same features and labels")


def take_rows(dataset: Dataset, rows: Ints) -> Dataset:
    """Return a dataset of these rows, which may repeat. Each keeps its number in the file."""
    X = pd.DataFrame(dataset.X, copy=False).take(rows).reset_index(drop=True)
    ids = None if dataset.ids is None else [dataset.ids[row] for row in rows]
    arrays: dict[str, Any] = {}
    for field in ("y", "scores", "feature_costs", "presolved", "groups", "times", "folds"):
        values = getattr(dataset, field)
        if values is not None:
            arrays[field] = np.asarray(values)[rows]
    return replace(dataset, X=X, ids=ids, row_numbers=dataset.rows_in_file[rows], **arrays)


def _canonical_bytes(column: pd.Series) -> bytes:
    """Return bytes that stand for a column's values, whatever its dtype or category names."""
    is_numeric = column.dtype.kind in "biuf"  # boolean, integer, unsigned or float
    if is_numeric:
        prefix = b""
        numbers = np.asarray(column, dtype=np.float64)
    else:
        prefix = b"text"
        numbers = np.asarray(column.factorize()[0], dtype=np.float64)
    # Zero and NaN each have several bit patterns. Adding 0.0 turns -0.0 into 0.0.
    numbers = np.nan_to_num(numbers + 0.0, nan=np.inf)
    return prefix + numbers.astype("<f8").tobytes()


def _order_columns(table: Any, names: list[str], table_argument: str, names_argument: str) -> Any:
    """Put a table's columns in the order of `names`. If it has none of them, its order stays.

    The last two arguments are what an error message calls the table and the names.
    """
    table = as_pandas(table)
    if not _shares_a_name(table, names):
        return table
    return match_columns(table, [str(name) for name in names], table_argument, names_argument)


def _shares_a_name(table: Any, names: list[str]) -> bool:
    if not has_names(table):
        return False
    columns = {str(column) for column in table.columns}
    return any(str(name) in columns for name in names)
