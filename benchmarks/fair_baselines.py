"""Whether our two baselines of algorithm selection are as strong as the ASF library's.

    pip install asf==0.1.8
    python -m benchmarks.fair_baselines --out results/asf.csv [SCENARIO ...]

It prints the gap closed of each baseline and of its counterpart, on the same folds. The rows that
the file holds are reused. By default it takes the ASlib scenarios with at most 18 solvers, since
ASF's time grows with the square of their number.
"""

import argparse

from mlplr import load_dataset, run_study
from mlplr.analysis.scores import score_results
from mlplr.datasets.catalogue.entries import GROUPS

MAX_SOLVERS = 18
COUNTERPARTS = {
    "RPC(learner=forest,objective=regret)": "benchmarks.asf_rankers:Pairwise",
    "labelwise(objective=regret)": "benchmarks.asf_rankers:Performance",
}


def small_scenarios():
    return [name for name in GROUPS["aslib"] if len(load_dataset(name).label_names) <= MAX_SOLVERS]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("scenarios", nargs="*")
    parser.add_argument("--out", required=True)
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    results = run_study(
        datasets=arguments.scenarios or small_scenarios(),
        methods=[*COUNTERPARTS, *COUNTERPARTS.values()],
        repeats=arguments.repeats,
        out=arguments.out,
        jobs=arguments.jobs,
    )
    gap_closed = score_results(results, "gap_closed").table
    for ours, theirs in COUNTERPARTS.items():
        table = gap_closed[[ours, theirs]].set_axis(["ours", "ASF"], axis="columns")
        table["difference"] = table["ours"] - table["ASF"]
        standard_error = table["difference"].sem()
        table.loc["mean"] = table.mean()
        print(f"{ours} against {theirs}\n\n{table.round(3).to_string()}\n")
        print(f"The mean difference has a standard error of {standard_error:.3f}.\n")


if __name__ == "__main__":
    main()
