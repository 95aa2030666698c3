"""Train the multilayer perceptron of Ribeiro et al. (2012), many networks at once."""
