"""Fitted models on disk, and their predictions as a table."""
