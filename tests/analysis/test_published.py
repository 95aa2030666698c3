import pytest

from mlplr.analysis.published import published_columns_for, published_table, tau_dataset_sets


def test_the_files_agree_with_each_other():
    means = published_table("means")["mean_tau"]
    table3 = published_table("table3")
    for method in ("IBLR", "LRT", "CC"):
        assert table3[method].mean() == pytest.approx(means[method], abs=1e-4)
    assert (published_table("best")["tau"][table3.index] >= table3.max(axis=1)).all()
    assert [len(datasets) for datasets in tau_dataset_sets().values()] == [16, 10, 5]


def test_a_method_is_compared_with_its_own_column_or_those_of_its_drop_rate():
    assert list(published_columns_for("CA(tuned=True)")) == ["CA"]
    assert list(published_columns_for("deep")) == []
    dropped = published_columns_for("deep(drop_labels=0.6)")
    assert list(dropped) == ["IBLR(drop_labels=0.6)", "LRT(drop_labels=0.6)"]
    assert dropped.mean().iloc[0] == pytest.approx(0.696, abs=5e-4)
