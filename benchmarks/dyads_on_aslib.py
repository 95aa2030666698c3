"""Whether the models of dyads would help `auto` on ASlib, whose complete tables do not get them.

    python -m benchmarks.dyads_on_aslib --out FILE [SCENARIO ...]

It prints the gap closed with and without them. If FILE starts as a copy of results/aslib.csv, the
rows of plain `auto` are reused.
"""

import argparse

from mlplr import AutoRanker, run_study
from mlplr.analysis.scores import score_results

WITH_DYADS = "benchmarks.dyads_on_aslib:AutoWithDyads"


class AutoWithDyads(AutoRanker):
    def _uses_dyads(self, data):
        return True


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("scenarios", nargs="*", default=["aslib"])
    parser.add_argument("--out", required=True)
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    results = run_study(
        datasets=arguments.scenarios,
        methods=["auto", WITH_DYADS],
        objective="regret",
        out=arguments.out,
        jobs=arguments.jobs,
    )
    table = score_results(results, "gap_closed").table
    table.columns = ["with dyads" if ":" in method else "auto" for method in table]
    n_better = (table["with dyads"] > table["auto"]).sum()
    print(table.round(3).to_string())
    print(f"Means: {table.mean().round(3).to_dict()}. They help on {n_better} of {len(table)}.")


if __name__ == "__main__":
    main()
