"""What ``batch.fit`` and ``batch.evaluate`` return."""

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
        Its figures. For several classes, the AUC is their mean.
    classes : list of dict
        For several classes, each ``class`` with its ``n_labelled`` and its ``auc``.
    n_rows : int
        The rows of the table.
    sizes : dict of str to int
        The rows, or bags, with each kind of label.
    description : list of str
        In words, what was read.
    rounds : list of named tuples
        For each ``worklist``, its ``goal``, ``n_checked`` and ``n_found``.
    findings : list of dict
        What fitting found and allowed for, as in the model's ``findings_``.
    comparison : Comparison or None
        From :func:`evaluate` with ``against``, ``by``, ``time``, ``value`` or ``top``.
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
    #: For the report: its contents but for the figures, and the files' names.
    _contents: Callable[[], ReportContents] = field(repr=False)
    _sources: Sequence[str] = field(repr=False)
    #: The arguments of a ROC curve, if there is one ranking.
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
            With it, add :func:`~sklearn_wauc.inspection.rank_intervals` from so many
            refits.
        top : int, default=100
            For those, the length of the list that each row has a chance of being in.

        Returns
        -------
        pyarrow.Table
            The ids, ``rank`` among all rows, the rank of a ``candidate`` among the
            unlabeled ones, the label if it is ``known``, and ``score``.
        """
        if self._candidates is None:
            raise ValueError(
                "--candidates is for a fit to a table. For a log, use 'score'."
            )
        return self._candidates(n_resamples, top)

    @speaking_flags
    def report(self, warnings: Sequence[str] = ()) -> Report:
        """Make the page of ``--report``.

        Parameters
        ----------
        warnings : list of str, default=()
            Sentences to show near its top.

        Returns
        -------
        Report
            It shows in a notebook, and has ``save(path)``.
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
        """Draw the ROC curve of :func:`evaluate`, or its comparison.

        Parameters
        ----------
        path : str or path-like
            A name that ends in .png, .svg or .pdf.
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
    """To name a row: by its file if there are several, its line and its ids."""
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
