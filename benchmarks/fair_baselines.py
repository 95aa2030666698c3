"""Whether one of our baselines of algorithm selection is as strong as the ASF library's.

    pip install asf==0.1.8
    python -m benchmarks.fair_baselines {RPC,labelwise} --out results/asf.csv [--dataset NAMES]

It prints the gap closed of the baseline and of its counterpart, on the same folds. The rows that
the file holds are reused. ASF is slow, so the default is 11 ASlib scenarios of moderate size.
"""

import argparse

from mlplr import run_study
from mlplr.analysis.scores import score_results

SCENARIOS = (
    "CPMP-2015,MIP-2016,MAXSAT12-PMS,MAXSAT-WPMS-2016,SAT11-HAND,SAT11-INDU,"
    "BNSL-2016,CSP-2010,GRAPHS-2015,QBF-2011,SAT11-RAND"
)
# Our method, and its counterpart in ASF.
BASELINES = {
    "RPC": ["RPC(learner=forest,objective=regret)", "benchmarks.asf_rankers:Pairwise"],
    "labelwise": ["labelwise(objective=regret)", "benchmarks.asf_rankers:Performance"],
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("baseline", choices=BASELINES)
    parser.add_argument("--dataset", default=SCENARIOS)
    parser.add_argument("--out", required=True)
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    methods = BASELINES[arguments.baseline]
    results = run_study(
        datasets=arguments.dataset.split(","),
        methods=methods,
        repeats=arguments.repeats,
        out=arguments.out,
        jobs=arguments.jobs,
    )
    table = score_results(results, "gap_closed").table[methods]
    table.columns = [arguments.baseline, "ASF"]
    table["difference"] = table[arguments.baseline] - table["ASF"]
    standard_error = table["difference"].sem()
    table.loc["mean"] = table.mean()
    print(table.to_markdown(floatfmt=".3f"))
    print(f"\nThe mean difference has a standard error of {standard_error:.3f} over scenarios.")


if __name__ == "__main__":
    main()
