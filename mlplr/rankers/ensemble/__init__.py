"""The ensembles behind `auto` and `deep`: stacking for rankings, and selection for regret."""
