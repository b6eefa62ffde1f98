"""One HTML page that opens offline. Only the template library inserts users' text."""

from base64 import b64encode
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from .. import __version__
from .._core.types import Array
from .._utils.files import replacing
from ..plotting import AuditDisplay
from ..review import Audit
from ._messages import SAID
from ._model import SavedModel
from ._reasons import Explainer
from ._writing import refuse_overwriting

_SHOWN, _EXPLAINED_ROWS = 12, 60


class Report:
    """False if no page was asked for. The name is checked before any work is done."""

    def __init__(self, path: str | None, title: str, *inputs: str) -> None:
        self._path, self._title = path or "", title
        if path is not None:
            if Path(path).suffix.lower() not in (".html", ".htm"):
                raise ValueError("--report needs a name that ends in .html.")
            if not Path(path).parent.is_dir():
                raise ValueError(f"The folder of --report {path} does not exist.")
            refuse_overwriting(path, *inputs)

    def __bool__(self) -> bool:
        return bool(self._path)

    def write(
        self,
        read: Sequence[str],
        figures: Sequence[str],
        audit: Audit | None = None,
        ranking: tuple[Array, Array] | None = None,
        **tables: Any,
    ) -> None:
        """``ranking`` is the rows' label codes and scores."""
        from jinja2 import Environment, PackageLoader
        from matplotlib.figure import Figure

        figure, picture = Figure(figsize=(7, 3.8), layout="constrained"), BytesIO()
        if audit is not None:
            AuditDisplay.from_audit(audit, ax=figure.subplots())
        elif ranking is not None:
            _draw_finds(figure.subplots(), *ranking)
        figure.savefig(picture, format="svg", metadata={"Date": None})
        pages = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
        page = pages.get_template("report.html").render(
            title=self._title,
            version=__version__,
            read=read,
            figures=figures,
            curve=figure.axes and b64encode(picture.getvalue()).decode(),
            warnings=SAID.get([]),
            **tables,
        )
        with replacing(self._path) as stream:
            stream.write(page.encode(errors="backslashreplace"))


def _draw_finds(ax: Any, codes: Array, scores: Array) -> None:
    finds = np.r_[
        0, (codes == codes.max())[np.argsort(-scores, kind="stable")].cumsum()
    ]
    depths = np.unique(np.linspace(0, len(codes), 400).astype(int))
    ax.plot(depths, finds[depths], label="From the top of the list")
    ax.plot(depths[[0, -1]], finds[[0, -1]], "--", color="grey", label="At random")
    ax.set(xlabel="Rows checked", ylabel="Known positives found")
    ax.legend(loc="lower right")


def telling_columns(saved: SavedModel, X: Any) -> list[tuple[str, float]]:
    """Columns by their mean absolute contribution, as a share of all columns'."""
    explainer = Explainer(saved)
    explainer.notice(X)
    rows = np.random.default_rng(0).permutation(len(X))[:_EXPLAINED_ROWS]
    sizes = np.abs(explainer.contributions(X.take(rows))).mean(axis=0)
    order = np.argsort(-sizes, kind="stable")[:_SHOWN]
    return [(X.column_names[k], sizes[k] / (sizes.sum() or 1)) for k in order]


def suspect_labels(
    codes: Array, scores: Array, lines: Array, ids: Sequence[Any]
) -> list[tuple[int, str, str, float]]:
    """The labelled rows that rank most against their labels, with their places."""
    place = (scores.argsort().argsort() + 0.5) / len(scores)
    doubt = np.where(codes > 0, 1 - place, place) * (codes != 0)
    return [
        (
            int(lines[row]),
            ", ".join(str(column[row]) for column in ids),
            "positive" if codes[row] > 0 else "negative",
            float(place[row]),
        )
        for row in np.argsort(-doubt, kind="stable")[:_SHOWN].tolist()
        if doubt[row] > 0.5
    ]
