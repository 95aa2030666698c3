"""Each method's lead over the constant ranking, and what may be concluded from it."""

from collections import defaultdict
from collections.abc import Mapping

import pandas as pd

from mlplr.analysis.leads import BETTER, NOT_SHOWN, WORSE
from mlplr.analysis.scores import CELL, Scores
from mlplr.report.wording import joined

LEAD_COLUMNS = ["lead", "lead_low", "lead_high"]


def leads_over_constant(scores: Scores, constants: Mapping[str, str]) -> pd.DataFrame:
    """Return `LEAD_COLUMNS` and `verdict`, indexed by dataset and method.

    `constants` names the constant that each method is compared with.
    """
    records = []
    for dataset in scores.table.index:
        paired = scores.paired(dataset)
        for method, constant in constants.items():
            if paired is None or method == constant or not {method, constant} <= set(paired.folds):
                continue
            lead = paired.lead(method, constant)
            records.append([dataset, method, lead.mean, lead.low, lead.high, lead.verdict])
    return pd.DataFrame(records, columns=[*CELL, *LEAD_COLUMNS, "verdict"]).set_index(CELL)


def verdict_sentences(verdicts: pd.Series, rival: str, aliases: Mapping[str, str]) -> list[str]:
    """Return a paragraph for each kind of verdict, in which methods with like datasets are one."""
    paragraphs = []
    for verdict in (BETTER, NOT_SHOWN, WORSE):
        datasets_of = defaultdict(list)
        for dataset, method in verdicts.index[verdicts == verdict]:
            datasets_of[aliases.get(method, method)].append(dataset)
        methods_on = defaultdict(list)
        for method, datasets in datasets_of.items():
            methods_on[tuple(datasets)].append(method)
        sentences = []
        for where, methods in methods_on.items():
            verb = "is" if len(methods) == 1 else "are"
            sentences.append(f"{joined(methods)} {verb} {verdict} than {rival} on {joined(where)}.")
        paragraphs.append(" ".join(sentences))
    return paragraphs
