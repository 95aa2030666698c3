from matplotlib.figure import Figure
from paths import ROOT

from mlplr.report.recognition import is_own_figure, is_own_report_file


def test_released_figures_are_known_and_other_matplotlib_figures_are_not(tmp_path):
    released = [*ROOT.glob("results/**/*.svg"), *ROOT.glob("results/**/*.pdf")]
    assert released and all(map(is_own_figure, released))
    figure = Figure(figsize=(2, 2))
    figure.subplots().plot([1, 2])
    for name in ("f.svg", "f.pdf", "f.png"):
        figure.savefig(tmp_path / name, dpi=200)
        assert not is_own_figure(tmp_path / name)


def test_every_file_of_a_released_report_is_known():
    released = list((ROOT / "results" / "table3-report").iterdir())
    assert {path.suffix for path in released} == {".html", ".tex", ".svg", ".pdf"}
    assert all(map(is_own_report_file, released))
