"""Protect users' files from being replaced by a command's output."""
