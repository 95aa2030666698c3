"""Decide the role of each column: target, id, split, feature, or left out."""
