"""What compiling adds to the first `train` on a machine."""

from pathlib import Path
from tempfile import TemporaryDirectory

from commands import cost

DATA = Path(__file__).resolve().parents[1] / "data" / "reactions.csv"
TRAIN = "train", "--dataset", DATA, "--id", "substrate", "--scores", "yield *", "--best", "high"

with TemporaryDirectory() as cache:
    first, later = (cost(*TRAIN, "--out", "m", NUMBA_CACHE_DIR=cache).seconds for _ in range(2))
print(f"first {first:.1f} s, later {later:.1f} s: compiling adds {first - later:.1f} s")
