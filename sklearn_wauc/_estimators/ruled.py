"""The base of a blend that rules of thumb can teach."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from .._base import shared_docs
from .._core.data import join, semi_supervised_terms
from .._core.protocols import Comparison
from .._core.types import Array
from .._engine import BlendRound, Problem
from .._labels import (
    UNLABELED,
    ComparedRows,
    Labels,
    check_same_length,
    check_weights,
    read_labels,
    weighed_verdicts,
)
from .._tables import VOTES, matched, names_of
from .blended import BlendedRanker
from .folded import Given
from .rule_columns import RuleColumns
from .rule_table import rule_table
from .rules import Poll, Taught

_AUDIT = "Check some random rows (review with the goal 'measure') to learn the AUC."
NO_LABELS = (
    "There are no labels, so there is no AUC. Agreement with the rules says only that "
    f"the table can tell where they vote, and not that they are right. {_AUDIT}"
)
ONLY_PICKED_VERDICTS = (
    "The only labels are verdicts on rows that a score picked, or too few random ones "
    "of either kind, so there is no AUC, and a backwards rule would not be found. "
    f"{_AUDIT}"
)


class RuledRanker(BlendedRanker):
    """Keeps the rules' columns from the encoder, and adds their votes to the scores."""

    _constraints = BlendedRanker._constraints | {"rules": ["array-like", None]}

    rules: Any
    _rule_columns_: RuleColumns | None = None

    @shared_docs
    def decision_function(self, X: Any) -> Array:
        """Score rows: the higher the score, the more likely a row is positive.

        $rows

        Returns
        -------
        ndarray of shape (n_samples,)
            Zero lies midway between the mean scores of the highest and the lowest
            training set.
        """
        check_is_fitted(self)
        if self._rule_columns_ is None:
            return super().decision_function(X)
        X = self._as_table(X)
        return super().decision_function(X) + self._rule_columns_.score(X)

    def _matched(self, X: Any) -> Any:
        if self._rule_columns_ is None:
            return super()._matched(X)
        others = self._rule_columns_.others
        is_named = self._rule_columns_.is_named and names_of(X)
        lacks_rules = X.shape[1] == len(others) and not is_named
        return X if lacks_rules else matched(self, X, others)

    def _polled(
        self, given: Given, meanings: Mapping[str, int]
    ) -> tuple[Given, Poll | None]:
        """Note a training table's columns, and take any rules off it."""
        X = self._table(given.X, reset=True)
        if self.rules is None or not len(self.rules):
            return given._replace(X=X), None
        weights = check_weights(given.sample_weight, X.shape[0])
        poll = Poll(X, self.rules, meanings, weights)
        if given.problem is None and meanings is VOTES:
            poll.check()
        return given._replace(X=poll.table, details=poll.details), poll

    def _teach(
        self,
        poll: Poll,
        problem: Problem,
        random: np.random.Generator,
        labelled: BlendRound | None = None,
        labels: Comparison | None = None,
    ) -> Taught:
        seed = int(random.integers(2**30))
        options = {"seed": seed, "n_jobs": self.n_jobs, "report": self._report}
        return poll.teach(problem, self.members, options, labelled, labels)

    def _keep_rules(
        self, poll: Poll | None, taught: Taught | None, labeled: Labels | None
    ) -> None:
        self.rules_: list[dict[str, Any]] | None = None
        self.rule_agreement_: float | None = None
        if poll is not None and taught is not None:
            self._rule_columns_, self.rule_agreement_ = taught.columns, taught.agreement
            self.rules_ = rule_table(poll, taught, labeled)

    def _with_votes(self, X: Any, scores: Array | None, taught: Taught) -> Array:
        """The training rows' scores. ``scores`` are the blend's, if they are known."""
        return (
            self._blend_scores(X) if scores is None else scores
        ) + taught.vote_scores


def has_no_labels(y: Any, given: Given) -> bool:
    if y is None:
        return True
    labeled = read_labels(y, given.sample_weight)
    check_same_length("X", given.X.shape[0], labeled.n_rows)
    return labeled.values.tolist() == [UNLABELED]


def has_only_verdicts(labeled: Labels) -> bool:
    if labeled.verdicts is None or labeled.looks_picked:
        return False
    reviewed = join(labeled.verdicts).rows
    return bool(np.isin(np.flatnonzero(labeled.row_codes), reviewed).all())


def labels_beside_rules(labeled: Labels, taught: Comparison) -> Comparison | None:
    """The labels that may judge the rules.

    Verdicts on the top of the rules' own list may not: there the rules look useless.
    """
    if not has_only_verdicts(labeled):
        return taught
    verdicts = weighed_verdicts(labeled) or []
    if labeled.chances is None or not all(verdicts):
        return None
    return Comparison(verdicts, semi_supervised_terms(2))


def remark_on_votes(taught: Taught, judged: ComparedRows) -> str:
    """For the basis of a held-out AUC."""
    scores = taught.fitted.problem.distinct.scatter(taught.without_votes)
    return (
        " It counts the rules' votes; in shuffled folds, a table without them gets "
        f"{judged.auc(scores):.3f}."
    )
