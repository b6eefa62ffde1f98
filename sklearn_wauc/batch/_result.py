"""The result type of ``batch.fit`` and ``batch.evaluate``."""

import os
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from typing import Any

from .._evaluation import Comparison, Evaluation
from .._files import Chunk, Table
from .._labels import last_step
from .._reports import Report, ReportContents, figures_of, page_of, rendered
from .._utils.files import replacing
from .._utils.findings import Finding
from .._utils.wording import speaking_flags
from ..plotting import ComparisonDisplay, WeakRocDisplay
from ._verdicts import Round


@dataclass(frozen=True, eq=False)
class Result:
    """A model, and how well it ranks a table.

    Attributes
    ----------
    model : estimator
        The fitted model, which :func:`~sklearn_wauc.persistence.save_model` saves.
    evaluation : Evaluation
        The AUC and its confidence interval. For several classes, the AUC is their mean.
    classes : list of dict
        For several classes, a dict for each, with its name (``class``), its number of
        labelled rows (``n_labelled``) and its ``auc``.
    n_rows : int
        The number of rows in the table.
    sizes : dict of str to int
        The number of rows, or of bags, with each kind of label.
    description : list of str
        Lines of text that describe the labels and columns that were read.
    rounds : list of named tuples
        For each ``worklist``, its ``goal``, the number of rows checked (``n_checked``)
        and the number of positives among them (``n_found``).
    findings : list of dict
        What fitting detected in the data and corrected for, as in the model's
        ``findings_``.
    comparison : Comparison or None
        The comparison that :func:`evaluate` makes if it is given ``against``, ``by``,
        ``time``, ``value`` or ``top``.
    """

    model: Any
    evaluation: Evaluation
    classes: list[dict[str, Any]]
    n_rows: int
    sizes: dict[str, int]
    description: list[str]
    rounds: Sequence[Round] = ()
    findings: Sequence[Finding] = ()
    _: KW_ONLY
    comparison: Comparison | None = None
    #: Inputs of the report: a function that builds all of its contents except the AUCs,
    #: and lines that name the source files.
    _contents: Callable[[], ReportContents] = field(repr=False)
    _sources: Sequence[str] = field(repr=False)
    #: The arguments for drawing a ROC curve, if there is a single ranking.
    _curve: dict[str, Any] | None = field(default=None, repr=False)
    _candidates: Callable[[int | None, int], Any] | None = field(
        default=None, repr=False
    )

    @speaking_flags
    def candidates(self, *, n_resamples: int | None = None, top: int = 100) -> Any:
        """Rank the rows of :func:`fit` by held-out scores, as ``--candidates`` does.

        Parameters
        ----------
        n_resamples : int, default=None
            If it is given, refit the model this many times and add each row's
            :func:`~sklearn_wauc.inspection.rank_intervals`.
        top : int, default=100
            With ``n_resamples``, also add each row's chance of being among this many
            highest rows.

        Returns
        -------
        pyarrow.Table
            The rows, highest first. The columns are the ids, ``rank`` (among all rows),
            ``candidate`` (the rank among unlabeled rows), ``known`` (the label, if
            there is one) and ``score``.
        """
        if self._candidates is None:
            raise ValueError(
                "--candidates is for a fit to a table. For a log, use 'score'."
            )
        return self._candidates(n_resamples, top)

    @speaking_flags
    def report(self, warnings: Sequence[str] = ()) -> Report:
        """Build the HTML report that ``--report`` writes.

        Parameters
        ----------
        warnings : list of str, default=()
            Warnings to show near the top of the report.

        Returns
        -------
        Report
            The report. It displays in a notebook, and ``save(path)`` writes it to a
            file.
        """
        contents = self._contents()
        figures = figures_of(contents.ranker, self.evaluation)
        if self.classes and figures["aucs"]:
            mean = "mean of the classes", *self.evaluation.auc
            figures["aucs"] = [mean, *((c["class"], *c["auc"]) for c in self.classes)]
        said = [*(each["message"] for each in self.findings), *warnings]
        read = [*self._sources, *self.description]
        return rendered(page_of(replace(contents, **figures, warnings=said, read=read)))

    def save_plot(self, path: str | os.PathLike[str]) -> None:
        """Save a plot of the ROC curve from :func:`evaluate`, or of its comparison.

        Parameters
        ----------
        path : str or path-like
            The file to write. Its name ends in .png, .svg or .pdf.
        """
        from matplotlib.figure import Figure

        if self._curve is None:
            raise ValueError(
                "A plot needs one ranking of new rows. Choose it with --class."
            )
        figure = Figure(figsize=(5, 5), layout="constrained")
        name = type(last_step(self.model)).__name__
        if self.comparison is None:
            WeakRocDisplay.from_predictions(
                **self._curve, name=name, ax=figure.subplots()
            )
        else:
            ComparisonDisplay.from_comparison(self.comparison, ax=figure.subplots())
        with replacing(path) as stream:
            figure.savefig(stream, format=Path(path).suffix[1:].lower(), dpi=150)


def row_names(parts: Sequence[tuple[Table, Chunk]], ids: list[str]) -> dict[str, Any]:
    """Return the headings and the function with which a report identifies a row.

    A row is identified by its file (if there are several), its line and its ids.
    """
    heads = ["File"] * (len(parts) > 1) + [parts[0][0].unit.capitalize(), *ids]

    def name_row(row: int) -> list[str]:
        for table, rows in parts:
            if row < len(rows.lines):
                cells = [
                    str(rows.columns[table.find([name])[0]][row])
                    if table.has(name)
                    else ""
                    for name in ids
                ]
                return [table.source] * (len(parts) > 1) + [
                    str(rows.lines[row]),
                    *cells,
                ]
            row -= len(rows.lines)
        raise IndexError(row)

    return {"row_heads": heads, "name_row": name_row}
