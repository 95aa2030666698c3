"""Input and output: reading tables, converting data frames, and writing files safely."""
