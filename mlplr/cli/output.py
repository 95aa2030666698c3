"""Print a document of tables and text in the format that `--format` names."""

import sys
from typing import TYPE_CHECKING

from mlplr.cli.status import echo

if TYPE_CHECKING:
    from mlplr.report.document import Document


def print_document(document: "Document", format: str) -> None:
    """Print the document to standard output. What CSV cannot hold goes to standard error."""
    from mlplr.report.formats import render

    text = render(document, format)
    if format == "text" or sys.stdout.isatty():
        echo(text, nl=False)
    else:
        # Files and programs get UTF-8, whatever the console's encoding is.
        echo(text.encode(), nl=False)

    if format == "csv":
        remainder = document.without_main_table()
        if remainder.blocks:
            echo(render(remainder, "text"), nl=False, err=True)
