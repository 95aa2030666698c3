"""Save and load fitted rankers, and turn their predictions into a table."""
