"""Forests of regression trees, grown by scikit-learn and stored as plain arrays."""
