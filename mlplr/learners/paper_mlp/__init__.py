"""The back-propagation of the paper's multilayer perceptron, compiled for many networks at once."""
