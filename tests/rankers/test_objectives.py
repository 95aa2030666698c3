from mlplr.metrics.registry import METRICS, OBJECTIVES
from mlplr.rankers.objectives import OBJECTIVES_BY_NAME, TAU, objective_named


def test_the_commands_list_every_objective_and_each_is_a_metric():
    assert tuple(OBJECTIVES_BY_NAME) == OBJECTIVES
    for name, objective in OBJECTIVES_BY_NAME.items():
        assert objective.needs_scores == METRICS[name].needs_scores


def test_a_third_partys_objective_counts_as_tau():
    assert objective_named("reg:squarederror") is objective_named(["mse"]) is TAU
