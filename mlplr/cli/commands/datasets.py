"""`mlplr datasets`: the named datasets, and their downloads."""

from typing import Any

import click

from mlplr.cli import options
from mlplr.cli.output import format_option, show
from mlplr.cli.status import echo
from mlplr.errors import match_name


@click.group(invoke_without_command=True, epilog="Example: mlplr datasets --format csv")
@format_option
@options.source_options
def datasets(format: str, source: dict[str, Any]) -> None:
    """List the named datasets, and whether they are at hand."""
    from mlplr.datasets.catalogue.download import DataFolder
    from mlplr.datasets.catalogue.entries import BUILT_IN, CATALOGUE, Entry
    from mlplr.report.document import Document, Table

    context, folder = click.get_current_context(), DataFolder(**source)
    if context.invoked_subcommand:
        context.obj = source
        return

    def status(entry: Entry) -> str:
        if entry.name in BUILT_IN:
            return "built in"
        if not all((folder.path / file.file).exists() for file in entry.files):
            return "missing"
        return "at hand" if folder.holds(entry) else "changed"

    header = ["dataset", "group", "rows", "attributes", "labels", "status"]
    rows = [
        (e.name, e.group, e.rows, e.attributes, e.labels, status(e)) for e in CATALOGUE.values()
    ]
    note = f"Files are kept in {folder.path}. A missing one is downloaded on first use."
    show(Document([Table("Datasets", header, rows), note]), format)


@datasets.command(epilog="Example: mlplr datasets fetch vowel yeast")
@click.argument("names", nargs=-1)
@options.source_options
@click.pass_context
def fetch(context: click.Context, names: tuple[str, ...], source: dict[str, Any]) -> None:
    """Download the named datasets, or all of them."""
    from mlplr.datasets.catalogue.download import DataFolder, Unavailable
    from mlplr.datasets.catalogue.entries import BUILT_IN, CATALOGUE
    from mlplr.datasets.loading import expand_groups
    from mlplr.errors import InputError, format_names

    folder = DataFolder(**(context.obj | source))
    asked = expand_groups(options.comma_list(names)) or CATALOGUE
    wanted = dict.fromkeys(match_name(name, CATALOGUE, "dataset") for name in asked)
    errors = {}
    for name in [name for name in wanted if name not in BUILT_IN]:
        try:
            folder.fetch(CATALOGUE[name])
        except Unavailable as error:
            errors[name] = error
    if errors:
        first, *others = errors
        raise InputError(
            f"{errors[first]}" + (f" (also missing: {format_names(others)})" if others else "")
        )
    echo(f"At hand in {folder.path}: {format_names(wanted, most=len(wanted))}.")
