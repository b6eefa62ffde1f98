"""`Labels`: the training labels, and what is known about how they were obtained."""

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

_A_REVIEW = 10  # this many picked negatives imply a real review; set by hand


@dataclass(frozen=True)
class Labels:
    """Labels on rows. Subclasses hold other kinds, such as labels on bags.

    The ensemble estimators use three main methods: `supervision` gives the training
    objective, `compared` gives the rows that the AUC compares, and `per_case` gives the
    independent observations.
    """

    #: The distinct values of y with non-zero weight, lowest first, and the rows of
    #: each.
    values: Array
    sets: list[RowSet]
    n_rows: int
    _: KW_ONLY
    #: The user's ``sample_weight``.
    weights: Array | None = None
    #: The (refuted, confirmed) rows of a review. In ``sets`` they are unlabeled.
    verdicts: tuple[RowSet, RowSet] | None = None
    #: Each row's probability of being drawn for review, if some were drawn at random.
    chances: Array | None = None
    #: All distinct values of y, if ``values`` omits some that only verdicts have.
    all_values: Array | None = None
    #: The number of the channel that flagged each row, or 0 if none did.
    channels: Array | None = None
    #: Whether the negatives look picked by a score, though not marked as reviewed.
    looks_picked: bool = False
    #: Above zero if a rule seems to have picked both the positives and the negatives.
    #: It is then the hedge's ensemble weight.
    pooled_share: float = 0.0
    #: The time of each row, and its forecast period. Period 0 is only trained on.
    times: Times | None = None
    periods: Array | None = None
    #: When each row's label became known, if the user said.
    known_at: Array | None = None
    #: Whether the times come from a detected date column. Such times affect only the
    #: evaluation, not the training.
    are_times_found: bool = False
    #: Whether forecasting along a detected date column is off (``time=False``).
    is_timeless: bool = False
    #: The rows too recent for their outcomes to be known. They are in no set.
    open_rows: Array | None = None
    #: Each row's group number. The rows of a group, such as a customer, are dependent.
    groups: Array | None = None
    #: The reason why no AUC can be measured on these labels, or "" if one can.
    no_auc_reason: str = ""
    #: The problems that were detected in the labels or the table, and adjusted for.
    findings: tuple[Finding, ...] = ()

    #: Whether the sets are negative, unlabeled or positive, and not merely ordered.
    are_classes: ClassVar[bool] = True
    #: Whether each label describes its own row, rather than a bag or a set. Only then
    #: do many labels justify the larger tree models.
    are_of_single_rows: ClassVar[bool] = True

    @property
    def classes(self) -> Array:
        """The labels that ``predict`` can return."""
        if not self.are_classes:
            return np.array([NEGATIVE, POSITIVE])
        return classes_of(self.values if self.all_values is None else self.all_values)

    @property
    def is_marked(self) -> bool:
        """Whether it is known which rows were reviewed or flagged."""
        return self.verdicts is not None or self.channels is not None

    @property
    def codes(self) -> list[int]:
        """The code of each set: `NEGATIVE`, `UNLABELED` or `POSITIVE`."""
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
        """The index of each row's set, or ``len(sets)`` for a row in no set."""
        numbers = np.full(self.n_rows, len(self.sets))
        for number, rows in enumerate(self.sets):
            numbers[rows.rows] = number
        return numbers

    @property
    def known_shares(self) -> list[float | None]:
        """Each set's share of positives if the labels are right, or None for U."""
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
        """The times that the user passed. Only these affect training."""
        return None if self.are_times_found else self.times

    @property
    def has_unmarked_finds(self) -> bool:
        """Whether an unmarked review left enough negatives to imply positives too."""
        is_large = self.verdicts is not None and len(self.verdicts[0]) >= _A_REVIEW
        return self.looks_picked and is_large

    def contrasts(self) -> list[list[RowSet]]:
        """Return the (low, high) sets used to detect leaks and entity columns."""
        return [] if self.no_auc_reason else [self.per_case().two_sides]

    def case_scores(self, scores: Array) -> Array:
        """Convert row scores to the scores that `compared` evaluates."""
        return scores

    def units(self, rows: Array) -> Array:
        """Return the id of each row's unit, which a fold must not split.

        Here each row is its own unit.
        """
        return rows

    def supervision(
        self,
        rank: HeldOutRanker | None = None,
        supervised_weight: float = SUPERVISED_WEIGHT,
        is_text: bool = False,
    ) -> Supervision:
        """Return the training objective. Only with ``rank`` is it bias-corrected."""
        return corrected_labels(self, rank, supervised_weight, is_text)

    def compared(self) -> ComparedRows:
        """Return the rows on which the reported AUC is measured."""
        return replace(compared_rows(self), groups=self.groups)

    def auc_of_rows(self, scores: Array) -> float:
        """Return the reported AUC, given row scores that may contain NaN."""
        return float("nan") if self.no_auc_reason else self.compared().auc(scores)

    def per_case(self) -> "Labels":
        """Return the labels with one row for each independent observation."""
        return self

    def for_splitter(self) -> Array | None:
        """Return the y to pass to a ``cv`` splitter, or ``None`` to use the strata."""
        return None

    def with_times(self, times: Times, n_periods: int) -> Self:
        """Return the labels with the later half of the rows split into periods."""
        cases = join(self.per_case().sets)
        weights = np.bincount(cases.rows, np.maximum(cases.mass, 1), self.n_rows)
        periods = periods_of(times.values, weights, n_periods)
        if self.open_rows is not None:
            periods[self.open_rows] = 0
        return replace(self, times=times, periods=periods)

    def case_times(self, times: Times) -> Times:
        """Return the earliest time at which each row, or its bag, can be scored."""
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
