"""Steps that turn features into the numbers that a learner takes.

`mlplr.rankers.preparation` chains them, and does the imputation and the one-hot encoding.
"""
