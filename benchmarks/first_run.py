"""Measure how much time numba's compilation adds to the first `train` on a machine."""

from pathlib import Path
from tempfile import TemporaryDirectory

from commands import cost

DATA = Path(__file__).resolve().parents[1] / "data" / "reactions.csv"
READING_OPTIONS = ["--id", "substrate", "--scores", "yield *", "--best", "high"]
TRAIN = ["train", "--dataset", DATA, *READING_OPTIONS, "--out", "model"]


def main():
    with TemporaryDirectory() as cache:
        first = cost(*TRAIN, NUMBA_CACHE_DIR=cache).seconds
        later = cost(*TRAIN, NUMBA_CACHE_DIR=cache).seconds
    print(f"first {first:.1f} s, later {later:.1f} s: compiling adds {first - later:.1f} s")


if __name__ == "__main__":
    main()
