"""`mlplr datasets` and `mlplr datasets fetch`: list and download the benchmark datasets."""

from typing import TYPE_CHECKING, Any

import click
import cloup

from mlplr._names import format_names, match_name
from mlplr.cli import options
from mlplr.cli.output import print_document
from mlplr.cli.parsing import parse_names
from mlplr.cli.status import echo
from mlplr.errors import InputError

if TYPE_CHECKING:
    from mlplr.datasets.catalogue.download import DataFolder
    from mlplr.datasets.catalogue.entries import Entry


@cloup.group(invoke_without_command=True, epilog="Example: mlplr datasets --format csv")
@cloup.option_group("Output", options.format_option)
@options.download_options
def datasets(format: str, download_flags: dict[str, Any]) -> None:
    """List the benchmark datasets, or download them.

    A dataset's status is 'built in', 'at hand' (downloaded), 'missing' (not yet downloaded) or
    'changed' (its checksum differs from the published file's).
    """
    from mlplr.datasets.catalogue.download import DataFolder
    from mlplr.datasets.catalogue.entries import CATALOGUE
    from mlplr.report.document import Document, Table

    folder = DataFolder(**download_flags)
    context = click.get_current_context()
    if context.invoked_subcommand:
        # Flags that stand before the word `fetch` apply to it too.
        context.obj = download_flags
        return

    header = ["dataset", "group", "rows", "attributes", "labels", "status"]
    rows = []
    for entry in CATALOGUE.values():
        status = _download_status(entry, folder)
        rows.append(
            (entry.name, entry.group, entry.n_samples, entry.n_features, entry.n_labels, status)
        )
    note = f"Files are kept in {folder.path}. A missing one is downloaded on first use."
    print_document(Document([Table("Datasets", header, rows), note]), format)


@datasets.command(epilog="Example: mlplr datasets fetch vowel yeast")
@click.argument("names", nargs=-1)
@options.download_options
def fetch(names: tuple[str, ...], download_flags: dict[str, Any]) -> None:
    """Download benchmark datasets.

    NAMES are datasets or groups that 'mlplr datasets' lists. Without any, all are downloaded.
    """
    from mlplr.datasets.catalogue.download import DataFolder, Unavailable
    from mlplr.datasets.catalogue.entries import BUILT_IN, CATALOGUE
    from mlplr.datasets.loading import expand_groups

    flags_before_fetch = click.get_current_context().obj
    folder = DataFolder(**(flags_before_fetch | download_flags))
    requested_names = expand_groups(parse_names(names)) or CATALOGUE
    unique_names = dict.fromkeys(match_name(name, CATALOGUE, "dataset") for name in requested_names)

    errors = {}
    for name in unique_names:
        if name in BUILT_IN:
            continue
        try:
            folder.fetch(CATALOGUE[name])
        except Unavailable as error:
            errors[name] = error
    if errors:
        first_name, *other_names = errors
        message = str(errors[first_name])
        if other_names:
            message += f" (also missing: {format_names(other_names)})"
        raise InputError(message)
    echo(f"Available in {folder.path}: {', '.join(unique_names)}.")


def _download_status(entry: "Entry", folder: "DataFolder") -> str:
    from mlplr.datasets.catalogue.entries import BUILT_IN

    if entry.name in BUILT_IN:
        return "built in"
    if not all((folder.path / part.file).exists() for part in entry.files):
        return "missing"
    return "at hand" if folder.holds(entry) else "changed"
