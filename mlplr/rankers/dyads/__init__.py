"""The ensemble for labels with features and for sparse scores: a stack of models of dyads.

Its members are those of `mlplr.learners.dyads`. One more may be a whole *base ensemble*, which
ignores the label features: a `Selector` or a `StackedEnsemble`. All predict the same *target* for
each cell, from 0 to 1. Under the objective "regret" that is the score, and otherwise the *win
share*: the share of the row's other labels that a label beats.

    ranker.py       the base class of auto, gp and long-forest
    candidates.py   the table that members learn from, and the ways to fit one
    fitting.py      fits, validates and weights the members
    ensemble.py     the fitted ensemble, which predicts
    label_set.py    its labels, with their features
"""
