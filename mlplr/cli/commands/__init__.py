"""One thin module for each command. The paper's four share `reproduce`."""
