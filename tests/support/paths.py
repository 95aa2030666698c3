"""Where the tests find their files."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
# Small invented files, each shaped like a real one that once went wrong.
CASES = FIXTURES / "cases"
