"""Reading results files of every format, and naming the place of any damage."""

import pytest
from paths import FIXTURES

from mlplr import InputError
from mlplr.analysis.source import read_source
from mlplr.results import reading
from mlplr.results.reading import read_results

FORMAT_1 = FIXTURES / "results-1.csv"


def test_a_name_that_looks_like_a_number_stays_text(results_file):
    lines = results_file.read_bytes().replace(b"\niris,", b"\n007,").replace(b"\nwine,", b"\n2024,")
    results_file.write_bytes(lines)
    assert set(read_results(results_file)["dataset"]) == {"007", "2024"}


def test_windows_line_ends_and_a_bom_change_nothing(results_file):
    results_file.write_bytes(
        b"\xef\xbb\xbf" + results_file.read_bytes().replace(b"\n", b"\r\n").rstrip()
    )
    assert read_results(results_file).equals(read_results(FORMAT_1))


def test_a_note_beside_the_first_row_is_named(results_file):
    header, first, rest = results_file.read_text(encoding="utf-8").split("\n", 2)
    results_file.write_text(f"{header}\n{first},a note\n{rest}", encoding="utf-8")
    with pytest.raises(InputError, match="line 2"):
        read_results(results_file)


@pytest.mark.parametrize(
    ("damage", "place"),
    [
        (lambda line: line[:40], "line 4"),
        (lambda line: line.replace(",0,", ",zero,", 1), "line 4.*repeat"),
        (lambda line: line.replace(",0,", ",0.5,", 1), "line 4.*repeat"),
        (lambda line: line[:-16] + "f" * 16, "line 4.*wine.*checksum"),
        (lambda line: line + ",1,2", "line 4"),
        (lambda line: f"{line}\n{line}", "line 5"),
    ],
)
def test_a_damaged_line_is_named(results_file, damage, place):
    lines = results_file.read_text(encoding="utf-8").split("\n")
    lines[3] = damage(lines[3])
    results_file.write_text("\n".join(lines), encoding="utf-8")
    with pytest.raises(InputError, match=place):
        read_results(results_file)


def test_reading_in_chunks_keeps_the_rows_and_the_line_numbers(results_file, monkeypatch):
    expected = read_results(results_file)
    monkeypatch.setattr(reading, "_LINES_PER_CHUNK", 5)
    lines = results_file.read_text(encoding="utf-8").splitlines()
    lines.insert(2, "")
    results_file.write_text("\n".join([*lines, lines[1][:40]]), encoding="utf-8")
    assert read_results(results_file).equals(expected)
    lines[12] = lines[12].replace(",0,", ",zero,", 1)
    results_file.write_text("\n".join(lines), encoding="utf-8")
    with pytest.raises(InputError, match=r"line 13.*repeat"):
        read_results(results_file)


def test_a_single_test_fold_of_format_3_can_be_paired():
    scores = read_source(FIXTURES / "results-3.csv", datasets=["held"]).scores
    lead = scores.paired("held").lead(
        "long-forest(objective=regret,trees=5)", "constant(objective=regret)"
    )
    assert [lead.low, lead.mean, lead.high] == pytest.approx([-0.181, 0.030, 0.241], abs=1e-3)
