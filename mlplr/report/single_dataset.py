"""The tests between methods on a single dataset, in sentences that a reader can quote."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import combinations
from typing import Any

from mlplr.analysis.leads import PairedScores
from mlplr.analysis.scores import Scores
from mlplr.analysis.significance import Contrast, Pair, alike_groups, holm
from mlplr.report.document import Cell, Document, Number, Table
from mlplr.report.wording import MANY_METHODS, counted, number_spec, victories


def single_dataset_tests(scores: Scores, alphas: Sequence[float], control: str | None) -> Document:
    """Test all pairs, and each method against any control, on the one complete dataset."""
    [dataset] = scores.complete
    methods = list(scores.average_ranks.index)
    paired = scores.paired(dataset)
    if paired is None or not set(methods) <= set(paired.folds):
        reason = (
            "There is no test: it takes at least two datasets, or every method's scores on the "
            "folds of one cross-validation, or on the rows of one test set as 'mlplr run' records "
            "them."
        )
        return Document([reason])
    spec = number_spec(scores)
    document = Document([f"On {dataset} alone, the methods are compared by {_test_name(paired)}."])
    if len(methods) > MANY_METHODS:
        document.add(
            f"For the tests of all pairs, choose up to {MANY_METHODS} methods with --method. "
            "With --control, each method is tested against that one."
        )
    else:
        tests = _tests(paired, combinations(methods, 2))
        levels = [_level(methods, tests, alpha) for alpha in alphas]
        document.data = {"t_tests": tests, **levels[0], "levels": levels}
        document.add(_table("All pairs", tests, spec))
        for level in levels:
            verdict = victories(level["differences"]) or "the test cannot tell any two apart"
            document.add(f"At alpha = {level['alpha']:g}, {verdict}.")
    if control and len(methods) > 2:
        tests = _tests(paired, [(control, other) for other in methods if other != control])
        document.data["control"] = {"method": control, "tests": tests}
        document.add(_table(f"Against the control, {control}", tests, spec))
        for alpha in alphas:
            verdict = victories(_significant(tests, alpha))
            verdict = verdict or f"no method is shown to differ from {control}"
            document.add(f"Against the control at alpha = {alpha:g}, {verdict}.")
    return document


def _test_name(paired: PairedScores) -> str:
    if paired.sizes is not None:
        unit = "test row" if paired.sizes.max() == 1 else "test group"
        return f"the paired t-test on {counted(len(paired.sizes), unit)}"
    folds = counted(paired.folds.index.unique("test_set").size, "fold")
    return (
        f"the corrected resampled t-test (Nadeau and Bengio 2003) on {folds}, with "
        f"{paired.test_ratio:.3g} test rows for each training row"
    )


def _tests(paired: PairedScores, pairs: Iterable[Pair]) -> list[dict[str, Any]]:
    """Return a record of each pair's test, with Holm's correction over these pairs."""
    contrasts, leads = [], []
    for ahead, behind in pairs:
        lead = paired.lead(ahead, behind)
        if lead.mean < 0:
            ahead, behind = behind, ahead
            lead = paired.lead(ahead, behind)
        contrasts.append(Contrast(ahead, behind, lead.p))
        leads.append({"lead": lead.mean, "lead_low": lead.low, "lead_high": lead.high})
    return [asdict(test) | lead for test, lead in zip(holm(contrasts), leads, strict=True)]


def _significant(tests: list[dict[str, Any]], alpha: float) -> list[Pair]:
    return [(test["ahead"], test["behind"]) for test in tests if test["adjusted"] <= alpha]


def _level(methods: list[str], tests: list[dict[str, Any]], alpha: float) -> dict[str, Any]:
    differences = _significant(tests, alpha)
    groups = alike_groups(methods, differences)
    return {"alpha": alpha, "groups": groups, "differences": differences}


def _table(title: str, tests: list[dict[str, Any]], spec: str) -> Table:
    rows: list[list[Cell]] = []
    for test in tests:
        leads = [Number(test[name], spec) for name in ("lead", "lead_low", "lead_high")]
        p_values = [Number(test[name], ".3g") for name in ("p", "adjusted")]
        rows.append([test["ahead"], test["behind"], *leads, *p_values])
    title += (
        ": the lead with its own 95% interval, and two-sided p before and after Holm's correction."
    )
    header = ["ahead", "behind", "lead", "lead_low", "lead_high", "p", "corrected p"]
    return Table(title, header, rows, keys=2)
