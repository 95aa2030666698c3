import ast
import subprocess
import sys
from pathlib import Path

import pytest

import mlplr

PACKAGE = Path(mlplr.__file__).parent
BASE = {
    "arrays",
    "compiled",
    "errors",
    "files",
    "frames",
    "method_names",
    "metric_table",
    "notation",
    "questions",
    "rankings",
    "schema",
    "sheets",
    "splits",
}
MAY_IMPORT = {
    **dict.fromkeys([*BASE, "metrics", "datasets", "results"], BASE),
    "rankers": BASE | {"metrics"},
    "outputs": BASE | {"results"},
    "models": BASE | {"rankers", "predictions"},
    "predictions": BASE | {"rankers"},
    "experiments": BASE | {"metrics", "datasets", "rankers", "results", "outputs"},
    "analysis": BASE | {"results"},
    "report": BASE | {"results", "analysis", "datasets", "outputs"},
    "paper": BASE | {"results", "analysis", "report", "datasets", "experiments"},
}
MODULES = [
    path.relative_to(PACKAGE)
    for path in sorted(PACKAGE.rglob("*.py"))
    if not path.relative_to(PACKAGE).parts[0].startswith(("cli", "__"))
]


def imported(path):
    for node in ast.walk(ast.parse((PACKAGE / path).read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_point_one_way():
    assert MODULES
    for path in MODULES:
        layer, names = Path(path.parts[0]).stem, list(imported(path))
        used = {name.split(".")[1] for name in names if name.startswith("mlplr.")}
        assert used <= MAY_IMPORT[layer] | {layer, "__version__"}, path
        assert not any(name.startswith("click") for name in names), path


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("mlplr.cli", {"numpy", "pandas", "numba", "sklearn", "matplotlib"}),
        ("mlplr.paper.tables", {"numba", "sklearn", "matplotlib"}),
    ],
)
def test_start_up_spares_the_heavy_libraries(module, heavy):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert module in loaded
    assert heavy.isdisjoint(loaded)
