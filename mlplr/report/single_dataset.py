"""Report the t-tests between methods on a single dataset, in quotable sentences.

`mlplr.analysis.leads` computes them. A lead is how far one method's mean score is ahead of
another's. `spec` is the format of the scores, such as ".3f".
"""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import combinations
from typing import Any, TypeAlias

from mlplr.analysis.leads import PairedScores
from mlplr.analysis.scores import Scores
from mlplr.analysis.significance import Pair, PairTest, holm, indistinguishable_groups
from mlplr.report.document import Document, Number, Row, Table
from mlplr.report.verdicts import LEAD_COLUMNS
from mlplr.report.wording import (
    MAX_METHODS_SHOWN,
    better_than_phrase,
    control_verdict,
    count_phrase,
    number_spec,
)

# One pair's test as JSON shows it: the fields of `PairTest`, and `LEAD_COLUMNS`.
_TestRecord: TypeAlias = dict[str, Any]


def single_dataset_tests(scores: Scores, alphas: Sequence[float], control: str | None) -> Document:
    """Test all pairs, and each method against any control, on the one dataset with all methods."""
    [dataset] = scores.complete_datasets
    methods = list(scores.average_ranks.index)
    paired = scores.paired(dataset)
    if paired is None or not set(methods) <= set(paired.folds.columns):
        reason = (
            "There is no test: it takes at least two datasets, or every method's scores on the "
            "folds of one cross-validation, or on the rows of one test set as 'mlplr run' records "
            "them."
        )
        return Document([reason])
    spec = number_spec(scores)
    document = Document([f"On {dataset} alone, the methods are compared by {_test_name(paired)}."])
    if len(methods) > MAX_METHODS_SHOWN:
        document.add(
            f"For the tests of all pairs, choose up to {MAX_METHODS_SHOWN} methods with --method. "
            "With --control, each method is tested against that one."
        )
    else:
        document.extend(_tests_of_all_pairs(paired, methods, alphas, spec))
    if control and len(methods) > 2:
        document.extend(_tests_against_control(paired, methods, control, alphas, spec))
    return document


def _test_name(paired: PairedScores) -> str:
    # A single test fold is compared unit by unit, where a unit is a test row or a group of them.
    rows_per_unit = paired.unit_sizes
    if rows_per_unit is not None:
        unit = "test row" if rows_per_unit.max() == 1 else "test group"
        return f"the paired t-test on {count_phrase(len(rows_per_unit), unit)}"
    n_folds = paired.folds.index.unique("test_set").size
    return (
        "the corrected resampled t-test (Nadeau and Bengio 2003) on "
        f"{count_phrase(n_folds, 'fold')}, with {paired.test_ratio:.3g} test rows for each "
        "training row"
    )


def _tests_of_all_pairs(
    paired: PairedScores, methods: list[str], alphas: Sequence[float], spec: str
) -> Document:
    tests = _test_pairs(paired, combinations(methods, 2))
    document = Document([_test_table("All pairs", tests, spec)])
    levels: list[dict[str, Any]] = []
    for alpha in alphas:
        differences = _significant_pairs(tests, alpha)
        groups = indistinguishable_groups(methods, differences)
        levels.append({"alpha": alpha, "groups": groups, "differences": differences})
        verdict = better_than_phrase(differences) or "the test cannot tell any two apart"
        document.add(f"At alpha = {alpha:g}, {verdict}.")
    # JSON lists the results for each alpha under `levels`, and repeats the first's outside it.
    document.data = {"t_tests": tests, **levels[0], "levels": levels}
    return document


def _tests_against_control(
    paired: PairedScores, methods: list[str], control: str, alphas: Sequence[float], spec: str
) -> Document:
    pairs = [(control, method) for method in methods if method != control]
    tests = _test_pairs(paired, pairs)
    document = Document(data={"control": {"method": control, "tests": tests}})
    document.add(_test_table(f"Against the control, {control}", tests, spec))
    for alpha in alphas:
        document.add(control_verdict(_significant_pairs(tests, alpha), control, alpha))
    return document


def _test_pairs(paired: PairedScores, pairs: Iterable[Pair]) -> list[_TestRecord]:
    """Return each pair's test, the better method first, with p Holm-adjusted over these pairs."""
    tests = []
    leads = []
    for ahead, behind in pairs:
        lead = paired.lead(ahead, behind)
        if lead.mean < 0:
            ahead, behind = behind, ahead
            lead = paired.lead(ahead, behind)
        tests.append(PairTest(ahead, behind, lead.p))
        leads.append({"lead": lead.mean, "lead_low": lead.low, "lead_high": lead.high})
    adjusted = holm(tests)
    return [asdict(test) | lead for test, lead in zip(adjusted, leads, strict=True)]


def _significant_pairs(tests: list[_TestRecord], alpha: float) -> list[Pair]:
    return [(test["ahead"], test["behind"]) for test in tests if test["adjusted"] <= alpha]


def _test_table(title: str, tests: list[_TestRecord], spec: str) -> Table:
    rows: list[Row] = []
    for test in tests:
        leads = [Number(test[name], spec) for name in LEAD_COLUMNS]
        p_values = [Number(test["p"], ".3g"), Number(test["adjusted"], ".3g")]
        rows.append([test["ahead"], test["behind"], *leads, *p_values])
    title += (
        ": the lead with its 95% confidence interval, not adjusted for multiple tests, and "
        "two-sided p. The corrected p is Holm-adjusted."
    )
    header = ["ahead", "behind", *LEAD_COLUMNS, "p", "corrected p"]
    return Table(title, header, rows, keys=2)
