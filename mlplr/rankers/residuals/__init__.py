"""How a regret model errs on held-out rows, for prediction intervals and for measured scores.

A *residual* is a true score minus the expected one. Within this package, scores run from 0 for the
worst in training to 1 for the best, and a table has the shape (n_samples, n_labels).
"""
