"""Models of *dyads*: pairs of a row and a label, which are the cells of a table of scores.

They learn from the observed cells alone, and share what they learn among labels with similar
features. So they suit sparse tables, and can predict labels that no training row observed. Schaefer
and Huellermeier call this dyad ranking (Machine Learning 107, 2018).

Each is fitted to the features of the rows, those of the labels, and a target of shape
(n_samples, n_labels), in which NaN is unobserved. To predict, it gets the same labels in the same
order, followed by any new ones.
"""
