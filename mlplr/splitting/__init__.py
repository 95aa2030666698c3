"""Cross-validation folds: by group, by time, and for validation inside a fit."""
