"""Read or choose how the rows of a table are split into training and test rows."""
