"""AutoEventAUC: a ranker of entities, learnt from an event log and dated cases."""

from dataclasses import field
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from .._base import AUTO, COUNT, Estimator, shared_docs, with_parameters
from .._core.types import Array
from .._evaluation import percentiles_of
from .._logs import (
    LOG_CONSTRAINTS,
    SPAN,
    Task,
    history_at,
    log_for,
    make_task,
    read_log,
    rows_today,
    task_to_judge,
)
from .._tables import TableEncoder, as_table
from .._utils.sklearn_private import HasMethods
from ..metrics import weak_auc_score
from .auto import AutoAUC

_SHOWN = "held_out_auc_", "held_out_interval_", "periods_"


@shared_docs
@with_parameters
class AutoEventAUC(Estimator):
    """Rank the entities of an event log by their chance of a case within the horizon.

    A *case* is the outcome to predict, such as a fraud or a failure. The estimator
    picks past dates as *cut-offs* and builds one training row per entity and cut-off.
    The features summarise the entity's events up to the cut-off. The label says whether
    it had a case within the horizon after it. See :doc:`/event_logs`.

    Parameters
    ----------
    estimator : estimator, default=None
        The model to fit on those rows, by default :class:`AutoAUC`. Any other ranker or
        classifier is wrapped as the only member of an :class:`AutoAUC`.
    $log_columns
    $log_rows
    until_case : bool, default=False
        Whether to stop ranking an entity after its first case. If True, `rank` needs
        ``cases``.
    $log_reading
    max_rows : int, "auto" or None, default="auto"
        The number of training rows above which the negatives are subsampled, and given
        larger sample weights to compensate. ``"auto"`` is six times the number of
        positives, clipped to between 15,000 and 200,000.
    random_state : int, RandomState or None, default=0
        Seeds the subsampling and the default estimator.

    Attributes
    ----------
    held_out_auc_ : float
        The forecast AUC: the mean over the latest periods, each scored by a model
        fitted only on the outcomes that were known at its start.
    $figure_attributes
    findings_ : list of dict
        Problems that fitting detected in the data and adjusted for. Each dict has a
        ``kind``, a ``column`` and a ``message``.
    cut_offs_ : ndarray
        The cut-offs used for training.
    estimator_ : AutoAUC
        The fitted ranker. Its ``feature_names_in_`` lists the features that were built
        from the log.

    Examples
    --------
    >>> from sklearn_wauc import AutoEventAUC, datasets
    >>> events, cases, accounts = datasets.make_event_log(300, random_state=0)
    >>> model = AutoEventAUC(entity="account", time="at", horizon="30d")
    >>> model.fit(events, cases, entities=accounts).held_out_auc_ > 0.6
    True
    >>> list(model.rank(events, entities=accounts))
    ['account', 'score', 'percentile']
    """

    _constraints = LOG_CONSTRAINTS | {
        "estimator": [HasMethods("fit"), None],
        "every": SPAN,
        "quiet": [*SPAN, None],
        "until_case": ["boolean"],
        "max_rows": [COUNT, AUTO, None],
    }

    estimator: Any = field(default=None, kw_only=False)
    entity: str = "entity"
    time: str = "time"
    horizon: Any = None
    every: Any = "auto"
    quiet: Any = None
    until_case: bool = False
    earlier_cases: bool = False
    encoder: Any = None
    max_rows: int | str | None = "auto"
    random_state: Any = 0

    @shared_docs
    def fit(
        self,
        events: Any,
        outcomes: Any,
        *,
        entities: Any = None,
        cases: Any = None,
        as_of: Any = None,
    ) -> Self:
        """Learn to predict which entities have a case within the horizon.

        If fitting fails, any previously fitted model is kept.

        Parameters
        ----------
        $events
        outcomes : data frame or list of dicts
            The entity and time of each case. If the table has a column ``label``, its
            rows are instead your own cut-offs, labelled 1 (positive), -1 (negative) or
            0 (unlabeled). `earlier_cases` then needs ``cases``.
        $log_tables
        $as_of

        Returns
        -------
        self
            The fitted estimator. It stores no events and no entity ids.
        """
        with self._transaction(afresh=True):
            log = read_log(events, self.entity, self.time, self.encoder)
            fit_task(
                self,
                make_task(self, log, outcomes, entities, as_of, cases),
            )
        return self

    @shared_docs
    def decision_function(
        self, events: Any, *, at: Any, entities: Any = None, cases: Any = None
    ) -> Array:
        """Score entities at given cut-offs, using only the events up to each cut-off.

        Parameters
        ----------
        $events
        at : data frame or list of dicts
            The rows to score. Each gives an entity and a cut-off time.
        $log_tables

        Returns
        -------
        ndarray of shape (n_rows,)
            The scores. A higher score means that a case within the horizon is more
            likely.
        """
        table = self._table(events, at, entities, cases)
        return self.estimator_.decision_function(table)

    @shared_docs
    def probability(
        self, events: Any, *, at: Any, entities: Any = None, cases: Any = None
    ) -> Array:
        """Return each row's probability of a case within the horizon.

        Parameters
        ----------
        $events
        at : data frame or list of dicts
            The rows to score. Each gives an entity and a cut-off time.
        $log_tables

        Returns
        -------
        ndarray of shape (n_rows,)
            The probabilities, calibrated to the rate of cases at the recent training
            cut-offs.
        """
        table = self._table(events, at, entities, cases)
        return self.estimator_.probability(table)

    @shared_docs
    def percentile(
        self, events: Any, *, at: Any, entities: Any = None, cases: Any = None
    ) -> Array:
        """Return each row's percentile among the training rows, as in ``AutoAUC``.

        Parameters
        ----------
        $events
        at : data frame or list of dicts
            The rows to score. Each gives an entity and a cut-off time.
        $log_tables

        Returns
        -------
        ndarray of shape (n_rows,)
            The percentiles, from 0 to 100.
        """
        table = self._table(events, at, entities, cases)
        return self.estimator_.percentile(table)

    @shared_docs
    def rank(
        self, events: Any, *, entities: Any = None, cases: Any = None, as_of: Any = None
    ) -> Any:
        """Rank every entity that has appeared in the log by ``as_of``.

        With `quiet`, entities that have had no event for that long are left out. With
        `until_case`, entities that are listed in ``cases`` are left out.

        Parameters
        ----------
        $events
        $log_tables
        $as_of

        Returns
        -------
        data frame
            The entity, ``score`` and ``percentile``, sorted with the highest score
            first. The frame is of the same library as ``events``.
        """
        log, rows, columns = rows_today(self, events, entities, cases, as_of)
        scores = self.estimator_.decision_function(as_table(log.frame(columns)))
        order = np.argsort(-scores, kind="stable")
        found = {
            "score": scores[order],
            "percentile": percentiles_of(self.estimator_, scores[order]),
        }
        return log.table_of(rows.take(order), found)

    @shared_docs
    def score(
        self,
        events: Any,
        outcomes: Any,
        *,
        entities: Any = None,
        cases: Any = None,
        as_of: Any = None,
    ) -> float:
        """Return the AUC at the cut-offs after the last training horizon has ended.

        Parameters
        ----------
        $events
        outcomes : data frame or list of dicts
            As in `fit`.
        $log_tables
        $as_of

        Returns
        -------
        float
            The AUC. The training log itself has no such cut-offs, so for that log the
            result is `held_out_auc_`.
        """
        task, is_training = task_to_judge(
            self, events, outcomes, entities, cases, as_of
        )
        if is_training:
            return float(self.held_out_auc_)
        return weak_auc_score(
            task.snapshots.labels, self.estimator_.decision_function(task.table)
        )

    def _table(self, events: Any, at: Any, entities: Any, cases: Any) -> Any:
        log = log_for(self, events)
        return as_table(log.frame(history_at(self._history_, log, at, entities, cases)))


def fit_task(model: AutoEventAUC, task: Task) -> None:
    """Fit the model's estimator to the snapshots, and set its attributes."""
    ranker: Any = AutoAUC(random_state=model.random_state)
    if model.estimator is not None:
        waits = has_fit_parameter(model.estimator, "known_at")
        ranker = (
            clone(model.estimator)
            if waits
            else ranker.set_params(members=[model.estimator])
        )
    if isinstance(ranker.encoder, str):
        # Event counts grow with the log, which must not be mistaken for a change of
        # unit.
        numbers = [name for name, v in task.columns.items() if v.dtype != object]
        ranker.set_params(encoder=TableEncoder(numbers=numbers, check_units=False))
    ranker.fit(
        task.table, task.snapshots.labels, task.training_weights, **marks_of(task)
    )
    cut_offs, clock = np.unique(task.snapshots.rows.times), task.log.clock
    who = " with no case yet" * model.until_case
    ranker.findings_ = task.snapshots.findings + ranker.findings_
    ranker.held_out_basis_ += (
        f" A row is an entity{who} at a cut-off, and is positive if it has a case "
        f"within {clock.words(task.history.horizon)}."
    )
    model._set_fitted(
        {
            name: getattr(ranker, name)
            for name in (*_SHOWN, "findings_", "held_out_basis_")
        }
        | {
            "estimator_": ranker,
            "cut_offs_": clock.written(cut_offs),
            "_history_": task.history,
            "_known_until_": float(cut_offs[-1] + task.history.horizon),
        }
    )


def marks_of(task: Task) -> dict[str, Any]:
    """Return the keyword arguments that the ranker's ``fit`` needs for this task.

    ``groups`` is False because entities recur at later cut-offs, as they do in
    production. The folds need not keep an entity's rows together.
    """
    times, written = task.snapshots.rows.times, task.log.clock.written
    if not np.ptp(times):
        raise ValueError(
            "There is only one cut-off, so nothing can be forecast. Give a longer log, "
            "more cut-offs or a shorter horizon."
        )
    return {
        "time": written(times),
        "known_at": written(times + task.history.horizon),
        "groups": False,
    } | ({} if task.reviewed is None else {"reviewed": task.reviewed})
