"""Small files in the current folder, which tests make and read."""

import shutil
from pathlib import Path

from paths import CASES

from mlplr import load_dataset

# The reading options of most files in `CASES`.
READING = {"scores": "y *", "best": "high"}


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    return name


def read(name):
    return Path(name).read_text(encoding="utf-8")


def copy_case(name):
    return shutil.copy(CASES / name, name)


def save_and_load(table, **options):
    table.to_csv("t.csv", index=False)
    return load_dataset("t.csv", **READING, **options)
