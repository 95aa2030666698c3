"""Small invented files, each shaped like a real one that once went wrong."""

from pathlib import Path

CASES = Path(__file__).parent / "fixtures" / "cases"
