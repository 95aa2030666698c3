"""All that is particular to the paper of 2012: its tables, its figure and its claims."""
