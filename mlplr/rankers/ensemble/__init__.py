"""The ensembles behind `auto` and `deep`: stacking.py, and selection.py for "regret"."""
