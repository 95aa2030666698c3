"""`mlplr methods`: the methods that there are."""

import click

from mlplr.cli.output import format_option, show


@click.command(epilog="Example: mlplr methods --format markdown")
@format_option
def methods(format: str) -> None:
    """List the methods and their parameters."""
    from mlplr.experiments.method import parameters_of
    from mlplr.rankers.registry import METHODS
    from mlplr.report.document import Document, Table
    from mlplr.results.method_names import method_name

    rows = [(name, m.estimator.partition(":")[2], m.summary) for name, m in METHODS.items()]
    document = Document([Table("Methods", ["method", "class", "what it is"], rows)])
    sharing: dict[str, list[str]] = {}
    for name in METHODS:
        words = [method_name("", {key: value})[1:-1] for key, value in parameters_of(name).items()]
        sharing.setdefault(", ".join(words), []).append(name)
    document.add("Parameters and their defaults, to change with --set NAME=VALUE:")
    document.add(*(f"{', '.join(names)}: {words}" for words, names in sharing.items() if words))
    show(document, format)
