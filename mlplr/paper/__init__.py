"""Reproduce the tables, the figure and the claims of the paper that mlplr implements.

The paper is Ribeiro, Duivesteijn, Soares and Knobbe, "Multilayer Perceptron for Label Ranking",
ICANN 2012. This package keeps the paper's words. An *approach* is one of its six ways to train the
network (GA, LA, CA, WSGA, SSGA and IWSGA), and an *attribute* is a feature. The *rivals* are the
five earlier methods in its Table 3.
"""
