"""Each method's lead over the constant ranking, and whether it is significant (the verdict).

The constant ranking is the baseline, which ignores the features. A lead is the difference between
two mean scores, signed so that it is positive where the method is better.
"""

from collections.abc import Mapping

import pandas as pd

from mlplr.analysis.leads import BETTER, NOT_SHOWN, WORSE
from mlplr.analysis.scores import DATASET_AND_METHOD, Scores
from mlplr.report.wording import join_names, subjects_by_objects

LEAD_COLUMNS = ["lead", "lead_low", "lead_high"]  # the lead and its 95% confidence interval


def leads_over_constant(scores: Scores, baseline_of_method: Mapping[str, str]) -> pd.DataFrame:
    """Return `LEAD_COLUMNS` and `verdict`, indexed by dataset and method."""
    records = []
    for dataset in scores.table.index:
        paired = scores.paired(dataset)
        if paired is None:
            continue
        for method, baseline in baseline_of_method.items():
            both_ran = method in paired.folds.columns and baseline in paired.folds.columns
            if both_ran and method != baseline:
                lead = paired.lead(method, baseline)
                records.append([dataset, method, lead.mean, lead.low, lead.high, lead.verdict])
    columns = [*DATASET_AND_METHOD, *LEAD_COLUMNS, "verdict"]
    return pd.DataFrame(records, columns=columns).set_index(DATASET_AND_METHOD)


def verdict_paragraphs(verdicts: pd.Series, baseline: str, aliases: Mapping[str, str]) -> list[str]:
    """Return a paragraph, perhaps empty, for each of the three verdicts.

    `verdicts` is indexed by dataset and method, and `baseline` is the baseline's name in prose.
    Methods that get a verdict on the same datasets share a sentence.
    """
    paragraphs = []
    for verdict in (BETTER, NOT_SHOWN, WORSE):
        cells = verdicts.index[verdicts == verdict]
        pairs = [(aliases.get(method, method), dataset) for dataset, method in cells]
        sentences = []
        for datasets, methods in subjects_by_objects(pairs).items():
            verb = "is" if len(methods) == 1 else "are"
            sentences.append(
                f"{join_names(methods)} {verb} {verdict} than {baseline} on {join_names(datasets)}."
            )
        paragraphs.append(" ".join(sentences))
    return paragraphs
