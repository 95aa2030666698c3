import ast
import subprocess
import sys
from pathlib import Path
from pkgutil import resolve_name

import pytest

import mlplr
from mlplr._stored import STORED_CLASSES, Stored

PACKAGE = Path(mlplr.__file__).parent
# The layers from the bottom up. A package may import itself and those on earlier lines.
LAYERS = [
    {"__version__", "errors", "_arrays", "_stored"},
    {"questions", "_names", "_jit"},
    {"io", "splitting"},
    {"rankings"},
    {"metrics", "preprocessing", "learners"},
    {"datasets", "rankers", "results"},
    {"models", "outputs", "analysis"},
    {"experiments", "report"},
    {"paper"},
    {"cli"},
]
LEVELS = {package: level for level, layer in enumerate(LAYERS) for package in layer}
MODULES = [
    path.relative_to(PACKAGE)
    for path in sorted(PACKAGE.rglob("*.py"))
    if not path.relative_to(PACKAGE).parts[0].startswith("__")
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
        package = Path(path.parts[0]).stem
        names = list(imported(path))
        used = {name.split(".")[1] for name in names if name.startswith("mlplr.")}
        for other in used - {package}:
            assert LEVELS[other] < LEVELS[package], f"{path} imports {other}"
        if package != "cli":
            assert not any(name.startswith(("click", "cloup")) for name in names), path


def test_an_init_file_only_re_exports():
    for path in PACKAGE.rglob("__init__.py"):
        nodes = ast.walk(ast.parse(path.read_bytes()))
        assert not any(isinstance(node, ast.FunctionDef | ast.ClassDef) for node in nodes), path


def test_every_stored_class_has_a_tag():
    tagged = {resolve_name(path) for path in STORED_CLASSES.values()}
    for name in mlplr.__all__:
        getattr(mlplr, name)
    assert tagged == set(Stored.__subclasses__())


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("mlplr.cli", {"numpy", "pandas", "numba", "sklearn", "matplotlib"}),
        ("mlplr.paper.tables", {"numba", "sklearn", "matplotlib"}),
        ("mlplr.rankers.mlp", {"sklearn.tree", "matplotlib"}),
    ],
)
def test_start_up_spares_the_heavy_libraries(module, heavy):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert module in loaded
    assert heavy.isdisjoint(loaded)
