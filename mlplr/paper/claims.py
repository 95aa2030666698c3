"""The claims of Ribeiro et al. (2012), each with a criterion to check on any table of scores.

An *approach* is one of the paper's six MLPs, such as CA, and a *rival* is one of the five methods
that it compares them with. A *repeat* is one round of our repeated cross-validation.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product

import pandas as pd

from mlplr.analysis.published import APPROACHES, BEST_APPROACHES, RIVALS, published_table
from mlplr.analysis.scores import Scores, score_results, scores_by_repeat
from mlplr.analysis.significance import Comparison, can_compare
from mlplr.paper.curves import PAPER_EPOCHS, gains_from_more_epochs
from mlplr.paper.subgroups import find_subgroups

# A smaller gain in tau does not count as help from more epochs.
MIN_GAIN = 0.02
# The subgroup of datasets on which the paper finds that LA and CA do best.
_MANY_ATTRIBUTES = "attributes >= 13"


@dataclass(frozen=True)
class Finding:
    """Whether a claim holds on one set of scores. `holds` is None if they cannot decide it."""

    holds: bool | None
    evidence: str


@dataclass(frozen=True)
class Verdict:
    """A claim's findings on the published scores and on our mean scores.

    The claim is also checked on each repeat alone. `repeats` counts those with enough data for
    that, and `repeats_holding` those in which it holds.
    """

    claim: str
    criterion: str
    published: Finding
    ours: Finding
    repeats_holding: int
    repeats: int


@dataclass(frozen=True)
class _Claim:
    """A claim about a score table. `check` applies the criterion."""

    statement: str
    criterion: str
    check: Callable[[Scores], Finding]

    def check_table(self, table: pd.DataFrame) -> Finding:
        scores = Scores(table)
        return self.check(scores) if can_compare(scores) else _TOO_LITTLE_DATA


_TOO_LITTLE_DATA = Finding(None, "too few datasets, methods or epochs were run")


def check_claims(
    results: pd.DataFrame, curves: dict[str, pd.DataFrame], rival_results: pd.DataFrame
) -> list[Verdict]:
    """Check each claim on the published tables, on our mean scores, and on each of our repeats.

    `results` are those of the approaches, and `curves` come from `epoch_curves`.
    """
    mean_table = score_results(results).table
    repeat_tables = [scores.table for scores in scores_by_repeat(results).values()]
    rival_table = score_results(rival_results).table.reindex(columns=RIVALS)

    def as_table2(table: pd.DataFrame) -> pd.DataFrame:
        return table.reindex(columns=APPROACHES)

    def as_table3(table: pd.DataFrame) -> pd.DataFrame:
        return table.reindex(columns=BEST_APPROACHES).join(rival_table).dropna()

    table2_verdicts = _judge_claims(
        _TABLE2_CLAIMS,
        published_table("table2"),
        as_table2(mean_table),
        [as_table2(table) for table in repeat_tables],
    )
    table3_verdicts = _judge_claims(
        _TABLE3_CLAIMS,
        published_table("table3"),
        as_table3(mean_table),
        [as_table3(table) for table in repeat_tables],
    )
    return [*table2_verdicts, _judge_epochs_claim(curves), *table3_verdicts]


def _judge_claims(
    claims: list[_Claim],
    published: pd.DataFrame,
    mean_table: pd.DataFrame,
    repeat_tables: list[pd.DataFrame],
) -> list[Verdict]:
    return [
        _verdict(
            claim.statement,
            claim.criterion,
            on_published=claim.check_table(published),
            on_means=claim.check_table(mean_table),
            on_repeats=[claim.check_table(table) for table in repeat_tables],
        )
        for claim in claims
    ]


def _judge_epochs_claim(curves: dict[str, pd.DataFrame]) -> Verdict:
    gains = gains_from_more_epochs(curves)
    max_epochs = max((curve.index[-1] for curve in curves.values()), default=PAPER_EPOCHS)
    return _verdict(
        "More epochs help some approaches and not others",
        f"on iris, going from {PAPER_EPOCHS} to {max_epochs} epochs raises tau by more than "
        f"{MIN_GAIN} for at least one approach, and not for all",
        on_published=Finding(None, "the paper shows curves (Figure 1b), and gives no figures"),
        on_means=_epochs_help_only_some(gains.mean(axis=1).dropna()),
        on_repeats=[_epochs_help_only_some(gains[repeat]) for repeat in gains],
    )


def _verdict(
    statement: str,
    criterion: str,
    on_published: Finding,
    on_means: Finding,
    on_repeats: list[Finding],
) -> Verdict:
    outcomes = [finding.holds for finding in on_repeats if finding.holds is not None]
    return Verdict(
        statement,
        criterion,
        published=on_published,
        ours=on_means,
        repeats_holding=outcomes.count(True),
        repeats=len(outcomes),
    )


def _approaches_differ(scores: Scores) -> Finding:
    test = Comparison(scores).friedman
    return Finding(test.p <= 0.01, f"chi-square {test.statistic:.3f}, p = {test.p:.3g}")


def _all_beat(scores: Scores, winners: list[str], losers: list[str], alpha: float) -> Finding:
    """Check that the Nemenyi test puts every one of `winners` ahead of every one of `losers`."""
    comparison = Comparison(scores)
    ranks = comparison.average_ranks
    rank_differences = {
        (winner, loser): ranks[loser] - ranks[winner] for winner, loser in product(winners, losers)
    }
    winner, loser = min(rank_differences, key=lambda pair: rank_differences[pair])
    smallest = rank_differences[winner, loser]
    evidence = (
        f"{winner} leads {loser} by {smallest:.3f} in average rank, against a critical "
        f"difference of {comparison.critical_difference(alpha):.3f}"
    )
    significant_pairs = comparison.significant_pairs(alpha)
    return Finding(all(pair in significant_pairs for pair in rank_differences), evidence)


def _ca_is_best(scores: Scores) -> Finding:
    ca_rank = scores.average_ranks["CA"]
    other_ranks = scores.average_ranks.drop("CA")
    evidence = (
        f"CA has average rank {ca_rank:.3f}, and {other_ranks.idxmin()} {other_ranks.min():.3f}"
    )
    return Finding(bool(ca_rank < other_ranks.min()), evidence)


def _epochs_help_only_some(gains: pd.Series) -> Finding:
    """Check the claim on each approach's gain in tau, of shape (n_approaches,)."""
    if len(gains) < 2:
        return _TOO_LITTLE_DATA
    is_helped = gains > MIN_GAIN
    changes = ", ".join(f"{approach} {gain:+.3f}" for approach, gain in gains.items())
    return Finding(bool(is_helped.any() and not is_helped.all()), f"tau changes by {changes}")


def _better_with_many_attributes(scores: Scores) -> Finding:
    datasets_with_many = published_table("table1").query(_MANY_ATTRIBUTES).index
    datasets_with_few = published_table("table1").index.difference(datasets_with_many)
    ranks = scores.ranks[BEST_APPROACHES].mean(axis=1)
    rank_with_many = ranks.reindex(datasets_with_many).mean()
    rank_with_few = ranks.reindex(datasets_with_few).mean()
    if pd.isna(rank_with_many) or pd.isna(rank_with_few):
        return _TOO_LITTLE_DATA
    evidence = (
        f"mean rank {rank_with_many:.2f} with 13 or more attributes, and {rank_with_few:.2f} with "
        "fewer"
    )
    return Finding(bool(rank_with_many < rank_with_few), evidence)


def _best_subgroup_is_the_papers(scores: Scores) -> Finding:
    subgroups = find_subgroups(scores)
    if not subgroups:
        return _TOO_LITTLE_DATA
    best = subgroups[0]
    evidence = f"the best subgroup is {best.condition}, with quality {best.quality:.2f}"
    return Finding(best.condition == _MANY_ATTRIBUTES, evidence)


def _is_competitive(scores: Scores) -> Finding:
    comparison = Comparison(scores)
    ranks = comparison.average_ranks
    approach = ranks[BEST_APPROACHES].idxmin()
    better_methods = [
        better for better, worse in comparison.significant_pairs(alpha=0.05) if worse == approach
    ]
    better_names = ", ".join(better_methods) or "none"
    evidence = (
        f"over {comparison.n_datasets} datasets, {approach} has average rank {ranks[approach]:.2f} "
        f"and the best rival {ranks[RIVALS].min():.2f}; better than {approach}: {better_names}"
    )
    return Finding(not better_methods, evidence)


_TABLE2_CLAIMS = [
    _Claim("The six approaches differ", "the Friedman test rejects at 1%", _approaches_differ),
    _Claim(
        "LA and CA beat all but SSGA",
        "the Nemenyi test at 1% puts both ahead of GA, WSGA and IWSGA; the closest pair is quoted",
        partial(_all_beat, winners=BEST_APPROACHES, losers=["GA", "WSGA", "IWSGA"], alpha=0.01),
    ),
    _Claim(
        "CA beats SSGA",
        "the Nemenyi test at 10% puts CA ahead of SSGA",
        partial(_all_beat, winners=["CA"], losers=["SSGA"], alpha=0.1),
    ),
    _Claim("CA is best", "CA alone has the lowest average rank", _ca_is_best),
]
_TABLE3_CLAIMS = [
    _Claim(
        "LA and CA do better with many attributes",
        "among the seven methods of Table 3, their mean rank is lower on the datasets with 13 or "
        "more attributes than on the rest",
        _better_with_many_attributes,
    ),
    _Claim(
        f"Their best subgroup is {_MANY_ATTRIBUTES}",
        "no other condition on one column of Table 1 has a higher quality",
        _best_subgroup_is_the_papers,
    ),
    _Claim(
        "MLP-LR is competitive with other methods",
        "the Nemenyi test at 5% puts no method of Table 3 ahead of the better of LA and CA (the "
        "paper itself claims only the potential to compete, and runs no test here)",
        _is_competitive,
    ),
]
