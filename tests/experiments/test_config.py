import pytest
from paths import ROOT
from synthetic import scored_dataset

from mlplr import InputError, run_study
from mlplr.datasets.catalogue.download import DataFolder
from mlplr.experiments.config import read_config
from mlplr.experiments.method import parse_methods

CONFIGS = sorted(ROOT.glob("configs/*.toml"))


def written(tmp_path, text):
    path = tmp_path / "study.toml"
    path.write_text(text, encoding="utf-8")
    return path


def test_a_study_is_the_product_of_its_lists(tmp_path):
    path = written(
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


def test_paths_are_relative_to_the_file_and_keywords_beat_it(tmp_path):
    rows = "".join(f"{x % 5},{x % 3},{x % 4}\n" for x in range(12))
    (tmp_path / "costs.csv").write_text(f"x,a,b\n{rows}", encoding="utf-8")
    path = written(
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
    ("line", "message"),
    [
        ("repeat = 3", "unknown key 'repeat': did you mean 'repeats'"),
        ("folds = '10'", "folds must be a whole number"),
        ("folds = 151", "150 rows, too few for 151 folds"),
        ("folds = ", "line 3"),
        ("datasets = 'iris'", "datasets must be a list"),
        ("datasets = [{ path = 'x.csv', score = 'a' }]", "did you mean 'scores'"),
        ("datasets = [3]", "each dataset needs"),
        ("methods = [{ epochs = 3 }]", "each method needs a name"),
        ("methods = [{ name = 'CA', epochs = [] }]", "epochs of CA must be a list of one or more"),
    ],
)
def test_a_bad_file_is_refused_by_name(tmp_path, line, message):
    lines = {
        "datasets": "datasets = ['iris']",
        "methods": "methods = ['CA']",
        line.split()[0]: line,
    }
    with pytest.raises(InputError, match=rf"study\.toml: .*{message}"):
        run_study(written(tmp_path, "\n".join(lines.values()) + "\n"))


def test_the_shipped_configs_are_valid():
    assert CONFIGS
    for path in CONFIGS:
        assert read_config(path, {"datasets": [scored_dataset()]}, DataFolder()).study.methods


def test_a_method_keeps_its_own_objective_unless_a_flag_beats_its_file():
    methods = ["forest", "forest(objective=tau)"]
    both = ["forest(objective=tau_x)", "forest"]

    def names(file, flags):
        return list(read_config({"datasets": ["iris"]} | file, flags, DataFolder()).study.methods)

    assert names({"methods": methods, "objective": "tau_x"}, {}) == both
    assert names({}, {"methods": methods, "objective": "tau_x"}) == both
    assert names({"methods": methods[1:]}, {"objective": "tau_x"}) == both[:1]
    assert [m.name for m in parse_methods(methods, {"objective": "tau_x"})] == both
