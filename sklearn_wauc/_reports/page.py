"""One HTML page that opens offline. Only the template library inserts users' text."""

import os
import warnings
from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from io import BytesIO
from typing import Any, NamedTuple

from .. import __version__
from .._utils.extras import needs_extra
from .._utils.files import replacing


class Section(NamedTuple):
    heading: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    #: A sentence under the heading.
    note: str = ""


class Panel(NamedTuple):
    """A column's curve."""

    title: str
    picture: str


@dataclass(frozen=True)
class Page:
    """In the order in which it is shown. Whatever is empty is left out."""

    title: str
    answer: Sequence[str] = ()
    warnings: Sequence[str] = ()
    figures: Sequence[Section] = ()
    finds: str = ""
    columns: Section | None = None
    panels: Sequence[Panel] = ()
    tables: Sequence[Section] = ()
    read: Sequence[str] = ()


class Report:
    """A page about a model, from :func:`report`. A notebook shows it.

    Parameters
    ----------
    html : str
        The whole page, which needs no other file.
    summary : str
        Its opening sentences.
    """

    def __init__(self, html: str, summary: str) -> None:
        self.html, self.summary = html, summary

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page, whole or not at all.

        Parameters
        ----------
        path : str or path-like
            The file, such as ``"model.html"``.
        """
        with replacing(path) as stream:
            stream.write(self.html.encode(errors="backslashreplace"))

    def _repr_html_(self) -> str:
        """In a frame, so that its styles and the notebook's stay apart."""
        size = "width: 100%; height: 48rem; border: 0"
        frame = f'<iframe title="Report" sandbox style="{size}"'
        return f'{frame} srcdoc="{escape(self.html)}"></iframe>'

    def __repr__(self) -> str:
        return f"<Report: {self.summary}>"


def rendered(page: Page) -> Report:
    with needs_extra("cli", "A report"):
        from jinja2 import Environment, PackageLoader
    pages = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
    html = pages.get_template("report.html").render(vars(page), version=__version__)
    return Report(html, " ".join(page.answer))


def picture_of(draw: Callable[[Any], Any], size: tuple[float, float] = (6, 3.4)) -> str:
    """What ``draw`` puts on some axes, as SVG in base 64."""
    with needs_extra("cli", "A report"):
        from matplotlib import rc_context
        from matplotlib.figure import Figure
    # Text stays text, so that the browser finds a font for any script.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "report"}):
        figure, stream = Figure(figsize=size, layout="constrained"), BytesIO()
        draw(ax := figure.subplots())
        ax.spines[["top", "right"]].set_visible(False)
        with warnings.catch_warnings():
            warnings.filterwarnings(
                "ignore", "Glyph .* missing|Matplotlib currently does not"
            )
            figure.savefig(stream, format="svg", metadata={"Date": None})
    return b64encode(stream.getvalue()).decode()
