"""Steps that turn features into the numbers that a learner takes."""
