"""The forests that several methods share. scikit-learn grows them, and plain arrays keep them."""
