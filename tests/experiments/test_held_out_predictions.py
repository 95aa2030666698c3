"""Resuming a study from its file of held-out predictions."""

import json
from pathlib import Path

from commands import mlplr


def n_remaining_rows():
    return json.loads(mlplr("study s.toml --dry-run --format json").stdout)["remaining"]


def test_a_resumed_run_computes_only_the_predictions_that_it_lacks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = 'datasets = ["iris"]\nmethods = ["CA"]\nfolds = 4\npredictions = "p.csv"'
    Path("s.toml").write_text(study, encoding="utf-8")
    mlplr("run --dataset iris --method CA --folds 4 --out results.csv")
    results = Path("results.csv").read_bytes()
    assert n_remaining_rows() == 4
    mlplr("study s.toml")
    complete = Path("p.csv").read_bytes()
    assert complete.count(b"\n") == 151

    edited = complete.replace(b"L1>L2>L3", b"L3>L2>L1", 1)
    n_lacking_of_content = {complete: 0, complete[:-4]: 1, complete[:-22]: 1, edited: 1, b"": 4}
    for content, n_lacking in n_lacking_of_content.items():
        Path("p.csv").write_bytes(content)
        assert n_remaining_rows() == n_lacking
        mlplr("study s.toml")
        assert Path("p.csv").read_bytes() == complete
        assert Path("results.csv").read_bytes() == results
