"""Report the significance tests between methods over several datasets, in quotable sentences.

Two methods get the Wilcoxon signed-rank test. More get the Friedman test, and then a post-hoc test
of their pairs. `mlplr.analysis.significance` computes them all.
"""

import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from mlplr.analysis.power import min_datasets_for_friedman, min_datasets_for_post_hoc
from mlplr.analysis.significance import Comparison, PairTest
from mlplr.report.document import Document, Number, Row, Table
from mlplr.report.wording import MAX_METHODS_SHOWN, better_than_phrase, control_verdict, p_value


def several_dataset_tests(
    comparison: Comparison, alphas: Sequence[float], control: str | None
) -> Document:
    """Return the average ranks, and the tests at each significance level.

    JSON lists the results for each alpha under `levels`, and repeats the first's outside the list.
    """
    document = Document(data=_json_data(comparison, alphas))
    ranks = ", ".join(f"{name} {rank:.2f}" for name, rank in comparison.average_ranks.items())
    document.add(f"Average ranks over {comparison.n_datasets} datasets, best first: {ranks}.")
    if comparison.n_methods == 2:
        document.add(_wilcoxon_sentences(comparison))
        for alpha in alphas:
            document.add(_two_method_verdict(comparison, alpha))
        return document

    document.add(_friedman_sentences(comparison))
    for alpha in alphas:
        document.add(_post_hoc_verdict(comparison, alpha))
    if comparison.uses_wilcoxon and comparison.n_methods <= MAX_METHODS_SHOWN:
        document.add(_p_value_table("Wilcoxon tests of all pairs", comparison.wilcoxon))
    if control:
        document.extend(_tests_against_control(comparison, control, alphas))
    return document


def post_hoc_name(comparison: Comparison) -> str:
    """Return the name of the test that compares pairs of methods."""
    if comparison.uses_wilcoxon:
        return "Wilcoxon test" if comparison.n_methods == 2 else "Wilcoxon-Holm test"
    return "Nemenyi test"


def _json_data(comparison: Comparison, alphas: Sequence[float]) -> dict[str, Any]:
    levels: list[dict[str, Any]] = [
        {
            "alpha": alpha,
            "critical_difference": comparison.critical_difference(alpha),
            "groups": comparison.groups(alpha),
            "differences": comparison.significant_pairs(alpha),
            "can_reject": _too_few_datasets_note(comparison, alpha) is None,
        }
        for alpha in alphas
    ]
    data = {
        "friedman": asdict(comparison.friedman),
        "iman_davenport": asdict(comparison.iman_davenport),
        "post_hoc": comparison.post_hoc,
        **levels[0],
        "levels": levels,
    }
    if comparison.uses_wilcoxon:
        data["wilcoxon"] = [asdict(test) for test in comparison.wilcoxon]
    return data


def _too_few_datasets_note(
    comparison: Comparison, alpha: float, *, control: bool = False
) -> str | None:
    """Return a sentence if the datasets are too few for the test to reject on any scores."""
    n_needed = min_datasets_for_post_hoc(comparison, alpha, control=control)
    if comparison.n_methods > 2:  # The Friedman test must reject first.
        n_needed = max(n_needed, min_datasets_for_friedman(comparison.n_methods, alpha))
    if comparison.n_datasets >= n_needed:
        return None
    test_name = "test against the control" if control else post_hoc_name(comparison)
    return (
        f"At alpha = {alpha:g}, the {test_name} cannot reject, whatever the scores: with "
        f"{comparison.n_methods} methods it takes at least {n_needed} datasets, and there are "
        f"{comparison.n_datasets}."
    )


def _wilcoxon_sentences(comparison: Comparison) -> str:
    [test] = comparison.wilcoxon
    differences = comparison.signed_table[test.ahead] - comparison.signed_table[test.behind]
    n_wins = (differences > 0).sum()
    n_losses = (differences < 0).sum()
    return (
        f"{test.ahead} wins on {n_wins} of the {comparison.n_datasets} datasets, and {test.behind} "
        f"on {n_losses}. Wilcoxon signed-rank test, two-sided: {p_value(test.p)}."
    )


def _two_method_verdict(comparison: Comparison, alpha: float) -> str:
    note = _too_few_datasets_note(comparison, alpha)
    if note:
        return note
    pairs = comparison.significant_pairs(alpha)
    verdict = better_than_phrase(pairs) or "the test cannot tell the two apart"
    return f"At alpha = {alpha:g}, {verdict}."


def _friedman_sentences(comparison: Comparison) -> str:
    friedman = comparison.friedman
    iman_davenport = comparison.iman_davenport
    degrees_of_freedom = comparison.n_methods - 1
    error_degrees_of_freedom = degrees_of_freedom * (comparison.n_datasets - 1)
    text = (
        f"Friedman test, corrected for ties: chi-square({degrees_of_freedom}) = "
        f"{friedman.statistic:.3f}, {p_value(friedman.p)}."
    )
    if math.isinf(iman_davenport.statistic):
        return f"{text} Iman-Davenport's F is infinite, as every dataset orders the methods alike."
    return (
        f"{text} Iman-Davenport: F({degrees_of_freedom}, {error_degrees_of_freedom}) = "
        f"{iman_davenport.statistic:.3f}, {p_value(iman_davenport.p)}."
    )


def _post_hoc_verdict(comparison: Comparison, alpha: float) -> str:
    note = _too_few_datasets_note(comparison, alpha)
    if note:
        return note
    test_name = post_hoc_name(comparison)
    if not comparison.uses_wilcoxon:
        test_name += f" (critical difference {comparison.critical_difference(alpha):.3f})"
    text = f"At alpha = {alpha:g}, the Friedman test finds"
    if not comparison.allows_post_hoc(alpha):
        return f"{text} no difference among the methods, so the {test_name} does not apply."

    text += " that the methods differ."
    pairs = comparison.significant_pairs(alpha)
    if not pairs:
        return f"{text} The {test_name} cannot tell any two of them apart."
    if comparison.n_methods > MAX_METHODS_SHOWN:
        return f"{text} The {test_name} tells {len(pairs):,} pairs apart: --format json lists them."
    text += f" By the {test_name}, {better_than_phrase(pairs)}."
    groups = ["{" + ", ".join(group) + "}" for group in comparison.groups(alpha)]
    if groups:
        text += f" It cannot tell apart the methods within a group: {', '.join(groups)}."
    return text


def _tests_against_control(
    comparison: Comparison, control: str, alphas: Sequence[float]
) -> Document:
    tests = comparison.against(control)
    data = {
        "method": control,
        "tests": [asdict(test) for test in tests],
        "can_reject": _too_few_datasets_note(comparison, alphas[0], control=True) is None,
    }
    document = Document(data={"control": data})
    name = "Wilcoxon tests" if comparison.uses_wilcoxon else "Tests of average ranks"
    document.add(_p_value_table(f"{name} against the control, {control}", tests))
    for alpha in alphas:
        note = _too_few_datasets_note(comparison, alpha, control=True)
        pairs = comparison.significant(tests, alpha)
        document.add(note or control_verdict(pairs, control, alpha))
    return document


def _p_value_table(title: str, tests: list[PairTest]) -> Table:
    rows: list[Row] = [
        [test.ahead, test.behind, Number(test.p, ".3g"), Number(test.adjusted, ".3g")]
        for test in tests
    ]
    title += ": two-sided p, before and after Holm's correction."
    return Table(title, ["ahead", "behind", "p", "corrected p"], rows, keys=2)
