"""`deep` and `auto` against a 100-tree random forest for each label, on one fold of each dataset.

All three run on one thread. Ten times the total estimates a 10-fold cross-validation.
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import train_test_split
from sklearn.multioutput import MultiOutputRegressor
from threadpoolctl import threadpool_limits

from mlplr import AutoRanker, DeepLabelRanker, load_dataset, save_model
from mlplr.datasets.catalogue.entries import GROUPS

MODELS = {
    "forests": MultiOutputRegressor(RandomForestRegressor(100, random_state=0)),
    "deep": DeepLabelRanker(random_state=0),
    "auto": AutoRanker(random_state=0),
}


def measure(name):
    dataset = load_dataset(name)
    X, test, y, _ = train_test_split(dataset.X, dataset.y, test_size=0.1, random_state=0)
    figures = {}
    for title, model in MODELS.items():
        start = time.process_time()
        model.fit(X, y).predict(test)
        figures[title] = time.process_time() - start
    with TemporaryDirectory() as folder:
        save_model(MODELS["auto"], path := Path(folder, "model"))
        return figures | {"auto's file, MB": path.stat().st_size / 1e6}


def main():
    with threadpool_limits(1):
        measure("iris")  # Loads the kernels.
        table = pd.DataFrame({name: measure(name) for name in GROUPS["paper"]}).T
    print(f"CPU-seconds for one fold:\n\n{table.to_markdown(floatfmt='.1f')}\n")
    for title in MODELS:
        total = table[title].sum()
        print(f"{title}: {total:.0f} CPU-seconds, {total / table['forests'].sum():.2f} of forests")


if __name__ == "__main__":
    main()
