"""The score table, which holds each method's mean score on each dataset.

`results` is always the content of a results file, with a row for each dataset, method, repeat and
fold. A *repeat* is one round of repeated cross-validation, and is *finished* if it has all folds.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import pandas as pd

from mlplr._arrays import overflow_scale
from mlplr._names import format_names
from mlplr.analysis.leads import PairedScores, pair_results
from mlplr.errors import InputError
from mlplr.metrics.registry import METRICS, is_cost
from mlplr.results.method_names import split_method_name
from mlplr.results.reading import predates_metric
from mlplr.results.schema import PICK_COLUMNS, ROW_DIGEST_COLUMN, USER_UNIT_COLUMNS

DATASET_AND_METHOD = ["dataset", "method"]
_SIGNIFICANT_DIGITS = 9  # Later digits of a score count as rounding error.


@dataclass(frozen=True)
class Scores:
    """A score table, and what is needed to read it.

    table: mean scores, of shape (n_datasets, n_methods), with NaN for a missing one.
    metric: the name of what was measured.
    lower_is_better: whether the metric is a loss.
    notes: sentences for the reader, such as which rows were left out.
    sd: the standard deviation over the folds or runs behind each mean.
    paired: takes a dataset's name, and returns its scores fold by fold, or None if they are not
        known. It is a function so that they are computed only on demand.
    """

    table: pd.DataFrame
    metric: str = "tau"
    lower_is_better: bool = False
    notes: tuple[str, ...] = ()
    sd: pd.DataFrame | None = None
    paired: Callable[[str], PairedScores | None] = lambda dataset: None

    @property
    def signed_table(self) -> pd.DataFrame:
        """Return the table, signed so that higher is better."""
        return -self.table if self.lower_is_better else self.table

    @property
    def ranks(self) -> pd.DataFrame:
        """Return each method's rank on each dataset, of shape (n_datasets, n_methods).

        The best has rank 1, and ties share their mean rank. Each group of methods in `by_drop_rate`
        is ranked separately.
        """
        groups = self.by_drop_rate.values()
        ranks = [group.signed_table.rank(axis=1, ascending=False) for group in groups]
        return pd.concat(ranks, axis=1)[self.table.columns]

    @property
    def by_drop_rate(self) -> dict[float | None, "Scores"]:
        """Split the methods by the share of training labels that they drop (`drop_labels`).

        The table stays whole, under the key None, if all methods have the same rate. It also does
        if every method has its own rate, since the rates are then what is being compared.
        """
        methods_by_rate = defaultdict(list)
        for method in self.table:
            methods_by_rate[_drop_rate(method)].append(method)
        n_rates = len(methods_by_rate)
        if n_rates <= 1 or n_rates == len(self.table.columns):
            return {None: self}
        return {
            rate: self.select_methods(methods_by_rate[rate]) for rate in sorted(methods_by_rate)
        }

    @property
    def complete_datasets(self) -> list[str]:
        """Return the datasets on which every method has a score."""
        return list(self.table.dropna().index)

    @property
    def average_ranks(self) -> pd.Series:
        """Return each method's mean rank over the complete datasets, best first."""
        return self.ranks.loc[self.complete_datasets].mean().sort_values(kind="stable")

    def renamed(self, names: Mapping[str, str]) -> "Scores":
        """Return a copy in which `names` maps each method's old name to its new one."""

        def paired(dataset: str) -> PairedScores | None:
            original = self.paired(dataset)
            return None if original is None else original.renamed(names)

        sd = None if self.sd is None else self.sd.rename(columns=names)
        return replace(self, table=self.table.rename(columns=names), sd=sd, paired=paired)

    def with_direction(self, lower_is_better: bool) -> "Scores":
        """Return the same scores, with `lower_is_better` set to this value."""
        if lower_is_better == self.lower_is_better:
            return self

        def paired(dataset: str) -> PairedScores | None:
            original = self.paired(dataset)
            return None if original is None else original.negated()

        return replace(self, lower_is_better=lower_is_better, paired=paired)

    def select_methods(self, methods: list[str]) -> "Scores":
        """Return the scores of these methods, in this order. Unknown methods are skipped."""
        present = [method for method in methods if method in self.table]
        return replace(self, table=self.table[present])


def score_results(results: pd.DataFrame, metric: str = "tau") -> Scores:
    """Return the mean scores over folds and repeats. Datasets and methods keep their order.

    Unfinished repeats, and rows from before the metric was recorded, are left out with a note.
    The index of `results` must be unique.
    """
    is_finished = _is_finished(results)
    finished_rows = _columns_to_score(results, metric)[is_finished]
    is_outdated = predates_metric(finished_rows, metric)
    usable_rows = finished_rows
    if is_outdated.any():  # Leaving out the old rows may leave further repeats unfinished.
        usable_rows = finished_repeats(finished_rows[~is_outdated])
    table = _mean_scores(usable_rows, metric).reindex(
        index=list(results["dataset"].unique()), columns=list(results["method"].unique())
    )
    without_gap = _datasets_without_gap(usable_rows) if metric == "gap_closed" else []
    if len(finished_rows) and not table.count().any():
        if without_gap:
            raise InputError(
                f"{_no_gap_phrase(without_gap)}: pick that label, or choose another --metric, such "
                "as regret or tau"
            )
        raise _no_scores_error(metric, all_rows_predate_it=is_outdated.all())

    notes = []
    if without_gap:
        notes.append(f"Gap closed is missing because {_no_gap_phrase(without_gap)}.")
    if not is_finished.all():
        unfinished = format_dataset_methods(results[~is_finished])
        notes.append(f"Repeats that lack some of their folds are left out: {unfinished}.")
    if is_outdated.any():
        notes.append(
            f"Rows from before {metric} was recorded in full are left out: run them with --metric."
        )
    sd = by_dataset_and_method(finished_rows, metric, "std") if metric in finished_rows else None

    def paired(dataset: str) -> PairedScores | None:
        rows = results.loc[usable_rows.index[usable_rows["dataset"] == dataset]]
        return pair_results(rows, metric) if len(rows) else None

    return Scores(table, metric, is_cost(metric), tuple(notes), sd, paired)


def scores_by_repeat(results: pd.DataFrame) -> dict[int, Scores]:
    """Return the Kendall tau of each repeat alone. All tables have the same rows and columns."""
    overall_table = score_results(results).table
    scores = {}
    for repeat, rows in finished_repeats(results).groupby("repeat"):
        table = by_dataset_and_method(rows, "tau", "mean")
        scores[repeat] = Scores(table.reindex_like(overall_table))
    return scores


def aliases(results: pd.DataFrame) -> dict[str, str]:
    """Return the short name of each method that has one, unless another method has it too."""
    with_alias = results.loc[results["alias"] != "", ["method", "alias"]].drop_duplicates()
    # Sorting makes the choice among a method's several aliases independent of the rows' order.
    alias_of = dict(with_alias.sort_values("alias").to_numpy())
    name_counts = Counter(alias_of.get(method, method) for method in results["method"].unique())
    return {method: alias for method, alias in alias_of.items() if name_counts[alias] == 1}


def gap_closed(rows: pd.DataFrame) -> pd.Series:
    """Return the gap closed of each result, or NaN where the two ends of the gap are equal.

    It is 0 for always picking the label that is best on average (the single best), and 1 for always
    picking each sample's own best label (the virtual best).
    """
    gap = rows["single_best"] - rows["virtual_best"]
    closed = rows["single_best"] - rows["achieved"]
    return closed / gap.where(gap != 0) + 0.0  # Adding zero turns -0.0 into 0.0.


def finished_repeats(results: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of the repeats that have all their folds."""
    return results[_is_finished(results)]


def by_dataset_and_method(rows: pd.DataFrame, column: str, statistic: str) -> pd.DataFrame:
    """Return a statistic of a column, such as its "mean", of shape (n_datasets, n_methods)."""
    values = aggregate(rows, DATASET_AND_METHOD, [column], statistic)[column].sort_index()
    # Equal means must tie, although their terms were rounded, and added in another order.
    return values.map(round_off_noise, na_action="ignore").unstack()


def aggregate(
    rows: pd.DataFrame, by: list[str], columns: list[str], statistic: str = "mean"
) -> pd.DataFrame:
    """Return a statistic of columns for each group of rows, even if their sum would overflow."""
    values = rows[columns].astype(float)
    scale = overflow_scale(values.to_numpy())
    groups = (values / scale).groupby([rows[key] for key in by], observed=True, sort=False)
    return groups.agg(statistic) * scale


def round_off_noise(value: float) -> float:
    """Round a value, so that two that differ only by floating-point error become equal."""
    return float(f"{value:.{_SIGNIFICANT_DIGITS}g}")


def format_dataset_methods(rows: pd.DataFrame) -> str:
    """List these rows' methods and datasets for a message, as in `CA on iris, LA on wine`."""
    pairs = rows[DATASET_AND_METHOD].drop_duplicates().to_numpy()
    return format_names(f"{method} on {dataset}" for dataset, method in pairs)


def _columns_to_score(results: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Return only what the table of a metric needs, since all columns would be slow to copy."""
    scores = USER_UNIT_COLUMNS if METRICS[metric].needs_scores else [metric]
    columns = [*DATASET_AND_METHOD, "repeat", "folds", "test_rows", ROW_DIGEST_COLUMN, *scores]
    return results[columns]


def _drop_rate(method: str) -> float:
    _, parameters = split_method_name(method)
    rate = parameters.get("drop_labels")
    return rate if isinstance(rate, float) else 0.0


def _is_finished(results: pd.DataFrame) -> pd.Series:
    by_repeat = results.groupby([*DATASET_AND_METHOD, "repeat"], observed=True)
    n_folds_present = by_repeat["folds"].transform("size")
    return n_folds_present >= results["folds"]


def _mean_scores(rows: pd.DataFrame, metric: str) -> pd.DataFrame:
    if metric != "gap_closed":
        return by_dataset_and_method(rows, metric, "mean")
    # Take the ratio of the means, since the ratio of a single fold can be huge, or undefined.
    means = aggregate(rows, DATASET_AND_METHOD, PICK_COLUMNS)
    ratios = means.assign(gap_closed=gap_closed(means)).reset_index()
    return by_dataset_and_method(ratios, "gap_closed", "mean")


def _datasets_without_gap(rows: pd.DataFrame) -> list[str]:
    """Return the datasets on which the single best label is as good as each row's own best."""
    has_no_gap = rows["single_best"] == rows["virtual_best"]
    by_dataset = has_no_gap.groupby(rows["dataset"], observed=True).all()
    return list(by_dataset.index[by_dataset])


def _no_gap_phrase(datasets: list[str]) -> str:
    return f"one label is always best on {format_names(datasets)}, so there is no gap to close"


def _no_scores_error(metric: str, all_rows_predate_it: bool) -> InputError:
    if all_rows_predate_it:
        return InputError(
            f"no row has a value for {metric}, since they were made before it was recorded in "
            f"full: run them again with --metric {metric}"
        )
    if METRICS[metric].needs_scores:
        reason = "it needs a target given as --scores"
    else:
        reason = "it is undefined"
    return InputError(f"no row has a value for {metric} ({reason}): choose another --metric")
