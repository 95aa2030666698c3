import pytest

from mlplr.results.method_names import method_name, read_value, split_method_name


@pytest.mark.parametrize("value", [3, 1e-05, True, None, "sum", "none", "a b,c", (64, 64), ()])
def test_a_setting_survives_its_name(value):
    assert split_method_name(method_name("M", {"x": value})) == ("M", {"x": value})


def test_values_from_the_command_line():
    assert [read_value(text) for text in ("64,64", "false", "top-weighted")] == [
        (64, 64),
        False,
        "top-weighted",
    ]
