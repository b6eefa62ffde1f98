"""AutoEventAUC: from an event log and dated cases to a ranked list."""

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

    It cuts the log at past dates, describes each entity by its events up to then, and
    labels it by the horizon after. :doc:`/event_logs` has the details.

    Parameters
    ----------
    estimator : estimator, default=None
        What learns from those rows; by default :class:`AutoAUC`. Any other ranker or
        classifier becomes the only member of one.
    $log_columns
    $log_rows
    until_case : bool, default=False
        Whether an entity is no longer ranked after its first case. `rank` then needs
        ``cases``.
    $log_reading
    max_rows : int, "auto" or None, default="auto"
        Past so many rows, the negatives are thinned and weigh more. ``"auto"`` is six
        for each positive, from 15,000 to 200,000.
    random_state : int, RandomState or None, default=0
        Seeds the thinning, and the default estimator.

    Attributes
    ----------
    held_out_auc_ : float
        A forecast: the mean AUC of the latest periods, each by a model that knew only
        the outcomes of its start.
    $figure_attributes
    findings_ : list of dict
        What fitting found and allowed for: each ``kind``, ``column`` and ``message``.
    cut_offs_ : ndarray
        Those of training.
    estimator_ : AutoAUC
        The model of the histories, whose columns are its ``feature_names_in_``.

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
        """Learn who has a case within the horizon. A failure keeps an earlier model.

        Parameters
        ----------
        $events
        outcomes : data frame or list of dicts
            The entity and time of each case. With a column ``label`` they are your own
            cut-offs instead, coded 1, -1 or 0; `earlier_cases` then needs ``cases``.
        $log_tables
        $as_of

        Returns
        -------
        self
            The fitted estimator. It holds no event and no id.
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
        """Score entities at cut-offs, each by its events up to then.

        Parameters
        ----------
        $events
        at : data frame or list of dicts
            The rows to score: an entity and a time each.
        $log_tables

        Returns
        -------
        ndarray of shape (n_rows,)
            The higher, the more likely a case within the horizon.
        """
        table = self._table(events, at, entities, cases)
        return self.estimator_.decision_function(table)

    @shared_docs
    def probability(
        self, events: Any, *, at: Any, entities: Any = None, cases: Any = None
    ) -> Array:
        """Return each row's chance of a case within the horizon.

        Parameters
        ----------
        $events
        at : data frame or list of dicts
            The rows to score: an entity and a time each.
        $log_tables

        Returns
        -------
        ndarray of shape (n_rows,)
            From 0 to 1, at the rate of cases of the recent cut-offs of training.
        """
        table = self._table(events, at, entities, cases)
        return self.estimator_.probability(table)

    @shared_docs
    def percentile(
        self, events: Any, *, at: Any, entities: Any = None, cases: Any = None
    ) -> Array:
        """Return each row's place among the training rows, as in ``AutoAUC``.

        Parameters
        ----------
        $events
        at : data frame or list of dicts
            The rows to score: an entity and a time each.
        $log_tables

        Returns
        -------
        ndarray of shape (n_rows,)
            From 0 to 100.
        """
        table = self._table(events, at, entities, cases)
        return self.estimator_.percentile(table)

    @shared_docs
    def rank(
        self, events: Any, *, entities: Any = None, cases: Any = None, as_of: Any = None
    ) -> Any:
        """Rank every entity that has been seen by today.

        With `quiet`, those that have been silent for so long are left out. With
        `until_case`, so are those that ``cases`` lists.

        Parameters
        ----------
        $events
        $log_tables
        $as_of

        Returns
        -------
        data frame
            Of the log's library: the entity, ``score`` and ``percentile``, highest
            first.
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
        """Return the AUC at the cut-offs that follow the last horizon of training.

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
            For the very log of training, which has no such cut-off, `held_out_auc_`.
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
        # Counts grow with the log, which is no change of unit.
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
    """Entities come back at later cut-offs, as in use, so they are no groups."""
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
