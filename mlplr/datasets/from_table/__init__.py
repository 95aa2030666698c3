"""From a table's cells to a `Dataset`."""
