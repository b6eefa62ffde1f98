import ast
import runpy
import subprocess
import sys
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
import pytest

import sklearn_wauc

EXAMPLES = sorted((Path(__file__).parents[1] / "examples").glob("*.py"))


def test_import_is_lazy():
    code = (
        "import sys, sklearn_wauc; assert 'sklearn' not in sys.modules; "
        "from sklearn_wauc import *; assert 'torch' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_core_imports_nothing_above_it():
    for path in (Path(sklearn_wauc.__file__).parent / "_core").rglob("*.py"):
        depth = len(path.parts) - path.parts.index("_core") - 1
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                assert node.level <= depth, path
                assert not (node.module or "").startswith("sklearn"), path


@pytest.mark.parametrize("script", EXAMPLES, ids=lambda path: path.stem)
def test_example_runs(script, capsys, monkeypatch):
    matplotlib.use("agg")
    monkeypatch.setattr(plt, "show", lambda: plt.close("all"))
    runpy.run_path(str(script), run_name="__main__")
    assert "AUC" in capsys.readouterr().out
