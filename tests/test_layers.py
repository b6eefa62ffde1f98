"""Imports point downward only, and no layer needs another's extra."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import sklearn_wauc

ROOT = Path(sklearn_wauc.__file__).parent
CORE, CONTRACTS, TOOLS, FRONT = range(4)
EXTRAS = {
    "cli": {"matplotlib", "openpyxl", "pyarrow", "tqdm"},
    "persistence": {"skops"},
    "plotting": {"matplotlib"},
    "neural": {"torch"},
    "distributed": {"dask"},
    "__main__": set(),
}
LAYERS = {
    "_core": CORE,
    **dict.fromkeys(["_estimators", "datasets", "model_selection"], TOOLS),
    **dict.fromkeys(["recommendation", "__init__"], TOOLS),
    **dict.fromkeys(EXTRAS, FRONT),
}
REQUIRED = {"numpy", "scipy", "joblib", "threadpoolctl", *sys.stdlib_module_names}


def imports(path):
    package = ".".join(path.relative_to(ROOT.parent).parts[:-1])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from ([*module.split("."), alias.name] for alias in node.names)


def test_imports_point_downward():
    for path in ROOT.rglob("*.py"):
        home = path.relative_to(ROOT).parts[0].removesuffix(".py")
        layer = LAYERS.get(home, CONTRACTS)
        for top, *rest in imports(path):
            if top == "sklearn_wauc":
                exported = rest[0] in sklearn_wauc._HOMES
                assert LAYERS.get(rest[0], TOOLS if exported else CONTRACTS) <= layer, (
                    path
                )
            elif top == "sklearn":
                assert layer > CORE, path
                private = any(part.startswith("_") for part in rest)
                assert home == "_sklearn" or not private, path
            else:
                assert top in REQUIRED | EXTRAS.get(home, set()), path


WITHOUT_EXTRAS = """
import sys, sklearn_wauc
assert "sklearn" not in sys.modules

class Absent:
    def find_spec(name, *_):
        if name in "dask matplotlib openpyxl pandas pyarrow skops torch tqdm".split():
            raise ModuleNotFoundError(name=name)

sys.meta_path.insert(0, Absent)
from sklearn_wauc import *
from sklearn_wauc.cli import _demo, main
X, y = datasets.make_gaussian_ranking(100)
model = WSAUC().fit(X, y)
main(["score", "model", "data"])
for job in (
    lambda: persistence.load_model("model"),
    lambda: plotting.WeakRocDisplay.from_estimator(model, X, y),
    lambda: sklearn_wauc.distributed,
    lambda: sklearn_wauc.neural,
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
    for line, extra in zip(lines, ["cli", "cli", "plot", "dask", "torch"], strict=True):
        assert f"Install the extra '{extra}'" in line
