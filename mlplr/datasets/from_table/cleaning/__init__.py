"""Get a sheet ready to be read: open it, join other files to it, and rewrite its cells."""
