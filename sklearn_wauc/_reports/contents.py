"""What a model's report is made from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from .._core.types import Array
from .._evaluation import Comparison, Evaluation
from .._labels import Labels

#: A name, an AUC and the ends of its interval.
NamedAUC = tuple[str, float, float, float]


@dataclass(frozen=True)
class ReportContents:
    #: The model inside any pipeline, for its periods and rules.
    ranker: Any
    #: Whether the rows are those of fitting, and so the scores are held-out ones.
    is_training: bool
    #: Each row's score, or NaN; and the labels, if they are those of rows.
    scores: Array | None = None
    labeled: Labels | None = None
    #: The model's, then those of any peers.
    aucs: Sequence[NamedAUC] = ()
    #: What those compare, and what would make them wrong.
    what: str = ""
    basis: str = ""
    effects: Sequence[dict[str, Any]] = ()
    #: Of each round of review: its name, its goal, and the rows checked and found.
    rounds: Sequence[tuple[str, str, int, int]] = ()
    #: What a user calls a row, in a cell for each of ``row_heads``.
    row_heads: Sequence[str] = ("Row",)
    name_row: Callable[[int], Sequence[str]] = lambda row: [str(row)]
    warnings: Sequence[str] = ()
    read: Sequence[str] = ()
    comparison: Comparison | None = None


def figures_of(ranker: Any, evaluation: Evaluation) -> dict[str, Any]:
    """The fields of `ReportContents` that an evaluation fills."""
    named = evaluation.named_aucs(type(ranker).__name__)
    return {
        "scores": evaluation.scores,
        "aucs": [(name, *auc) for name, auc in named.items()],
        "what": evaluation.compares,
        "basis": evaluation.basis,
    }
