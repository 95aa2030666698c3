"""Time `deep` and `auto` against a 100-tree random forest for each label.

All three run on one thread, on one fold of each dataset. Ten times the total estimates a 10-fold
cross-validation.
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


def measure(dataset_name):
    """Return each model's CPU-seconds to fit and predict, and the size of `auto`'s model file."""
    dataset = load_dataset(dataset_name)
    X_train, X_test, y_train, _ = train_test_split(
        dataset.X, dataset.y, test_size=0.1, random_state=0
    )
    measurements = {}
    for model_name, model in MODELS.items():
        start = time.process_time()
        model.fit(X_train, y_train).predict(X_test)
        measurements[model_name] = time.process_time() - start
    with TemporaryDirectory() as folder:
        path = Path(folder, "model")
        save_model(MODELS["auto"], path)
        measurements["auto's file, MB"] = path.stat().st_size / 1e6
    return measurements


def main():
    with threadpool_limits(1):
        measure("iris")  # This loads the compiled kernels, which is not to be timed.
        table = pd.DataFrame({name: measure(name) for name in GROUPS["paper"]}).T
    print(f"CPU-seconds for one fold:\n\n{table.to_markdown(floatfmt='.1f')}\n")
    for model_name in MODELS:
        total = table[model_name].sum()
        ratio = total / table["forests"].sum()
        print(f"{model_name}: {total:.0f} CPU-seconds, {ratio:.2f} of forests")


if __name__ == "__main__":
    main()
