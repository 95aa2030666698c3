"""Fit any estimator, ours or a third party's, on training data or on folds."""
