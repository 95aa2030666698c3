"""Time and memory of `predict` on a long file of text, and of `inspect` on many labels."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from commands import cost

rng = np.random.default_rng(0)
with TemporaryDirectory() as folder:
    known, new, short, model = (Path(folder, name) for name in ("a.csv", "b.csv", "c.csv", "m"))
    words = np.array([f"v{number}" for number in range(100)], object)
    rows = pd.DataFrame(rng.choice(words, (1_000_000, 10)), columns=list("abcdefghij"))
    rows.to_csv(new, index=False)
    rankings = np.where(rows["a"][:1000] < "v5", "x>y>z", "z>x>y")
    rows[:1000].assign(ranking=rankings).to_csv(known, index=False)
    cost("train", "--dataset", known, "--method", "deep", "--no-estimate", "--out", model)
    print("predict, 1,000,000 rows of ten text columns:", cost("predict", model, new))

    pairs = (rng.choice(500, 2, replace=False) for _ in range(100_000))
    lines = [f"{row % 10},L{a}>L{b}\n" for row, (a, b) in enumerate(pairs)]
    short.write_text("x,ranking\n" + "".join(lines), encoding="utf-8")
    print("inspect, 100,000 short rankings over 500 labels:", cost("inspect", short))
