"""One module for each command. The four that reproduce the paper share `reproduce`."""
