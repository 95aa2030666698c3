"""The paper's claims, each as a criterion that any table, the published one too, can be held to."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from mlplr.analysis.published import APPROACHES, BEST_APPROACHES, RIVALS, published
from mlplr.analysis.scores import Scores, by_repeat, score_results
from mlplr.analysis.significance import Comparison, can_compare
from mlplr.paper.curves import PAPER_EPOCHS
from mlplr.paper.subgroups import discover

# A smaller gain in tau does not count as help from more epochs.
MIN_GAIN = 0.02
_MANY_ATTRIBUTES = "attributes >= 13"
_WEAK = ["GA", "WSGA", "IWSGA"]


@dataclass(frozen=True)
class Finding:
    """`holds` is None where the data cannot say."""

    holds: bool | None
    evidence: str


@dataclass(frozen=True)
class Verdict:
    claim: str
    criterion: str
    published: Finding
    ours: Finding
    repeats_holding: int
    repeats: int


_TOO_FEW = Finding(None, "too few datasets, methods or epochs were run")


def check_claims(
    results: pd.DataFrame, curves: dict[str, pd.DataFrame], rivals: pd.DataFrame
) -> list[Verdict]:
    """Each claim on the published tables, on our means, and on each of our repeats."""
    ours = [score_results(results).table, *(one.table for one in by_repeat(results).values())]
    rival_table = score_results(rivals).table.reindex(columns=RIVALS)
    table2 = [published("table2"), *(table.reindex(columns=APPROACHES) for table in ours)]
    table3 = [
        published("table3"),
        *(table.reindex(columns=BEST_APPROACHES).join(rival_table).dropna() for table in ours),
    ]
    return [
        *(_judge(*claim, table2) for claim in _TABLE2_CLAIMS),
        _epochs_verdict(curves),
        *(_judge(*claim, table3) for claim in _TABLE3_CLAIMS),
    ]


def outside_spread(results: pd.DataFrame) -> pd.DataFrame:
    """The cells of Table 2 that were run twice or more, and whether the paper's lies outside."""
    repeats = pd.DataFrame({i: one.table.stack() for i, one in by_repeat(results).items()})
    cells = repeats.agg(["min", "mean", "max", "count"], axis=1)
    cells = cells.assign(published=published("table2").stack()).dropna().query("count > 1")
    # The paper rounds to three decimals.
    inside = cells["published"].between(cells["min"].round(3), cells["max"].round(3))
    return cells.assign(outside=~inside)


def epoch_gains(curves: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Approaches x repeats: the gain in tau from the paper's epochs to the most that were run."""
    gains = {
        approach: curve.iloc[-1] - curve.loc[PAPER_EPOCHS]
        for approach, curve in curves.items()
        if PAPER_EPOCHS in curve.index[:-1]
    }
    return pd.DataFrame(gains).dropna().T


def _judge(
    claim: str, criterion: str, check: Callable[[Scores], Finding], tables: list[pd.DataFrame]
) -> Verdict:
    findings = [
        check(scores) if can_compare(scores) else _TOO_FEW for scores in map(Scores, tables)
    ]
    return _verdict(claim, criterion, *findings)


def _verdict(claim: str, criterion: str, theirs: Finding, ours: Finding, *each: Finding) -> Verdict:
    known = [finding.holds for finding in each if finding.holds is not None]
    return Verdict(claim, criterion, theirs, ours, sum(known), len(known))


def _approaches_differ(scores: Scores) -> Finding:
    test = Comparison(scores).friedman
    return Finding(test.p <= 0.01, f"chi-square {test.statistic:.3f}, p = {test.p:.3g}")


def _beat(winners: list[str], losers: list[str], alpha: float) -> Callable[[Scores], Finding]:
    def check(scores: Scores) -> Finding:
        comparison = Comparison(scores)
        rank, pairs = comparison.average_ranks, [(a, b) for a in winners for b in losers]
        a, b = min(pairs, key=lambda pair: rank[pair[1]] - rank[pair[0]])
        evidence = (
            f"{a} leads {b} by {rank[b] - rank[a]:.3f} in average rank, against a critical "
            f"difference of {comparison.critical_difference(alpha):.3f}"
        )
        return Finding(set(pairs) <= set(comparison.differences(alpha)), evidence)

    return check


def _ca_is_best(scores: Scores) -> Finding:
    ours, others = scores.average_ranks["CA"], scores.average_ranks.drop("CA")
    evidence = f"CA has average rank {ours:.3f}, and {others.idxmin()} {others.min():.3f}"
    return Finding(bool(ours < others.min()), evidence)


def _epochs_verdict(curves: dict[str, pd.DataFrame]) -> Verdict:
    def check(gain: pd.Series) -> Finding:
        if len(gain) < 2:
            return _TOO_FEW
        helped = gain > MIN_GAIN
        changes = ", ".join(f"{name} {change:+.3f}" for name, change in gain.items())
        return Finding(bool(helped.any() and not helped.all()), f"tau changes by {changes}")

    gains = epoch_gains(curves)
    most = max((curve.index[-1] for curve in curves.values()), default=PAPER_EPOCHS)
    return _verdict(
        "More epochs help some approaches and not others",
        f"on iris, going from {PAPER_EPOCHS} to {most} epochs raises tau by more than {MIN_GAIN} "
        "for at least one approach, and not for all",
        Finding(None, "the paper shows curves (Figure 1b), and gives no figures"),
        check(gains.mean(axis=1).dropna()),
        *(check(gain) for _, gain in gains.items()),
    )


def _better_with_many_attributes(scores: Scores) -> Finding:
    many = published("table1").query(_MANY_ATTRIBUTES).index
    few = published("table1").index.difference(many)
    ranks = scores.ranks[BEST_APPROACHES].mean(axis=1)
    inside, outside = ranks.reindex(many).mean(), ranks.reindex(few).mean()
    if pd.isna(inside - outside):
        return _TOO_FEW
    evidence = f"mean rank {inside:.2f} with 13 or more attributes, and {outside:.2f} with fewer"
    return Finding(bool(inside < outside), evidence)


def _same_subgroup(scores: Scores) -> Finding:
    if not (found := discover(scores)):
        return _TOO_FEW
    best = found[0]
    evidence = f"the best subgroup is {best.condition}, with quality {best.quality:.2f}"
    return Finding(best.condition == _MANY_ATTRIBUTES, evidence)


def _competitive(scores: Scores) -> Finding:
    comparison = Comparison(scores)
    rank = comparison.average_ranks
    ours = rank[BEST_APPROACHES].idxmin()
    better = [a for a, b in comparison.differences(0.05) if b == ours]
    evidence = (
        f"over {comparison.n} datasets, {ours} has average rank {rank[ours]:.2f} and the best "
        f"rival {rank[RIVALS].min():.2f}; better than {ours}: {', '.join(better) or 'none'}"
    )
    return Finding(not better, evidence)


_TABLE2_CLAIMS = [
    ("The six approaches differ", "the Friedman test rejects at 1%", _approaches_differ),
    (
        "LA and CA beat all but SSGA",
        "the Nemenyi test at 1% puts both ahead of GA, WSGA and IWSGA; the closest pair is quoted",
        _beat(BEST_APPROACHES, _WEAK, 0.01),
    ),
    (
        "CA beats SSGA",
        "the Nemenyi test at 10% puts CA ahead of SSGA",
        _beat(["CA"], ["SSGA"], 0.1),
    ),
    ("CA is best", "CA alone has the lowest average rank", _ca_is_best),
]
_TABLE3_CLAIMS = [
    (
        "LA and CA do better with many attributes",
        "among the seven methods of Table 3, their mean rank is lower on the datasets with 13 or "
        "more attributes than on the rest",
        _better_with_many_attributes,
    ),
    (
        f"Their best subgroup is {_MANY_ATTRIBUTES}",
        "no other condition on one column of Table 1 has a higher quality",
        _same_subgroup,
    ),
    (
        "MLP-LR is competitive with other methods",
        "the Nemenyi test at 5% puts no method of Table 3 ahead of the better of LA and CA (the "
        "paper itself claims only the potential to compete, and runs no test here)",
        _competitive,
    ),
]
