"""However a table was saved, it is read the same, and a malformed one is refused with its place."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

from mlplr.errors import InputError
from mlplr.io.csv_output import csv_text
from mlplr.io.tables import read_sheet, records

CLEAN = "id,mass,dose\n007,1.5,-2\nZoë,,30\n"


def assert_is_the_clean_table(sheet):
    assert sheet.names == ["id", "mass", "dose"]
    assert list(sheet.text(0)) == ["007", "Zoë"]
    np.testing.assert_equal([sheet.numbers(1), sheet.numbers(2)], [[1.5, np.nan], [-2, 30]])


VARIANTS = {
    "clean": CLEAN,
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "comma and tab": CLEAN.replace(",", ",\t"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": CLEAN.replace("1.5", '"1,5"'),
    "hint for Excel": "sep=;\n" + CLEAN.replace(",", ";"),
    "spaces": CLEAN.replace(",", " , "),
    "aligned by spaces": "id   mass dose\n007  1.5  -2\nZoë  NA   30\n",
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,\n  \n"),
    "empty columns": ",id,,mass,dose,\n,007,,1.5,-2,\n,Zoë,,,30,\n",
    "separator after rows only": "id,mass,dose\n007,1.5,-2,\nZoë,,30,\n",
    "title": "Trial 4\n\n" + CLEAN,
    "padded title": "Trial 4,,\n,,\n" + CLEAN,
    "export details": "Exported,2024\n" + CLEAN,
    "units": CLEAN.replace("dose\n", "dose\n,(g),[ml]\n"),
    "no units": CLEAN.replace("dose\n", "dose\n,-,-\n"),
    "decomposed accent": CLEAN.replace("ë", "e\u0308"),
    "minus sign": CLEAN.replace("-", "\N{MINUS SIGN}"),
    "N/A for a missing value": CLEAN.replace(",,", ",N/A,"),
    "percent": CLEAN.replace("-2", "-200%").replace("30", "3000 %"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_way_of_saving_gives_the_same_table(read, variant):
    assert_is_the_clean_table(read(VARIANTS[variant]))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(read, encoding):
    with pytest.raises(InputError, match="--encoding"):
        read(CLEAN.encode(encoding))
    assert_is_the_clean_table(read(CLEAN.encode(encoding), encoding=encoding))


def test_spreadsheet(tmp_path):
    path = tmp_path / "book.XLSX"
    book = openpyxl.Workbook()
    book.active.append(["Only a note"])
    table = book.create_sheet("Trial")
    for row in [[], ["Title"], ["id", "mass", "dose"], ["007", 1.5, -2], ["Zoë", None, 30]]:
        table.append([None, *row])
    book.save(path)
    for options in [{}, {"sheet": "trial"}, {"decimal": "comma"}]:
        assert_is_the_clean_table(read_sheet(path, **options))
    assert read_sheet(path).place(1, 2).endswith("row 5, column 'dose'")
    with pytest.raises(InputError, match=r"'trail'.*'Trial'"):
        read_sheet(path, sheet="trail")
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(InputError, match=r"book\.XLSX"):
        read_sheet(path)


@pytest.mark.parametrize(
    ("content", "named"),
    [
        pytest.param("a,b,c\nx,1,2\ny,1\nz,1,2\n", r"line 3\D+2\D+3", id="2 cells of 3"),
        pytest.param("a,b\nx,1\ny,1,5\nz,2\n", r"line 3\D+3\D+2", id="3 cells of 2"),
        pytest.param('a,b\nx,1\n"y,2\nz,3\n', "line 3.*quote", id="unclosed quote"),
        pytest.param("a,b,b\nx,1,2\n", "'b'.*--header-rows", id="duplicate name"),
        pytest.param("a,b\n", "header", id="only a header"),
        pytest.param(" \n,,\n", "empty", id="empty"),
        pytest.param("a,b\n\0\1\2", "line 2.*--encoding", id="binary"),
        pytest.param("3,2,2\n0.5,0.1,1,2\n0.7,0.2,2,1\n", r"\D+2\D+3", id="2 rows of 3"),
    ],
)
def test_a_malformed_file_is_refused_with_its_place(read, content, named):
    with pytest.raises(InputError, match=rf"table\.csv.*{named}"):
        read(content)


def test_size_limits(read, monkeypatch):
    with pytest.raises(InputError, match=r"10,001 columns.*10,000"):
        read("1," * 10_000 + "1\n")
    monkeypatch.setattr(records, "MAX_ROWS", 2)
    assert len(read(CLEAN)) == 2
    with pytest.raises(InputError, match=r"3 rows\D+2"):
        read(CLEAN + "x,1,2\n")


@pytest.mark.parametrize("seed", range(20))
def test_reading_undoes_writing(read, seed):
    rng = np.random.default_rng(seed)
    alphabet = list("=+-@'\"07a,;é \n")
    ids = ["".join(rng.choice(alphabet, rng.integers(1, 6))).strip() for _ in range(30)]
    numbers = rng.normal(size=30) * 10.0 ** rng.integers(-30, 30, 30)
    sheet = read(csv_text(pd.DataFrame({"=id": ids, "-x": numbers, "y": 1})))
    assert sheet.names == ["=id", "-x", "y"]
    assert list(sheet.text(0)) == ids
    assert list(sheet.numbers(1)) == list(numbers)
