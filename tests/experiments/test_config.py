"""Reading a study from a TOML file, a dict and keywords."""

import pytest
from paths import ROOT
from synthetic import scored_dataset

from mlplr import InputError, run_study
from mlplr.datasets.catalogue.download import DataFolder
from mlplr.experiments.config import read_config
from mlplr.experiments.method import parse_methods

CONFIGS = sorted(ROOT.glob("configs/*.toml"))


def write_study(tmp_path, text):
    path = tmp_path / "study.toml"
    path.write_text(text, encoding="utf-8")
    return path


def test_a_study_is_the_product_of_its_lists(tmp_path):
    path = write_study(
        tmp_path,
        """
        datasets = ["iris"]
        methods = ["GA", { name = "CA", epochs = [5, 9], hidden = [2, 3], drop_labels = 0 }]
        drop_labels = [0, 0.3]
        """,
    )
    assert list(read_config(path, {}, DataFolder()).study.methods) == [
        *("GA", "GA(drop_labels=0.3)"),
        *("CA(hidden=2)", "CA", "CA(epochs=9,hidden=2)", "CA(epochs=9)"),
    ]


def test_paths_are_relative_to_the_file_and_keywords_override_it(tmp_path):
    rows = "".join(f"{x % 5},{x % 3},{x % 4}\n" for x in range(12))
    (tmp_path / "costs.csv").write_text(f"x,a,b\n{rows}", encoding="utf-8")
    path = write_study(
        tmp_path,
        """
        datasets = [{ path = "costs.csv", name = "=mine", scores = ["a", "b"], best = "low" }]
        methods = ["constant"]
        folds = 2
        out = "runs/mine.csv"
        """,
    )
    results = run_study(path, folds=3, jobs=1)
    assert results["dataset"].tolist() == ["=mine"] * 3
    assert results["regret"].notna().all()
    assert "\n'=mine,constant," in (tmp_path / "runs/mine.csv").read_text(encoding="utf-8")
    assert run_study(path, folds=3, datasets=["=mine"]).equals(results)


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("repeat = 3", "'repeat'.*'repeats'"),
        ("folds = '10'", "folds.*'10'"),
        ("folds = 151", "151.*--folds 150"),
        ("folds = ", "line 3"),
        ("datasets = 'iris'", "datasets.*'iris'"),
        ("datasets = [{ path = 'x.csv', score = 'a' }]", "'score'.*'scores'"),
        ("datasets = [3]", "path.*3"),
        ("methods = [{ epochs = 3 }]", "name.*{'epochs': 3}"),
        ("methods = [{ name = 'CA', epochs = [] }]", "epochs.*CA"),
    ],
)
def test_a_bad_file_is_refused_by_name(tmp_path, line, named):
    lines = {"datasets": "datasets = ['iris']", "methods": "methods = ['CA']"}
    key = line.split()[0]
    lines[key] = line
    with pytest.raises(InputError, match=rf"study\.toml: .*{named}"):
        run_study(write_study(tmp_path, "\n".join(lines.values()) + "\n"))


def test_the_shipped_configs_are_valid():
    assert CONFIGS
    for path in CONFIGS:
        assert read_config(path, {"datasets": [scored_dataset()]}, DataFolder()).study.methods


def test_a_method_keeps_its_own_objective_unless_a_flag_overrides_its_file():
    methods = ["forest", "forest(objective=tau)"]
    both = ["forest(objective=tau_x)", "forest"]

    def names(file, flags):
        return list(read_config({"datasets": ["iris"]} | file, flags, DataFolder()).study.methods)

    assert names({"methods": methods, "objective": "tau_x"}, {}) == both
    assert names({}, {"methods": methods, "objective": "tau_x"}) == both
    assert names({"methods": methods[1:]}, {"objective": "tau_x"}) == both[:1]
    assert [m.name for m in parse_methods(methods, {"objective": "tau_x"})] == both
