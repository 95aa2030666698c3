"""Define studies and run them. A study cross-validates several methods on several datasets.

`config` reads a `Study`, which divides its work into tasks. `runner` has those computed on this
machine or on a cluster, and stores a result row for each dataset, method, repeat and fold. A
*repeat* is one whole cross-validation, as in scikit-learn's `RepeatedKFold`.
"""
