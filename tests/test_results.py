from pathlib import Path

import pytest

from mlplr import InputError, run_study
from mlplr.method_names import method_name, read_value, split_method_name
from mlplr.results import Ledger, read_results

FIXTURE = Path(__file__).parent / "fixtures" / "results-1.csv"


@pytest.fixture
def copy(tmp_path):
    path = tmp_path / "results.csv"
    path.write_bytes(FIXTURE.read_bytes())
    return path


def test_a_released_file_opens_whole_and_takes_more_rows(copy):
    rows = read_results(copy)
    assert rows.shape == (12, 22)
    assert set(rows["method"]) == {"CA(epochs=10,hidden=4)", "constant"}
    run_study(datasets=["iris"], methods=["LA"], folds=3, out=copy)
    assert read_results(copy).head(12).equals(rows)


def test_a_name_that_looks_like_a_number_stays_text(copy):
    lines = copy.read_bytes().replace(b"\niris,", b"\n007,").replace(b"\nwine,", b"\n2024,")
    copy.write_bytes(lines)
    assert set(read_results(copy)["dataset"]) == {"007", "2024"}


def test_windows_line_ends_and_a_bom_change_nothing(copy):
    copy.write_bytes(b"\xef\xbb\xbf" + copy.read_bytes().replace(b"\n", b"\r\n").rstrip())
    assert read_results(copy).equals(read_results(FIXTURE))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda line: line[:40], "line 4: .* is damaged"),
        (lambda line: line.replace(",0,", ",zero,", 1), "line 4: repeat is damaged"),
        (lambda line: line.replace(",0,", ",0.5,", 1), "line 4: repeat is damaged"),
        (lambda line: line[:-16] + "f" * 16, "another checksum"),
        (lambda line: line + ",1,2", "line 4"),
        (lambda line: f"{line}\n{line}", "line 5: repeats an earlier row"),
    ],
)
def test_a_damaged_line_is_named(copy, damage, message):
    lines = copy.read_text(encoding="utf-8").split("\n")
    lines[3] = damage(lines[3])
    copy.write_text("\n".join(lines), encoding="utf-8")
    with pytest.raises(InputError, match=message):
        read_results(copy)


@pytest.mark.parametrize("content", [b"name,yield\na,1\n", b"\xff\x00\xfe"])
def test_another_kind_of_file_is_not_added_to(copy, content):
    copy.write_bytes(content)
    with pytest.raises(InputError, match=r"not a results file.*--overwrite"):
        Ledger(copy)


@pytest.mark.parametrize("value", [3, 1e-05, True, None, "sum", "none", "a b,c", (64, 64), ()])
def test_a_setting_survives_its_name(value):
    assert split_method_name(method_name("M", {"x": value})) == ("M", {"x": value})


def test_values_from_the_command_line():
    assert [read_value(text) for text in ("64,64", "false", "top-weighted")] == [
        (64, 64),
        False,
        "top-weighted",
    ]
