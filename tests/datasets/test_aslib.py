"""ASlib scenarios: how they are read, and how a selector is scored on them."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import mlplr

from mlplr import InputError, load_dataset, run_study
from mlplr.analysis.published import mean_gap_left
from mlplr.datasets.aslib import read_scenario, with_feature_costs
from mlplr.rankings.notation import parse_ranking
from mlplr.results.reading import read_results

CUTOFF = 100
N_INSTANCES = 40
CASES = Path(__file__).parents[1] / "fixtures" / "cases"
KEYS = pd.DataFrame({"instance_id": [f"i{row}" for row in range(N_INSTANCES)], "repetition": 1})


def write_arff(name, table):
    header = "@RELATION r\n"
    for column, values in table.items():
        arff_type = "NUMERIC" if values.dtype.kind in "if" else "STRING"
        header += f"@ATTRIBUTE {column} {arff_type}\n"
    body = table.to_csv(header=False, index=False, na_rep="?")
    Path("toy", name).write_text(f"{header}@DATA\n{body}", encoding="utf-8")


def write_presolved(rows):
    statuses = np.where(np.isin(np.arange(N_INSTANCES), rows), "presolved", "ok")
    write_arff("feature_runstatus.arff", KEYS.assign(one="ok", two=statuses)[::-1])


@pytest.fixture(autouse=True)
def toy(tmp_path, monkeypatch):
    """Write a scenario of two solvers, and return their PAR10, the feature costs and the folds.

    The sign of the feature `x` decides which solver is faster.
    """
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    Path("toy").mkdir()
    description = "performance_measures: [time]\nmaximize: no\nperformance_type:\n- runtime\n"
    Path("toy/description.txt").write_text(f"{description}algorithm_cutoff_time: 1e2", "utf-8")
    x = rng.normal(size=N_INSTANCES)
    costs = rng.uniform(0, 30, N_INSTANCES)
    folds = np.arange(N_INSTANCES) % 4 + 1
    times = rng.uniform(1, 95, (N_INSTANCES, 2)) + 80 * np.column_stack([x > 0, x < 0])
    crashed = rng.random((N_INSTANCES, 2)) < 0.2
    runs = [
        KEYS.assign(
            algorithm=name, time=times[:, j], runstatus=np.where(crashed[:, j], "crash", "ok")
        )
        for j, name in enumerate("ab")
    ]
    write_arff("algorithm_runs.arff", pd.concat(runs).sample(frac=1, random_state=0))
    write_arff("feature_values.arff", KEYS.assign(x=x, empty=np.nan))
    write_arff("feature_costs.arff", KEYS.assign(one=costs / 2, two=costs / 2, none=np.nan)[::-1])
    write_arff("cv.arff", KEYS.assign(fold=folds)[::-1])
    return np.where(crashed | (times >= CUTOFF), 10 * CUTOFF, times), costs, folds


def test_a_scenario_has_par10_and_its_own_folds(toy):
    par10, costs, folds = toy
    data = load_dataset("toy")
    np.testing.assert_allclose(-data.scores, par10)
    np.testing.assert_allclose(data.feature_costs, costs)
    assert data.folds.tolist() == folds.tolist()
    assert data.cutoff == CUTOFF
    assert re.search(rf"cutoff\D*{CUTOFF}\b", mlplr("inspect toy").stdout)


def test_gap_closed_is_that_of_the_literal_definition(toy):
    par10, costs, folds = toy
    run = "run --dataset toy --method forest,constant --objective regret --jobs 1 --out r.csv"
    shown = json.loads(mlplr(f"{run} --predictions p.csv --format json").stdout)
    lines = pd.read_csv("p.csv").query("method == 'forest(objective=regret)'").sort_values("row")
    picks = ["ab".index(next(iter(parse_ranking(text)))) for text in lines["ranking"]]
    means = []
    for fold in range(1, 5):
        best_solver = par10[folds != fold].mean(axis=0).argmin()
        runtimes = []
        for row in np.flatnonzero((folds == fold) & (par10.min(axis=1) < CUTOFF)):
            total = par10[row, picks[row]] + costs[row]
            achieved = total if total <= CUTOFF else 10 * CUTOFF
            runtimes.append([par10[row, best_solver], achieved, min(par10[row])])
        means.append(np.mean(runtimes, axis=0))
    single, ours, virtual = np.mean(means, axis=0)
    assert shown["picks"][0]["achieved"] == pytest.approx(ours)
    scores = json.loads(mlplr("stats r.csv --metric gap_closed --format json").stdout)["scores"]
    assert scores["toy"] == {
        "constant(objective=regret)": 0,
        "forest(objective=regret)": pytest.approx((single - ours) / (single - virtual)),
    }


def test_a_presolved_instance_pays_for_its_features_only(toy):
    par10, costs, _ = toy
    rows = np.array([par10[:, 0].argmax(), par10[:, 0].argmin()])
    scores = -par10[rows, 0]
    write_presolved(rows)
    np.testing.assert_allclose(with_feature_costs(scores, load_dataset("toy"), rows), -costs[rows])
    Path("toy/feature_costs.arff").unlink()
    assert with_feature_costs(scores, load_dataset("toy"), rows).tolist() == [0, 0]


def test_only_presolved_instances_change_the_checksum():
    without_the_file = load_dataset("toy").checksum
    checksums = []
    for rows in ([], [3], [4]):
        write_presolved(rows)
        checksums.append(load_dataset("toy").checksum)
    assert checksums[0] == without_the_file
    assert len(set(checksums)) == 3


def test_the_catalogue_has_its_presolved_instances(data_dir):
    assert load_dataset("SAT11-INDU").presolved.sum() == 10


def test_a_scenario_with_no_presolved_instance_keeps_its_released_checksum(data_dir):
    assert load_dataset("SAT11-HAND").checksum == "1d8106828e33cd63"


def test_a_scenario_without_folds_is_shuffled():
    data = load_dataset(CASES / "no-cv")
    assert (len(data.y), data.split, data.shuffle) == (6, "", True)


def test_a_missing_run_is_unobserved():
    data = load_dataset(CASES / "missing-run")
    positions = data.frames()[1]
    assert len(positions) == 12
    assert np.isnan(positions.loc["p2", "elm"])
    assert np.isnan(data.y).sum() == np.isnan(data.scores).sum() == 1
    rows = run_study(datasets=[data], methods=["IBLR"], jobs=1)
    assert rows["achieved"].notna().all()


def test_a_marker_is_missing_before_repetitions_are_averaged():
    data = read_scenario(CASES / "sentinel-scenario", missing="-512")
    assert np.isnan(data.X).sum() == 3
    assert data.schema.missing == ("-512",)
    repetitions = [KEYS.assign(x=-512), KEYS.assign(x=4, repetition=2)]
    write_arff("feature_values.arff", pd.concat(repetitions))
    assert (read_scenario(Path("toy"), missing="-512").X == 4).all()


def test_a_scenario_takes_the_option_missing_and_no_other():
    assert np.isnan(load_dataset(CASES / "sentinel-scenario", missing=-512).X).sum() == 3
    Path("toy/cv.arff").unlink()
    assert mlplr("inspect toy --missing -512").exit_code == 0
    with pytest.raises(InputError, match="ignore"):
        load_dataset("toy", missing=-512, ignore="x")


def test_a_nominal_feature_is_text():
    kinds = ["dense", "sparse", None, "dense"] * 10
    write_arff("feature_values.arff", KEYS.assign(x=1.5, kind=kinds))
    path = Path("toy/feature_values.arff")
    path.write_text(path.read_text("utf-8").replace("kind STRING", "kind {dense,sparse}"), "utf-8")
    features = load_dataset("toy").X
    assert features["kind"].fillna("absent").tolist() == [kind or "absent" for kind in kinds]
    assert (features["x"] == 1.5).all()


def test_a_failed_run_is_last_where_the_score_is_a_quality(toy):
    fields = "performance_measures: time\nmaximize: true\nperformance_type: solution_quality"
    Path("toy/description.txt").write_text(fields, encoding="utf-8")
    runs = [
        KEYS.assign(algorithm="a", time=0.9, runstatus="crash"),
        KEYS.assign(algorithm="b", time=0.2, runstatus="ok"),
        KEYS.assign(algorithm="c", time=0.4, runstatus="ok"),
        KEYS.assign(algorithm="c", time=0.6, runstatus="ok", repetition=2),
    ]
    write_arff("algorithm_runs.arff", pd.concat(runs))
    data = load_dataset("toy")
    assert (data.y[0].tolist(), data.scores[0].tolist()) == ([3, 2, 1], [0.2, 0.2, 0.5])
    assert data.feature_costs is None


@pytest.mark.parametrize(
    ("name", "pattern", "replacement", "named"),
    [
        ("algorithm_runs.arff", None, None, "ASlib"),
        ("description.txt", "1e2", "'?'", "algorithm_cutoff_time.*PAR10"),
        ("description.txt", r"\]", "", "YAML"),
        ("algorithm_runs.arff", r"\ni7,.*", "", "i7"),
        ("algorithm_runs.arff", "\ni7,1,a", "\ni8,1,a", r"line \d+"),
        ("algorithm_runs.arff", " time ", " other ", "time"),
        ("cv.arff", r"\ni7,.*", "", "i7"),
        ("feature_costs.arff", "\ni7,", "\nj7,", "i7"),
    ],
)
def test_a_missing_or_inconsistent_file_is_named(name, pattern, replacement, named):
    path = Path("toy", name)
    if pattern:
        path.write_text(re.sub(pattern, replacement, path.read_text("utf-8")), "utf-8")
    else:
        path.unlink()
    with pytest.raises(InputError, match=f"{name}.*{named}"):
        load_dataset("toy")


def test_published_results_are_compared_by_their_own_formula(data_dir):
    rows = run_study(datasets=["CPMP-2015"], methods=["CC"], out="r.csv", jobs=1)
    gap_left = (rows["achieved"] - rows["virtual_best"]) / (
        rows["single_best"] - rows["virtual_best"]
    )
    shown = json.loads(mlplr("stats r.csv --published --metric gap_closed --format json").stdout)
    medians = shown["published_aslib"]["medians"]
    assert medians["CC"] == pytest.approx(gap_left.mean())
    assert medians["SUNNY-like (published)"] == 1.05
    assert "resampl" in " ".join(shown["text"])


def test_the_published_formula_charges_presolved_instances_for_a_solver():
    def closed_and_left(out):
        run_study(datasets=["toy"], methods=["IBLR", "constant"], out=out, jobs=1)
        closed = json.loads(mlplr(f"stats {out} --metric gap_closed --format json").stdout)
        left = mean_gap_left(read_results(Path(out)).assign(dataset="SAT11-INDU"))
        return closed["scores"]["toy"]["IBLR"], left.to_numpy()

    closed_before, left_before = closed_and_left("before.csv")
    write_presolved(range(10))
    closed_after, left_after = closed_and_left("after.csv")
    assert closed_after > closed_before
    np.testing.assert_allclose(left_after, left_before)
    with pytest.raises(InputError, match=r"toy.*--overwrite"):
        closed_and_left("before.csv")
