"""Imports point downward, through front doors, and no layer needs another's extra."""

import ast
import re
import subprocess
import sys
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path

import pytest

import sklearn_wauc

ROOT = Path(sklearn_wauc.__file__).parent
#: Lowest first. A package imports only from the rows above its own.
LAYERS = [
    "_core.types _names",
    "_core.data",
    "_core.losses _core.curves _core.trees",
    "_core.protocols",
    "_core.linear _core.weak _core.streams _core.recommendation",
    "_utils exceptions losses",
    "_labels",
    "_evaluation",
    "metrics",
    "_base",
    "_tables",
    "_engine _files _folds _logs preprocessing",
    "_members datasets events model_selection recommendation review",
    "_auto",
    "_estimators",
    "__init__",
    "_reports",
    "inspection _migrations",
    "persistence plotting neural distributed",
    "batch",
    "cli",
    "__main__",
]
LEVEL = {name: level for level, row in enumerate(LAYERS) for name in row.split()}
EXTRAS = {
    "batch": {"matplotlib", "pyarrow"},
    "_migrations": {"pyarrow"},
    "_files": {
        "chardet",
        "pandas",
        "openpyxl",
        "pyarrow",
        "tqdm",
        "xlsxwriter",
    },
    "_members": {"lightgbm"},
    "datasets": {"pandas"},
    # Arrow only once it is given Arrow's arrays.
    "_tables": {
        "pyarrow",
        "diskcache",
        "huggingface_hub",
        "sentence_transformers",
        "tqdm",
        "transformers",
    },
    "_reports": {"jinja2", "matplotlib"},
    "persistence": {"skops"},
    "plotting": {"matplotlib"},
    "neural": {"torch"},
    "distributed": {"dask"},
}
REQUIRED = {
    "numpy",
    "scipy",
    "joblib",
    "narwhals",
    "dateutil",
    "threadpoolctl",
    *sys.stdlib_module_names,
}
#: Packages of independent modules, which have no front door.
OTHER_DOORS = "_utils.", "_estimators.", "_migrations.", "recommendation._"
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): path
    for path in sorted(ROOT.rglob("*.py"))
    if path != ROOT / "_core" / "__init__.py"
}


def package_of(module):
    return ".".join(module.split(".")[: 1 + module.startswith("_core")])


def nodes(module):
    return ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8")))


def imports(module):
    """Pairs of the module imported from, and the name taken."""
    package = f"sklearn_wauc.{module}".rpartition(".")[0]
    for node in nodes(module):
        if isinstance(node, ast.Import):
            yield from ((alias.name, "") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            yield from ((source, alias.name) for alias in node.names)


def test_imports_point_downward_through_front_doors():
    for module in MODULES:
        for source, name in imports(module):
            top, _, inner = source.partition(".")
            if top != "sklearn_wauc" or module == "__init__":
                continue
            inner = inner or (name if name in LEVEL else "__init__")
            if package_of(inner) != package_of(module):
                assert LEVEL[package_of(inner)] < LEVEL[package_of(module)], module
                assert inner in LEVEL or inner.startswith(OTHER_DOORS), (module, inner)
                assert not name.startswith("_") or name == "__version__", (module, name)


def test_the_command_line_uses_only_public_names():
    listed = (ROOT.parent / "doc" / "api.rst").read_text().split()
    for module in (name for name in MODULES if package_of(name) == "cli"):
        for source, name in imports(module):
            if source.startswith("sklearn_wauc") and not source.startswith(
                "sklearn_wauc.cli"
            ):
                public = import_module(source).__all__
                assert "._" not in source, (module, source)
                assert name in (*public, "batch", "__version__"), (module, name)
        for node in nodes(module):
            if isinstance(node, ast.Attribute):
                assert not re.match("_(?!_|asdict)", node.attr), (module, node.attr)
                if getattr(node.value, "id", "") == "batch":
                    assert node.attr in listed, (module, node.attr)


def test_each_layer_imports_only_its_own_libraries():
    for module in MODULES:
        allowed = REQUIRED | EXTRAS.get(package_of(module), set()) | {"sklearn_wauc"}
        for source, name in imports(module):
            top, *rest = *source.split("."), name
            if top == "sklearn":
                assert not module.startswith("_core"), module
                private = any(part.startswith("_") for part in rest)
                assert module == "_utils.sklearn_private" or not private, module
            else:
                assert top in allowed, module


@pytest.mark.parametrize("package", ["distributed", "plotting"])
def test_front_end_touches_no_private_attribute_of_another_package(package):
    found = [n for m in MODULES if package_of(m) == package for n in nodes(m)]
    attributes = [node for node in found if isinstance(node, ast.Attribute)]
    defined = {node.name for node in found if isinstance(node, ast.FunctionDef)}
    defined |= {node.attr for node in attributes if isinstance(node.ctx, ast.Store)}
    private = {a.attr for a in attributes if a.attr[0] == "_" and a.attr[1] != "_"}
    assert private - defined <= {"_meta"}  # which is how Dask documents a frame's type


WITHOUT_EXTRAS = """
import sys, sklearn_wauc
assert "sklearn" not in sys.modules

ABSENT = "dask lightgbm matplotlib openpyxl pandas pyarrow skops torch tqdm"

class Absent:
    def find_spec(name, *_):
        if name in ABSENT.split():
            raise ModuleNotFoundError(name=name)

sys.meta_path.insert(0, Absent)
from sklearn_wauc import *
from sklearn_wauc.cli import main
from sklearn_wauc.cli import _demo
X, y = datasets.make_gaussian_ranking(100)
model = AutoAUC().fit(X, y)
main(["score", "model", "data"])
for job in (
    lambda: persistence.load_model("model"),
    lambda: plotting.WeakRocDisplay.from_estimator(model, X, y),
    lambda: sklearn_wauc.distributed,
    lambda: sklearn_wauc.neural,
    lambda: BoostedAUC().fit(X, y),
):
    try:
        job()
    except ImportError as error:
        print(error, file=sys.stderr)
"""


def test_without_the_extras_the_rest_works_and_each_is_named():
    done = subprocess.run([sys.executable, "-c", WITHOUT_EXTRAS], capture_output=True)
    lines = done.stderr.decode().splitlines()
    assert done.returncode == 0, lines
    for line, extra in zip(
        lines, ["cli", "cli", "plot", "dask", "torch", "trees"], strict=True
    ):
        assert f"Install the extra '{extra}'" in line
