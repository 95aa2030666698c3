"""The score table: one figure for each dataset and method."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

import pandas as pd

from mlplr.analysis.leads import PairedScores, pair_results
from mlplr.errors import InputError, format_names
from mlplr.metrics.registry import METRICS, is_cost
from mlplr.results.method_names import method_name, objective_of, split_method_name
from mlplr.results.reading import predates
from mlplr.results.schema import PICKS

CELL = ["dataset", "method"]


@dataclass(frozen=True)
class Scores:
    """Datasets x methods, NaN where a cell is missing, and what a reader should know of them."""

    table: pd.DataFrame
    metric: str = "tau"
    lower_is_better: bool = False
    notes: tuple[str, ...] = ()
    spread: pd.DataFrame | None = None  # each cell's standard deviation over its folds or runs
    # From a dataset's name to its scores fold by fold, if they are known. Few commands need them.
    paired: Callable[[str], PairedScores | None] = lambda dataset: None

    @property
    def gains(self) -> pd.DataFrame:
        """The table, signed so that higher is better."""
        return -self.table if self.lower_is_better else self.table

    @property
    def ranks(self) -> pd.DataFrame:
        """Each dataset's ranks among the methods that it has; ties share their mean rank."""
        ranks = [part.gains.rank(axis=1, ascending=False) for part in self.by_rate.values()]
        return pd.concat(ranks, axis=1)[self.table.columns]

    @property
    def by_rate(self) -> dict[float | None, "Scores"]:
        """The methods at each rate of dropped labels, unless it is the rates that are compared."""
        methods = defaultdict(list)
        for method in self.table:
            rate = split_method_name(method)[1].get("drop_labels")
            methods[rate if isinstance(rate, float) else 0.0].append(method)
        if len(methods) in (0, 1, len(self.table.columns)):
            return {None: self}
        return {rate: self.only(methods[rate]) for rate in sorted(methods)}

    @property
    def complete(self) -> list[str]:
        """The datasets that have every method."""
        return list(self.table.dropna().index)

    @property
    def average_ranks(self) -> pd.Series:
        """Over the complete datasets, best first."""
        return self.ranks.loc[self.complete].mean().sort_values(kind="stable")

    def renamed(self, names: Mapping[str, str]) -> "Scores":
        def paired(dataset: str) -> PairedScores | None:
            found = self.paired(dataset)
            return found.renamed(names) if found else None

        spread = None if self.spread is None else self.spread.rename(columns=names)
        return replace(self, table=self.table.rename(columns=names), spread=spread, paired=paired)

    def directed(self, lower_is_better: bool) -> "Scores":
        """Return the same scores, with the best at this end."""
        if lower_is_better == self.lower_is_better:
            return self

        def paired(dataset: str) -> PairedScores | None:
            found = self.paired(dataset)
            return found.negated() if found else None

        return replace(self, lower_is_better=lower_is_better, paired=paired)

    def only(self, methods: list[str]) -> "Scores":
        """Those of these methods that the table has, in this order."""
        return replace(self, table=self.table[[name for name in methods if name in self.table]])


def score_results(results: pd.DataFrame, metric: str = "tau") -> Scores:
    """Mean scores over folds and repeats, with datasets and methods in their order of arrival."""
    whole = finished(results)
    is_old = predates(whole, metric)
    usable = finished(whole[~is_old])
    table = _means(usable, metric).reindex(
        index=list(results["dataset"].unique()), columns=list(results["method"].unique())
    )
    if len(whole) and not table.count().any():
        reason = "it needs a target given as --scores" if METRICS[metric].needs_scores else ""
        if is_old.all():
            raise InputError(
                f"no row has a value for {metric}, since they were made before it was recorded in "
                f"full: run them again with --metric {metric}"
            )
        raise InputError(
            f"no row has a value for {metric} ({reason or 'it is undefined'}): choose another "
            "--metric"
        )
    notes = _unfinished(results, whole)
    if is_old.any():
        notes += (
            f"Rows from before {metric} was recorded in full are left out: run them with --metric.",
        )
    spread = by_cell(whole, metric, "std") if metric in whole else None

    def paired(dataset: str) -> PairedScores | None:
        rows = usable[usable["dataset"] == dataset]
        return pair_results(rows, metric) if len(rows) else None

    return Scores(table, metric, is_cost(metric), notes, spread, paired)


def aliases(results: pd.DataFrame) -> dict[str, str]:
    """The short names of the methods that have one."""
    named = results.loc[results["alias"] != "", ["method", "alias"]].drop_duplicates()
    found = dict(named.sort_values("alias").to_numpy())
    shown = Counter(found.get(method, method) for method in results["method"].unique())
    return {method: alias for method, alias in found.items() if shown[alias] == 1}


def _means(rows: pd.DataFrame, metric: str) -> pd.DataFrame:
    if metric != "gap_closed":
        return by_cell(rows, metric, "mean")
    # The ratio of the means: that of a single fold can be huge, or undefined.
    means = rows.groupby(CELL, observed=True)[PICKS].mean()
    return by_cell(means.assign(gap=gap_closed(means)).reset_index(), "gap", "mean")


def gap_closed(picks: pd.DataFrame) -> pd.Series:
    """Row by row, how much of the way from the single best to the virtual best was achieved."""
    gap = picks["single_best"] - picks["virtual_best"]
    return (picks["single_best"] - picks["achieved"]) / gap.where(gap != 0) + 0.0


def finished(results: pd.DataFrame) -> pd.DataFrame:
    """The rows of the repeats that have all their folds."""
    return results[_is_finished(results)]


def _is_finished(results: pd.DataFrame) -> pd.Series:
    present = results.groupby([*CELL, "repeat"], observed=True)["folds"].transform("size")
    return present >= results["folds"]


def by_cell(rows: pd.DataFrame, column: str, statistic: str) -> pd.DataFrame:
    values = rows.groupby(CELL, observed=True)[column].agg(statistic).astype(float)
    # Equal means must tie, though their terms were rounded, and added in another order.
    return values.map(lambda value: float(f"{value:.9g}")).unstack()


def by_repeat(results: pd.DataFrame) -> dict[int, Scores]:
    """The scores of each repeat alone, all with the same datasets and methods."""
    whole, shape = finished(results), score_results(results).table
    return {
        repeat: Scores(by_cell(rows, "tau", "mean").reindex_like(shape))
        for repeat, rows in whole.groupby("repeat")
    }


def run_objective(methods: Iterable[str], metric: str) -> str:
    """Return the objective of a run that names none: its methods', or else its metric's."""
    objectives = {objective_of(split_method_name(method)[1]) for method in methods}
    if len(objectives) == 1:
        return objectives.pop()
    return metric if metric in objectives else "tau"


def constant_for(method: str, metric: str, objective: str = "tau") -> str:
    """Return the constant for a run's objective, trained on as many labels as this method is.

    For a metric of picks it is the single best label, whatever the objective.
    """
    settings = split_method_name(method)[1]
    shared = {name: value for name, value in settings.items() if name == "drop_labels"}
    if metric in METRICS and METRICS[metric].needs_scores:
        objective = "regret"
    if objective != "tau":
        shared["objective"] = objective
    return method_name("constant", shared)


def constant_scores(scores: Scores, constants: Mapping[str, str]) -> pd.DataFrame:
    """Return in each cell the score of that method's constant; NaN where it was not run."""
    return scores.table.reindex(columns=list(constants.values())).set_axis(list(constants), axis=1)


def not_above_constant(scores: Scores) -> dict[str, list[str]]:
    """For each method that does not always beat the constant ranking, where it does not."""
    constants = {method: constant_for(method, scores.metric) for method in scores.table}
    compare = scores.table.ge if scores.lower_is_better else scores.table.le
    fails = compare(constant_scores(scores, constants))
    return {
        method: list(fails.index[fails[method]])
        for method in fails
        if method != constants[method] and fails[method].any()
    }


def _unfinished(results: pd.DataFrame, whole: pd.DataFrame) -> tuple[str, ...]:
    if len(whole) == len(results):
        return ()
    where = cell_listing(results[~_is_finished(results)])
    return (f"Repeats that lack some of their folds are left out: {where}.",)


def cell_listing(rows: pd.DataFrame) -> str:
    """Return the cells of these rows for a message, as in `CA on iris, LA on wine`."""
    cells = rows[CELL].drop_duplicates().to_numpy()
    return format_names(f"{method} on {dataset}" for dataset, method in cells)
