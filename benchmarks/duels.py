"""Print each method's Kendall's tau with a Bradley-Terry fit, on simulated duels.

    python -m benchmarks.duels [METHOD ...]

Run it from the root of the repository, since it shares the simulation and the reference fit with
the tests. The schedule is uneven: labels meet only those of about their own strength. With two
leagues, a feature decides the strengths, and the reference is fitted to each league alone.
"""

import warnings

import click
from tabulate import tabulate
from threadpoolctl import threadpool_limits

from mlplr.rankers.base.slow_fit import SlowFitWarning
from mlplr.rankers.registry import METHODS
from mlplr.report.consensus import consensus_ranking, mean_borda_votes
from tests.support.duels import agreement, uneven_duels
from tests.support.synthetic import quick_ranker

# The numbers of rows, labels and leagues.
SHAPES = [(1000, 5, 1), (2000, 20, 1), (3000, 60, 1), (3000, 10, 2)]
WITHOUT_TIES = ("gp", "long-forest")
TIE_RATE = 0.05
N_TEST_ROWS = 40


def consensus_tau(X, y):
    """Return the tau of the consensus that `mlplr inspect` shows."""
    consensus = consensus_ranking(y, mean_borda_votes(y))
    return agreement(consensus.repeat(len(X[:N_TEST_ROWS]), axis=0), X[:N_TEST_ROWS], X, y)


def ranker_tau(ranker, X, y):
    """Return the tau of a ranker's predictions for the first rows, when fitted to the others."""
    X_test, X_train, y_train = X[:N_TEST_ROWS], X[N_TEST_ROWS:], y[N_TEST_ROWS:]
    predicted = ranker.fit(X_train, y_train).predict(X_test)
    return agreement(predicted, X_test, X_train, y_train)


def rankers(methods):
    """Yield the name and the ranker of each method, under tau and, if it can tie, under tau_x."""
    for method in methods:
        yield method, quick_ranker(method)
        if "objective" in quick_ranker(method).get_params() and method not in WITHOUT_TIES:
            yield f"{method}, tau_x", quick_ranker(method).set_params(objective="tau_x")


@click.command(help=__doc__)
@click.argument("methods", nargs=-1, type=click.Choice(list(METHODS)))
def main(methods):
    warnings.simplefilter("ignore", SlowFitWarning)
    datasets = [
        uneven_duels(n_rows, n_labels, leagues=leagues, tie_rate=TIE_RATE)
        for n_rows, n_labels, leagues in SHAPES
    ]
    rows = [["inspect", *(consensus_tau(X, y) for X, y in datasets)]]
    with threadpool_limits(1):
        for name, ranker in rankers(methods or METHODS):
            rows.append([name, *(ranker_tau(ranker, X, y) for X, y in datasets)])
    headers = [f"{n_labels} labels, {leagues} league(s)" for _, n_labels, leagues in SHAPES]
    print(tabulate(rows, ["method", *headers], tablefmt="github", floatfmt=".2f"))


if __name__ == "__main__":
    main()
