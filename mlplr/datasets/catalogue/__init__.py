"""The named benchmark datasets, and their download."""
