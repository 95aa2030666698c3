"""`mlplr methods`: list the methods and their parameters."""

from collections import defaultdict

import cloup

from mlplr.cli import options
from mlplr.cli.output import print_document


@cloup.command(epilog="Example: mlplr methods --format markdown")
@options.format_option
def methods(format: str) -> None:
    """List the methods and their parameters."""
    from mlplr.rankers.registry import METHODS
    from mlplr.report.document import Document, Table

    rows = []
    for name, entry in METHODS.items():
        _, class_name = entry.estimator.split(":")
        rows.append((name, class_name, entry.summary))
    document = Document([Table("Methods", ["method", "class", "what it is"], rows)])

    # Methods with the same parameters and defaults share a line.
    names_by_defaults = defaultdict(list)
    for name in METHODS:
        names_by_defaults[_format_defaults(name)].append(name)
    document.add("Parameters and their defaults, to change with --set NAME=VALUE:")
    for defaults, names in names_by_defaults.items():
        if defaults:
            document.add(f"{', '.join(names)}: {defaults}")
    print_document(document, format)


def _format_defaults(method: str) -> str:
    """Return a method's parameters as `epochs=5, hidden=3`, spelt as `--set` takes them."""
    from mlplr.experiments.method import parameters_of
    from mlplr.results.method_names import format_settings

    defaults = parameters_of(method).items()
    return ", ".join(format_settings({name: default}) for name, default in defaults)
