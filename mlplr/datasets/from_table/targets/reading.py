"""Read the target of a table, which is written as text, orderings, positions, scores or duels."""

import re
from shlex import quote

import numpy as np

from mlplr._arrays import Ints
from mlplr.datasets.from_table.cleaning.markers import without_markers
from mlplr.datasets.from_table.options import ReadOptions
from mlplr.datasets.from_table.roles.layout import Layout
from mlplr.datasets.from_table.roles.long_table import IdGroups
from mlplr.datasets.from_table.targets.duels import read_duels
from mlplr.datasets.from_table.targets.label_lists import read_orderings, read_ranking_column
from mlplr.datasets.from_table.targets.numeric import read_long_target, read_wide_target
from mlplr.datasets.from_table.targets.target import Target
from mlplr.datasets.from_table.targets.unlisted import ask_about_unlisted, with_unlisted_last
from mlplr.errors import InputError
from mlplr.io.tables import Sheet


def read_target(
    sheet: Sheet,
    layout: Layout,
    id_groups: IdGroups | None,
    declared_labels: list[str],
    options: ReadOptions,
    counts: Ints | None,
) -> Target:
    """Return the target of a sheet. `id_groups` is None unless the table is long.

    `declared_labels` lists all the labels if the file or the user does so, and is empty otherwise.
    `counts`, of shape (n_samples,), says how many rows each sample stands for.
    """
    if len(set(declared_labels)) < len(declared_labels):
        raise InputError(f"{sheet.path}: the list of labels has one twice: name each once")
    for column in layout.target:
        sheet.check_saved(column)
    if layout.coding == "duel":
        return read_duels(sheet, layout.target, declared_labels, options)

    sheet = without_markers(sheet, layout.target, options.unranked)
    if layout.coding == "ranking":
        target = read_ranking_column(sheet, layout.target[0], declared_labels, options)
    elif layout.coding == "ordering":
        target = read_orderings(sheet, layout.target, declared_labels, options)
    elif id_groups:
        target = read_long_target(sheet, layout, id_groups, declared_labels, options)
    else:
        target = read_wide_target(sheet, layout, declared_labels, options)

    if options.unlisted == "last":
        target = with_unlisted_last(target)
    elif options.unlisted is None and not _format_defines_unlisted(sheet, layout, options):
        ask_about_unlisted(sheet, layout, target, counts)
    _check_ranks_two_labels(sheet, layout, target)
    return target


def _format_defines_unlisted(sheet: Sheet, layout: Layout, options: ReadOptions) -> bool:
    """Return whether the file's format says that a label that is left out is unobserved."""
    # Without --ranks, positions are only detected in the KEBI benchmark's files and scikit-lr's.
    is_kebi = layout.coding == "positions" and not options.ranks
    is_scikit_lr = sheet.declared_shape is not None
    is_xarff = layout.target[0] in sheet.declared.rankings  # ARFF with a ranking type
    return is_kebi or is_scikit_lr or is_xarff


def _check_ranks_two_labels(sheet: Sheet, layout: Layout, target: Target) -> None:
    """Refuse a target in which no row compares two labels."""
    if len(target.label_names) >= 2 and np.isfinite(target.y).sum(axis=1).max() >= 2:
        return
    separator = re.search("[;,<|]", "".join(target.label_names))
    if separator:
        cure = f"if the best label comes first, pass --ranking-separator {quote(separator[0])}"
    else:
        cure = "if rows name just the winner, pass --unlisted last"
    raise InputError(
        f"{sheet.place(column=layout.target[0])}: no row ranks more than one label, and a "
        f"ranking needs two, as in a>b; {cure}"
    )
