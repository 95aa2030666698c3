import numpy as np
import openpyxl
import pandas as pd
import pytest

from mlplr.errors import InputError
from mlplr.io.tables import read_sheet, records
from mlplr.io.writing import csv_text

CLEAN = "id,mass,dose\n007,1.5,-2\nZoë,,30\n"


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_sheet(path, **options)

    return read


def assert_is_the_clean_table(sheet):
    assert sheet.names == ["id", "mass", "dose"]
    assert list(sheet.text(0)) == ["007", "Zoë"]
    np.testing.assert_equal([sheet.numbers(1), sheet.numbers(2)], [[1.5, np.nan], [-2, 30]])


SAVED = {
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
    "word for a gap": CLEAN.replace(",,", ",N/A,"),
    "percent": CLEAN.replace("-2", "-200%").replace("30", "3000 %"),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_table(read, way):
    assert_is_the_clean_table(read(SAVED[way]))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(read, encoding):
    with pytest.raises(InputError, match="--encoding"):
        read(CLEAN.encode(encoding))
    assert_is_the_clean_table(read(CLEAN.encode(encoding), encoding=encoding))


def test_spreadsheet(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.XLSX"
    book.active.append(["Only a note"])
    table = book.create_sheet("Trial")
    for row in [[], ["Title"], ["id", "mass", "dose"], ["007", 1.5, -2], ["Zoë", None, 30]]:
        table.append([None, *row])
    book.save(path)
    for options in [{}, {"sheet": "trial"}, {"decimal": "comma"}]:
        assert_is_the_clean_table(read_sheet(path, **options))
    assert read_sheet(path).place(1, 2).endswith("row 5, column 'dose'")
    with pytest.raises(InputError, match="did you mean 'Trial'"):
        read_sheet(path, sheet="trail")
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(InputError, match="cannot be read as a spreadsheet"):
        read_sheet(path)


@pytest.mark.parametrize(
    ("content", "decimal", "values"),
    [
        ("a;b\nx;1,234\ny;0,5\n", None, [1.234, 0.5]),
        ("a;b\nx;1.234\ny;0.5\n", None, [1.234, 0.5]),
        ("a;b\nx;1.234,5\ny;7\n", None, [1234.5, 7]),
        ("a,b\nx,1.234\ny,7\n", None, [1.234, 7]),
        ('a,b\nx,"1,234.5"\ny,7\n', None, [1234.5, 7]),
        ("a;b\nx;1,234\ny;7\n", "comma", [1.234, 7]),
        ("a;b\nx;1,234\ny;7\n", "point", [1234, 7]),
        ("a;b\nx;1.234\ny;7\n", "comma", [1234, 7]),
    ],
)
def test_decimal_marks(read, content, decimal, values):
    assert list(read(content, decimal=decimal).numbers(1)) == values


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a;b\nx;7\ny;1,234\n", "line 3, column 'b': '1,234' .* --decimal"),
        ("a;b\nx;7\ny;1.234\n", "line 3, column 'b': '1.234' .* --decimal"),
        ('a,b\nx,0.5\ny,"1,234"\n', "line 3, column 'b': '1,234' .* --decimal"),
        ("a;b\nx;0.5\ny;0,5\n", "line 3, column 'b': '0,5' .* --decimal"),
        ("a,b\nx,0.5\ny,50%\n", "line 3, column 'b': '50%' is not a number"),
        ('a,b\n"x\nx",1\n\ny,1O\nz,2\n', "line 5, column 'b': '1O' is not a number"),
        ("a,b\nx,1\ny,-inf\n", "line 3, column 'b' is infinite"),
        ("a,b\nx,1\ny,1e999\n", "line 3, column 'b' is infinite"),
        ("a,b,c\nx,1,2\ny,1\nz,1,2\n", "line 3 ends at cell 2, not 3"),
        ("a,b\nx,1\ny,1,5\nz,2\n", "line 3 ends at cell 3, not 2"),
        ('a,b\nx,1\n"y,2\nz,3\n', "line 3 has a stray quote"),
        ("a,b,b\nx,1,2\n", "two columns named 'b'"),
        ("a,b\n", "no rows"),
        (" \n,,\n", "is empty"),
        ("a,b\n\0\1\2", "line 2 holds binary data"),
        ("solvent,20,40\nTHF,1.5,2\nDMF,3,1\n", "line 1 .* --header or --no-header"),
        ("0,1,2\n0.5,1,2\n0.7,2,1\n", "line 1 .* --header or --no-header"),
        ("1.5,2.x,3\n1,2,3\n4,5,6\n", "line 1 .* --header or --no-header"),
        ("3,2,2\n0.5,0.1,1,2\n0.7,0.2,2,1\n", "has 2 rows, but its first line promises 3"),
    ],
)
def test_refusals_name_the_place(read, content, message):
    with pytest.raises(InputError, match=f"table.csv.*{message}"):
        read(content).numbers(1)


@pytest.mark.parametrize(
    ("content", "options", "names", "rows"),
    [
        ("1.5,2,a>b\n2.5,1,b>a\n", {}, ["A1", "A2", "A3"], 2),
        ("red,1.5\nblue,2\n", {}, ["A1", "A2"], 2),
        (",,,a>b\n1,2,3,b>a\n4,5,6,b>a\n", {}, ["A1", "A2", "A3", "A4"], 3),
        ("age>30,ranking\n1,a>b\n", {}, ["age>30", "ranking"], 1),
        ("kind\nreal\nfake\n", {}, ["kind"], 2),
        ("city\nNew York\n", {}, ["city"], 1),
        ("solvent,20,40\nTHF,1.5,2\n", {"header": True}, ["solvent", "20", "40"], 1),
        ("in,in,out,out\na,b,c,d\n1,2,3,4\n5,6,7,8\n", {}, ["a", "b", "c", "d"], 2),
    ],
)
def test_finds_the_header(read, content, options, names, rows):
    sheet = read(content, **options)
    assert (sheet.names, len(sheet)) == (names, rows)


def test_a_typo_far_down_a_large_file_is_found(read):
    sheet = read("a,b\n" + "1,2\n" * 300_000 + "1,two\n")
    assert sheet.is_numeric(1)
    with pytest.raises(InputError, match="line 300002, column 'b'"):
        sheet.numbers(1)


def test_limits(read, monkeypatch):
    with pytest.raises(InputError, match="10,001 columns, and the limit is 10,000"):
        read("1," * 10_000 + "1\n")
    monkeypatch.setattr(records, "MAX_ROWS", 2)
    assert len(read(CLEAN)) == 2
    with pytest.raises(InputError, match="3 rows, and the limit is 2"):
        read(CLEAN + "x,1,2\n")


@pytest.mark.parametrize("seed", range(20))
def test_reading_undoes_writing(read, seed):
    rng = np.random.default_rng(seed)
    alphabet = list("=+-@'\"07a,;é \n")
    words = ["".join(rng.choice(alphabet, rng.integers(1, 6))).strip() for _ in range(30)]
    numbers = rng.normal(size=30) * 10.0 ** rng.integers(-30, 30, 30)
    sheet = read(csv_text(pd.DataFrame({"=id": words, "-x": numbers, "y": 1})))
    assert sheet.names == ["=id", "-x", "y"]
    assert list(sheet.text(0)) == words
    assert list(sheet.numbers(1)) == list(numbers)
