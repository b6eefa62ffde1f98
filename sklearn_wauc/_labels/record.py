"""`Labels`: all that is known of the training labels, and of how they arose."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import ClassVar, Self, TypeVar

import numpy as np

from .._core.data import RowSet, join
from .._core.protocols import Supervision
from .._core.types import Array
from .._utils.findings import Finding
from .._utils.wording import either
from .codes import NEGATIVE, POSITIVE, classes_of, codes_of
from .corrections import SUPERVISED_WEIGHT, corrected_labels
from .judging import ComparedRows, compared_rows
from .origins import HeldOutRanker
from .periods import Times, periods_of
from .values import show_values

_A_REVIEW = 10  # picked negatives; set by hand


@dataclass(frozen=True)
class Labels:
    """Labels on rows. A subclass holds another kind, such as labels on bags.

    The estimators that blend ask only these methods: `supervision` for what to learn,
    `compared` for how to judge scores, and `per_case` for what counts as evidence.
    """

    #: The distinct values of y that have weight, lowest first, and each one's rows.
    values: Array
    sets: list[RowSet]
    n_rows: int
    _: KW_ONLY
    #: The user's ``sample_weight``.
    weights: Array | None = None
    #: The rows that a review refuted and confirmed. In ``sets`` they are unlabeled.
    verdicts: tuple[RowSet, RowSet] | None = None
    #: Each row's chance of having been reviewed, if some were drawn at random.
    chances: Array | None = None
    #: The distinct values of y, where ``values`` leaves out those of verdicts.
    all_values: Array | None = None
    #: For each row, the number of what flagged it; 0 if nothing did.
    channels: Array | None = None
    #: Whether the negatives look picked by a score, though not marked as reviewed.
    looks_picked: bool = False
    #: Above zero if positives and negatives alike look picked by a rule. It is the
    #: share of the score that then goes to ranking the positives over all other rows.
    pooled_share: float = 0.0
    #: When each row arose, and its period in a forecast; 0 is never forecast.
    times: Times | None = None
    periods: Array | None = None
    #: When each row's label became known, if the user said.
    known_at: Array | None = None
    #: Whether the times are a date column's, in which case they only judge the model.
    are_times_found: bool = False
    #: Whether the user said that no date is to be forecast along.
    is_timeless: bool = False
    #: The rows too recent for their outcomes to be in. They are in no set.
    open_rows: Array | None = None
    #: One number for the rows that are one piece of evidence, such as a customer's.
    groups: Array | None = None
    #: Why these labels can measure no AUC, if they cannot.
    no_auc_reason: str = ""
    #: What was found in the labels or their table, and allowed for.
    findings: tuple[Finding, ...] = ()

    #: Whether the sets are negative, unlabeled or positive, and not merely ordered.
    are_classes: ClassVar[bool] = True
    #: Whether a label is its row's own. Only then do many of them feed more trees.
    are_of_single_rows: ClassVar[bool] = True

    @property
    def classes(self) -> Array:
        """What ``predict`` can return."""
        if not self.are_classes:
            return np.array([NEGATIVE, POSITIVE])
        return classes_of(self.values if self.all_values is None else self.all_values)

    @property
    def is_marked(self) -> bool:
        """Whether it is known which rows were reviewed or flagged."""
        return self.verdicts is not None or self.channels is not None

    @property
    def codes(self) -> list[int]:
        """What each set is: `NEGATIVE`, `UNLABELED` or `POSITIVE`."""
        return codes_of(self.values)

    @property
    def row_codes(self) -> Array:
        """Each row's code; 0 for a row in no set."""
        codes = np.zeros(self.n_rows, dtype=int)
        for code, rows in zip(self.codes, self.sets, strict=True):
            codes[rows.rows] = code
        return codes

    @property
    def set_of_row(self) -> Array:
        """The number of each row's set; one more than the last for a row in none."""
        numbers = np.full(self.n_rows, len(self.sets))
        for number, rows in enumerate(self.sets):
            numbers[rows.rows] = number
        return numbers

    @property
    def known_shares(self) -> list[float | None]:
        """Each set's share of positives if the labels are right; unknown for U."""
        return [{NEGATIVE: 0.0, POSITIVE: 1.0}.get(code) for code in self.codes]

    @property
    def outer(self) -> list[RowSet]:
        """The lowest and the highest set."""
        return [self.sets[0], self.sets[-1]]

    @property
    def two_sides(self) -> list[RowSet]:
        """The low and the high rows, for a classifier that knows only two classes."""
        return self.outer

    @property
    def given_times(self) -> Times | None:
        """The times that the user gave. Only these change what is learnt."""
        return None if self.are_times_found else self.times

    @property
    def has_unmarked_finds(self) -> bool:
        """Whether a review that left many negatives must have found positives too."""
        is_large = self.verdicts is not None and len(self.verdicts[0]) >= _A_REVIEW
        return self.looks_picked and is_large

    def contrasts(self) -> list[list[RowSet]]:
        """The (low, high) cases by which to check the table for leaks and entities."""
        return [] if self.no_auc_reason else [self.per_case().two_sides]

    def case_scores(self, scores: Array) -> Array:
        """From the scores of single rows, scores that `compared` can judge."""
        return scores

    def units(self, rows: Array) -> Array:
        """The ids of what must be held out whole: here, of the rows themselves."""
        return rows

    def supervision(
        self,
        rank: HeldOutRanker | None = None,
        supervised_weight: float = SUPERVISED_WEIGHT,
        is_text: bool = False,
    ) -> Supervision:
        """What to learn. Only with ``rank`` can it correct for how the labels arose."""
        return corrected_labels(self, rank, supervised_weight, is_text)

    def compared(self) -> ComparedRows:
        """The rows whose AUC is reported."""
        return replace(compared_rows(self), groups=self.groups)

    def auc_of_rows(self, scores: Array) -> float:
        """The reported AUC, from scores of single rows, which may be NaN."""
        return float("nan") if self.no_auc_reason else self.compared().auc(scores)

    def per_case(self) -> "Labels":
        """The labels with one row for each independent piece of evidence."""
        return self

    def for_splitter(self) -> Array | None:
        """The y that a splitter in ``cv`` needs; ``None`` if the strata will do."""
        return None

    def with_times(self, times: Times, n_periods: int) -> Self:
        """The labels with the later half of the rows cut into periods to forecast."""
        cases = join(self.per_case().sets)
        weights = np.bincount(cases.rows, np.maximum(cases.mass, 1), self.n_rows)
        periods = periods_of(times.values, weights, n_periods)
        if self.open_rows is not None:
            periods[self.open_rows] = 0
        return replace(self, times=times, periods=periods)

    def case_times(self, times: Times) -> Times:
        """When each row's case could first be scored."""
        return times

    def noting(self, *findings: Finding) -> Self:
        return replace(self, findings=(*self.findings, *findings))

    def require_two(self) -> Self:
        """Refuse labels that leave nothing to rank."""
        if not self.sets:
            raise ValueError(
                "There is nothing to rank: y is empty or every sample_weight is zero. "
                "Give rows of two classes a positive weight."
            )
        if len(self.sets) == 1:
            lost = " of non-zero weight" if len(self.sets[0]) < self.n_rows else ""
            raise ValueError(
                either(
                    f"y holds only one class{lost}, {show_values(self.values)}, so "
                    "there are no pairs to rank. Give at least two of: positive "
                    "(+1), negative (-1) and unlabeled (0) rows. In "
                    "cross-validation, use fewer, stratified folds.",
                    "The rows all have one label, so there are no pairs to rank. "
                    "Give at least two of: positive, negative and unlabeled rows.",
                )
            )
        return self


AnyLabels = TypeVar("AnyLabels", bound=Labels)
