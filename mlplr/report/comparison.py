"""The score table and the significance tests, in sentences that a reader can quote."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from mlplr.analysis.power import datasets_for_friedman, datasets_for_post_hoc
from mlplr.analysis.scores import Scores
from mlplr.analysis.significance import Comparison, Contrast, can_compare
from mlplr.analysis.source import Source
from mlplr.errors import InputError
from mlplr.report.document import PLUS_MINUS, Cell, Document, Heading, Number, Table
from mlplr.report.single_dataset import single_dataset_tests
from mlplr.report.wins import wins_table
from mlplr.report.wording import (
    MANY_METHODS,
    counted,
    direction,
    joined,
    metric_name,
    number_spec,
    p_value,
    protocol,
    rate_title,
    victories,
)
from mlplr.results.method_names import split_method_name


@dataclass(frozen=True)
class Asked:
    """What the flags of `stats` and `report` ask of the tables and the tests."""

    alphas: Sequence[float]
    post_hoc: str = "nemenyi"
    control: str | None = None
    sd: bool = False
    wins: bool = False


def scores_section(source: Source, asked: Asked) -> Document:
    scores = source.shown
    how = "" if source.results is None else f"Means over {protocol(source.results)}."
    if not asked.sd:
        return Document([score_table(scores, how), *scores.notes])
    if scores.spread is None or not scores.spread.count().any():
        raise InputError(f"{scores.metric} has one value for each cell, and no spread: drop --sd")
    how += f" The standard deviation over folds or runs follows the {PLUS_MINUS}."
    data = {"sd": scores.spread.reindex_like(scores.table).to_dict("index")}
    return Document([score_table(scores, how, sd=True), *scores.notes], data)


def tests_section(scores: Scores, asked: Asked) -> Document:
    """Each rate of dropped labels apart. In JSON, the first one's findings stand at the top."""
    document, parts = Document(), []
    for rate, part in scores.by_rate.items():
        control = _at_its_rate(asked.control, part)
        found = significance(part, asked.alphas, asked.post_hoc, control)
        if asked.wins:
            found.extend(wins_table(part, control))
        document.add(None if rate is None else Heading(rate_title(rate)), *found.blocks)
        parts.append({"drop_labels": rate} | found.data)
    document.data = {name: value for name, value in parts[0].items() if name != "drop_labels"}
    if len(parts) > 1:
        document.data |= {"scores": scores.table.to_dict("index"), "rates": parts}
    return document


def _at_its_rate(control: str | None, part: Scores) -> str | None:
    def bare(name: str) -> Any:
        base, settings = split_method_name(name)
        return base, settings | {"drop_labels": None}

    if control is None or control in part.table:
        return control
    return next((name for name in part.table if bare(name) == bare(control)), None)


def score_table(scores: Scores, detail: str = "", *, sd: bool = False) -> Table:
    """The paper's layout: a score and its rank in each cell, and the average ranks below."""
    table = scores.table
    title = (
        f"{counted(table.shape[1], 'method')}, {counted(table.shape[0], 'dataset')}: "
        f"{metric_name(scores.metric)} ({direction(scores)}), with its rank in parentheses."
    )
    if len(scores.by_rate) > 1:
        title += " Each rate of dropped labels is ranked apart."
    rows = [[dataset, *cells] for dataset, cells in ranked_cells(scores, sd=sd).items()]
    footer: list[list[Cell]] = []
    if len(scores.complete) > 1:
        if len(scores.complete) < len(table):
            title += f" The averages are over the {len(scores.complete)} complete rows."
        spec, ranks = number_spec(scores), scores.average_ranks[table.columns]
        footer.append(["mean", *(Number(mean, spec) for mean in table.dropna().mean())])
        footer.append(["average rank", *(Number(rank, ".4f") for rank in ranks)])
    return Table(f"{title} {detail}".strip(), ["dataset", *table.columns], rows, footer)


def ranked_cells(scores: Scores, *, sd: bool = False) -> dict[str, list[Cell]]:
    spec, ranks = number_spec(scores), scores.ranks
    best = [ranks[part.table.columns] for part in scores.by_rate.values()]
    is_best = pd.concat([each.eq(each.min(axis=1), axis=0) for each in best], axis=1)
    spread = scores.spread if sd and scores.spread is not None else pd.DataFrame()
    tables = [
        each.reindex_like(ranks).to_numpy() for each in (scores.table, ranks, is_best, spread)
    ]
    return {
        dataset: [Number(v, spec, r, bool(top), s) for v, r, top, s in zip(*row, strict=True)]
        for dataset, *row in zip(scores.table.index, *tables, strict=True)
    }


def significance(
    scores: Scores, alphas: Sequence[float], post_hoc: str = "nemenyi", control: str | None = None
) -> Document:
    """The tests at each level. In JSON, the first level's findings also stand at the top."""
    document = Document(data=_description(scores))
    document.add(_left_out(scores))
    if len(scores.complete) == 1 and len(scores.table.columns) > 1:
        document.extend(single_dataset_tests(scores, alphas, control))
        return document
    if not can_compare(scores):
        document.add(_why_no_test(scores))
        return document
    comparison = Comparison(scores, post_hoc)
    order = ", ".join(f"{name} {rank:.2f}" for name, rank in comparison.average_ranks.items())
    document.add(f"Average ranks over {comparison.n} datasets, best first: {order}.")
    if comparison.k == 2:
        document.add(_duel(comparison), *(_duel_verdict(comparison, alpha) for alpha in alphas))
    else:
        document.add(_friedman(comparison), *(_post_hoc(comparison, alpha) for alpha in alphas))
        if comparison.post_hoc == "wilcoxon" and comparison.k <= MANY_METHODS:
            document.add(_contrast_table("Wilcoxon tests of all pairs", comparison.wilcoxon))
    document.data |= _findings(comparison, alphas)
    if control and comparison.k > 2:
        document.extend(_against_control(comparison, control, alphas))
    return document


def post_hoc_name(comparison: Comparison) -> str:
    if comparison.post_hoc == "nemenyi":
        return "Nemenyi test"
    return "Wilcoxon test" if comparison.k == 2 else "Wilcoxon-Holm test"


def _description(scores: Scores) -> dict[str, Any]:
    return {
        "metric": scores.metric,
        "lower_is_better": scores.lower_is_better,
        "scores": scores.table.to_dict("index"),
        "left_out": list(scores.table.index.drop(scores.complete)),
        "average_ranks": scores.average_ranks,
        **dict.fromkeys(["friedman", "critical_difference", "groups"]),
    }


def _findings(comparison: Comparison, alphas: Sequence[float]) -> dict[str, Any]:
    levels: list[dict[str, Any]] = [
        {
            "alpha": alpha,
            "critical_difference": comparison.critical_difference(alpha),
            "groups": comparison.groups(alpha),
            "differences": comparison.differences(alpha),
            "can_reject": _cannot_reject(comparison, alpha) is None,
        }
        for alpha in alphas
    ]
    findings = {
        "friedman": asdict(comparison.friedman),
        "iman_davenport": asdict(comparison.iman_davenport),
        "post_hoc": comparison.post_hoc,
        **levels[0],
        "levels": levels,
    }
    if comparison.post_hoc == "wilcoxon":
        findings["wilcoxon"] = [asdict(test) for test in comparison.wilcoxon]
    return findings


def _left_out(scores: Scores) -> str | None:
    missing = scores.table.isna().drop(scores.complete)
    if missing.empty:
        return None
    gaps = [f"{name} (no {joined(row.index[row], most=4)})" for name, row in missing.iterrows()]
    return f"The tests leave out {counted(len(gaps), 'dataset')} for missing cells: {joined(gaps)}."


def _why_no_test(scores: Scores) -> str:
    if len(scores.table.columns) < 2:
        return "There is no test: it takes at least two methods to compare."
    return "There is no test: no dataset has every method. Choose the methods with --method."


def _cannot_reject(comparison: Comparison, alpha: float, *, control: bool = False) -> str | None:
    """Return a sentence that says so, if no scores at all could make the test reject."""
    name = "test against the control" if control else post_hoc_name(comparison)
    needed = datasets_for_post_hoc(comparison.post_hoc, comparison.k, alpha, control=control)
    if comparison.k > 2:  # The Friedman test must reject first.
        needed = max(needed, datasets_for_friedman(comparison.k, alpha))
    if comparison.n >= needed:
        return None
    return (
        f"At alpha = {alpha:g}, the {name} cannot reject, whatever the scores: with "
        f"{comparison.k} methods it takes at least {needed} datasets, and there are {comparison.n}."
    )


def _friedman(comparison: Comparison) -> str:
    friedman, davenport, freedom = comparison.friedman, comparison.iman_davenport, comparison.k - 1
    second = (
        "Iman-Davenport's F is infinite, as every dataset orders the methods alike."
        if math.isinf(davenport.statistic)
        else f"Iman-Davenport: F({freedom}, {freedom * (comparison.n - 1)}) = "
        f"{davenport.statistic:.3f}, {p_value(davenport.p)}."
    )
    return (
        f"Friedman test, corrected for ties: chi-square({freedom}) = {friedman.statistic:.3f}, "
        f"{p_value(friedman.p)}. {second}"
    )


def _post_hoc(comparison: Comparison, alpha: float) -> str:
    if reason := _cannot_reject(comparison, alpha):
        return reason
    least = f"critical difference {comparison.critical_difference(alpha):.3f}"
    test = post_hoc_name(comparison) + (f" ({least})" if comparison.post_hoc == "nemenyi" else "")
    opening = f"At alpha = {alpha:g}, the Friedman test finds"
    if not comparison.allows_post_hoc(alpha):
        return f"{opening} no difference among the methods, so the {test} does not apply."
    opening += " that the methods differ."
    if not (pairs := comparison.differences(alpha)):
        return f"{opening} The {test} cannot tell any two of them apart."
    if comparison.k > MANY_METHODS:
        return f"{opening} The {test} tells {len(pairs):,} pairs apart: --format json lists them."
    sentences = f"{opening} By the {test}, {victories(pairs)}."
    if groups := ", ".join(f"{{{', '.join(group)}}}" for group in comparison.groups(alpha)):
        sentences += f" It cannot tell apart the methods within a group: {groups}."
    return sentences


def _duel(comparison: Comparison) -> str:
    [test] = comparison.wilcoxon
    lead = comparison.gains[test.ahead] - comparison.gains[test.behind]
    return (
        f"{test.ahead} wins on {(lead > 0).sum()} of the {comparison.n} datasets, and "
        f"{test.behind} on {(lead < 0).sum()}. Wilcoxon signed-rank test, two-sided: "
        f"{p_value(test.p)}."
    )


def _duel_verdict(comparison: Comparison, alpha: float) -> str:
    if reason := _cannot_reject(comparison, alpha):
        return reason
    verdict = victories(comparison.differences(alpha)) or "the test cannot tell the two apart"
    return f"At alpha = {alpha:g}, {verdict}."


def _against_control(comparison: Comparison, control: str, alphas: Sequence[float]) -> Document:
    tests = comparison.against(control)
    kind = "Wilcoxon tests" if comparison.post_hoc == "wilcoxon" else "Tests of average ranks"
    findings = {
        "method": control,
        "tests": list(map(asdict, tests)),
        "can_reject": _cannot_reject(comparison, alphas[0], control=True) is None,
    }
    document = Document(data={"control": findings})
    document.add(_contrast_table(f"{kind} against the control, {control}", tests))
    for alpha in alphas:
        verdict = victories(comparison.significant(tests, alpha))
        verdict = verdict or f"no method is shown to differ from {control}"
        reason = _cannot_reject(comparison, alpha, control=True)
        document.add(reason or f"Against the control at alpha = {alpha:g}, {verdict}.")
    return document


def _contrast_table(title: str, tests: list[Contrast]) -> Table:
    rows: list[list[Cell]] = [
        [test.ahead, test.behind, Number(test.p, ".3g"), Number(test.adjusted, ".3g")]
        for test in tests
    ]
    title += ": two-sided p, before and after Holm's correction."
    return Table(title, ["ahead", "behind", "p", "corrected p"], rows, keys=2)
