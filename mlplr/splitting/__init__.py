"""Cross-validation folds: by group, by time, and for validation inside a fit.

Which kind of folds a dataset gets is decided by `Split`, in `mlplr.experiments.split`.
"""
