"""HistoryEncoder: columns from each entity's events up to a cut-off."""

from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .._base import Estimator, shared_docs, with_parameters
from .._core.types import Array
from .._logs import (
    LOG_CONSTRAINTS,
    History,
    Source,
    entities_in,
    history_at,
    log_for,
    read_log,
)

_TABLES = {"events": True, "entities": True, "cases": True}


@shared_docs
@with_parameters
class HistoryEncoder(TransformerMixin, Estimator):
    """Describe each row, an entity at a cut-off, by its events up to then.

    X has the entity and the cut-off, as :func:`snapshots` makes them. The log comes as
    ``events``, which a pipeline routes as metadata. :doc:`/event_logs` lists the
    columns.

    Parameters
    ----------
    $log_columns
    $log_reading

    Attributes
    ----------
    sources_ : dict of str to str or None
        For each column that it makes, the column of the log or of the entities' table
        that it comes from, if any.

    Examples
    --------
    >>> from sklearn_wauc.events import HistoryEncoder
    >>> log = [{"entity": "a", "time": day} for day in (1, 12, 18, 25)]
    >>> at = [{"entity": "a", "time": 20}]
    >>> (row,) = HistoryEncoder(horizon=10).fit_transform(at, events=log)
    >>> row["events in the last 10 time units"], row["time units since the last event"]
    (2.0, 2.0)
    """

    _constraints = LOG_CONSTRAINTS

    entity: str = "entity"
    time: str = "time"
    horizon: Any = None
    earlier_cases: bool = False
    encoder: Any = None

    __metadata_request__fit = _TABLES
    __metadata_request__transform = _TABLES

    @shared_docs
    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        events: Any,
        entities: Any = None,
        cases: Any = None,
    ) -> Self:
        """Choose the columns, from no event later than the last cut-off of X.

        Parameters
        ----------
        X : data frame or list of dicts
            The rows: an entity and a cut-off each.
        y : None
            Ignored.
        $events
        $log_tables

        Returns
        -------
        self
            The fitted encoder. It holds no event and no id.
        """
        with self._transaction(afresh=True):
            log = read_log(events, self.entity, self.time, self.encoder)
            rows, span = (
                log.dated(Source.of(X, "X")),
                log.clock.span(self.horizon, "horizon"),
            )
            self._history_ = History.learn(
                log, rows, span, entities_in(entities), self.earlier_cases
            )
            self.sources_ = self._history_.sources(log)
        return self

    @shared_docs
    def transform(
        self, X: Any, *, events: Any, entities: Any = None, cases: Any = None
    ) -> Any:
        """Make the columns. No event after a row's cut-off has any say in them.

        Parameters
        ----------
        X : data frame or list of dicts
            The rows: an entity and a cut-off each.
        $events
        $log_tables

        Returns
        -------
        data frame
            Of the log's library, with a row for each of X. It has gaps, and any
            categories of the entities' table, so follow it with ``AutoAUC`` or
            ``TableEncoder``.
        """
        log = log_for(self, events)
        found = log.frame(history_at(self._history_, log, X, entities, cases))
        return (
            found.set_axis(X.index)
            if hasattr(X, "iloc") and hasattr(found, "iloc")
            else found
        )

    @shared_docs
    def fit_transform(self, X: Any, y: Any = None, **tables: Any) -> Any:
        """`fit`, and then `transform`.

        Parameters
        ----------
        X : data frame or list of dicts
            The rows: an entity and a cut-off each.
        y : None
            Ignored.
        **tables : data frames
            ``events``, and any ``entities`` and ``cases``.

        Returns
        -------
        data frame
            The columns.
        """
        return self.fit(X, **tables).transform(X, **tables)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Name the columns.

        Parameters
        ----------
        input_features : None
            Ignored.

        Returns
        -------
        ndarray of str
            Such as "refund events in the last 30 days".
        """
        check_is_fitted(self)
        return np.array(list(self.sources_), dtype=object)
