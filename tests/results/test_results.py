import pandas as pd
import pytest
from paths import FIXTURES

from mlplr import InputError, run_study
from mlplr.analysis.source import read_source
from mlplr.results.integrity import is_unverified
from mlplr.results.method_names import method_name, read_value, split_method_name
from mlplr.results.reading import read_results
from mlplr.results.schema import COLUMNS
from mlplr.results.store import ResultsStore

FIXTURE = FIXTURES / "results-1.csv"


@pytest.fixture
def copy(tmp_path):
    path = tmp_path / "results.csv"
    path.write_bytes(FIXTURE.read_bytes())
    return path


def test_a_released_file_opens_whole_and_takes_more_rows(copy):
    rows = read_results(copy)
    assert rows.shape == (12, len(COLUMNS))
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
        ResultsStore(copy)


@pytest.mark.parametrize("value", [3, 1e-05, True, None, "sum", "none", "a b,c", (64, 64), ()])
def test_a_setting_survives_its_name(value):
    assert split_method_name(method_name("M", {"x": value})) == ("M", {"x": value})


def test_values_from_the_command_line():
    assert [read_value(text) for text in ("64,64", "false", "top-weighted")] == [
        (64, 64),
        False,
        "top-weighted",
    ]


RELEASED = {"datasets": ["iris", "wine"], "methods": ["constant"], "folds": 3, "jobs": 1}
STUDY = RELEASED | {"methods": ["CA"]}


def test_a_released_file_is_not_touched_by_a_run_that_it_satisfies(copy):
    assert len(run_study(RELEASED, out=copy)) == 6
    assert copy.read_bytes() == FIXTURE.read_bytes()


def test_a_migration_that_fails_midway_leaves_the_old_file(copy, monkeypatch):
    def die(descriptor):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("os.fsync", die)
        run_study(STUDY, out=copy)
    assert copy.read_bytes() == FIXTURE.read_bytes()
    run_study(STUDY, out=copy)
    assert len(read_results(copy)) == 18


def test_columns_may_come_in_any_order_and_others_are_kept(copy):
    pd.read_csv(copy, dtype=str).iloc[:, ::-1].assign(note="007").to_csv(copy, index=False)
    assert read_results(copy)[list(COLUMNS)].equals(read_results(FIXTURE))
    run_study(STUDY, out=copy)
    assert read_results(copy)["note"].tolist() == ["007"] * 12 + [""] * 6


@pytest.mark.parametrize("decimals", [3, 9, {"tau": 2}])
def test_rounded_scores_are_computed_again_and_said_to_be(tmp_path, decimals, caplog):
    out = tmp_path / "results.csv"
    expected = run_study(STUDY, out=out).drop(columns="seconds")
    pd.read_csv(out).round(decimals).to_csv(out, index=False)
    with pytest.raises(InputError, match="--ignore seal"):
        read_source(out)
    assert read_source(out, ignore=["seal"]).scores.table.shape == (2, 1)
    with pytest.raises(InputError, match=r"--seed 0, not 1: choose another --out$"):
        run_study(STUDY, out=out, seed=1)
    assert run_study(STUDY, out=out).drop(columns="seconds").equals(expected)
    assert "rounded or changed" in caplog.text
    assert read_source(out).scores.notes == ()


def test_rounded_scores_of_a_released_file_are_computed_again(copy, caplog):
    pd.read_csv(copy).round(9).to_csv(copy, index=False)
    assert run_study(RELEASED, out=copy)["tau"].equals(run_study(RELEASED)["tau"])
    assert "rounded or changed" in caplog.text
    assert is_unverified(read_results(copy)).tolist() == [
        method != "constant" for method in read_results(copy)["method"]
    ]


@pytest.mark.parametrize(
    "save",
    [
        lambda rows, path: rows.to_csv(path, index=False, sep=";", decimal=","),
        lambda rows, path: rows.to_csv(path, index=False, decimal=","),
        lambda rows, path: rows.to_csv(path, index=False, sep="\t", encoding="utf-16"),
        lambda rows, path: rows.assign(note="é").to_csv(path, index=False, encoding="cp1252"),
        lambda rows, path: rows.assign(checksum="1.2E+15").to_csv(path, index=False),
        lambda rows, path: rows.drop(columns="libraries").to_csv(path, index=False),
    ],
)
def test_a_file_from_a_spreadsheet_is_known_and_never_offered_for_overwriting(copy, save):
    save(pd.read_csv(copy), copy)
    content = copy.read_bytes()
    with pytest.raises(InputError, match=r"a spreadsheet has saved again.*another --out$"):
        run_study(STUDY, out=copy)
    assert copy.read_bytes() == content


@pytest.mark.parametrize(("version", "rows"), [(1, 18), (2, 6)])
def test_a_released_study_file_runs(version, rows):
    assert len(run_study(FIXTURE.with_name(f"study-{version}.toml"))) == rows


@pytest.mark.parametrize("version", [2, 3])
def test_a_later_format_opens_whole_and_takes_more_rows(copy, version):
    copy.write_bytes(FIXTURE.with_name(f"results-{version}.csv").read_bytes())
    rows = read_results(copy)
    assert len(rows) == 6 and not is_unverified(rows).any()
    assert set(rows["alias"]) == {"", "Trees"} and rows["achieved"].notna().all()
    run_study(datasets=["iris"], methods=["LA"], folds=3, out=copy)
    grown = read_results(copy)
    assert len(grown) == 9 and grown.head(6).equals(rows)


def test_a_single_test_fold_of_format_3_can_be_paired():
    scores = read_source(FIXTURE.with_name("results-3.csv"), datasets=["held"]).scores
    lead = scores.paired("held").lead("forest", "constant")
    assert 0 < lead.low < lead.mean < lead.high
