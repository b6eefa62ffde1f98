"""Snapshots: which entities are ranked at which cut-offs, and their labels."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from .._core.types import Array
from .._tables import POINT
from .._utils.findings import Finding, finding
from .._utils.wording import setting
from .log import Dated, Log, Source
from .spans import DAY

LABEL = "label"
# Set by hand. Windows that overlap show each case from several distances.
_CUT_OFFS_PER_HORIZON, _MOST_CUT_OFFS = 2, 1000
_FEWEST_CUT_OFFS, _MANY_DUE = 8, 12
_ROWS_PER_POSITIVE, _FEW_ROWS, _MANY_ROWS = 6, 15_000, 200_000


@dataclass(frozen=True)
class Eligibility:
    """Who is ranked: each entity from its first event on, unless these end it."""

    log: Log
    #: The cases, if an entity's first one ends it; and the longest spell with no event.
    cases: Dated | None = None
    quiet: float | None = None

    @classmethod
    def of(cls, log: Log, cases: Dated | None, quiet: Any) -> "Eligibility":
        return cls(
            log, cases, None if quiet is None else log.clock.span(quiet, "quiet")
        )

    @cached_property
    def _first_case(self) -> Array:
        first = np.full(len(self.log.ids), np.inf)
        if self.cases is not None:
            np.minimum.at(first, *self.cases)
        return first

    @cached_property
    def _by_time(self) -> Dated:
        return self.log.events.take(np.argsort(self.log.events.times))

    def at(self, cut_off: float) -> Array:
        """The mask of the entities."""
        is_ranked = (self.log.first_seen <= cut_off) & (cut_off < self._first_case)
        if self.quiet is None:
            return is_ranked
        owners, times = self._by_time
        recent = slice(*times.searchsorted([cut_off - self.quiet, cut_off], "right"))
        return is_ranked & (np.bincount(owners[recent], minlength=len(is_ranked)) > 0)


@dataclass(frozen=True)
class Snapshots:
    rows: Dated
    labels: Array
    #: How many rows each stands for, if the negatives were thinned.
    weights: Array | None = None
    #: For the user's own rows, their places in that table.
    places: Array | None = None
    findings: list[Finding] = field(default_factory=list)

    def take(self, rows: Array) -> "Snapshots":
        weights, places = (
            v if v is None else v[rows] for v in (self.weights, self.places)
        )
        return Snapshots(self.rows.take(rows), self.labels[rows], weights, places)


def make_snapshots(
    who: Eligibility,
    cases: Dated,
    horizon: float,
    cut_offs: Array,
    max_rows: int | str | None,
    random: np.random.Generator,
) -> Snapshots:
    """Every positive is kept, and as many negatives as there is room for."""

    def split(cut_off: float) -> tuple[Array, Array]:
        is_due = (cut_off < cases.times) & (cases.times <= cut_off + horizon)
        has_case = np.bincount(cases.owners[is_due], minlength=len(who.log.ids)) > 0
        is_ranked = who.at(cut_off)
        return np.flatnonzero(is_ranked & has_case), np.flatnonzero(
            is_ranked & ~has_case
        )

    if not len(cut_offs):
        return Snapshots(cases.take(slice(0)), np.zeros(0, int))
    counts = np.array([[*map(len, split(cut_off))] for cut_off in cut_offs])
    is_lost, found = _lacks_records(counts, cut_offs, horizon), []
    if is_lost.any():
        first, last = map(who.log.clock.shown, cut_offs[is_lost][[0, -1]])
        message = (
            f"Almost no case follows the {is_lost.sum():,} cut-offs between {first} "
            f"and {last}, as if none were recorded then. So those cut-offs are left "
            "out of training and of the AUC."
        )
        found.append(finding("no cases", who.log.time, is_lost.mean(), message))
    cut_offs, (n_positive, n_negative) = (
        cut_offs[~is_lost],
        counts[~is_lost].sum(axis=0),
    )
    if isinstance(max_rows, str):
        max_rows = int(np.clip(_ROWS_PER_POSITIVE * n_positive, _FEW_ROWS, _MANY_ROWS))
    room = np.inf if max_rows is None else max(max_rows - n_positive, max_rows / 2)
    share, parts = min(room / max(n_negative, 1), 1), []
    for cut_off in cut_offs:
        positives, negatives = split(cut_off)
        kept = random.choice(negatives, int(np.ceil(share * len(negatives))), False)
        owners = np.sort(np.r_[positives, kept])
        is_positive = np.isin(owners, positives)
        weights = np.where(is_positive, 1, len(negatives) / max(len(kept), 1))
        parts.append((owners, np.full(len(owners), cut_off), is_positive, weights))
    owners, times, is_positive, weights = map(np.concatenate, zip(*parts, strict=True))
    labels = np.where(is_positive, 1, -1)
    return Snapshots(
        Dated(owners, times), labels, weights if share < 1 else None, None, found
    )


def _lacks_records(counts: Array, cut_offs: Array, horizon: float) -> Array:
    """The mask of the runs of cut-offs with a tenth of the many cases that are due."""
    positives, sizes = counts[:, 0], counts.sum(axis=1)
    if len(cut_offs) < 2 or not positives.any():
        return np.zeros(len(cut_offs), bool)
    due = sizes * positives.sum() / sizes[positives > 0].sum()
    is_low, overlap = positives <= due / 10, max(horizon / np.diff(cut_offs)[0], 1)
    runs = np.cumsum(~is_low)
    return is_low & (np.bincount(runs, due * is_low)[runs] > _MANY_DUE * overlap)


def choose_cut_offs(
    log: Log,
    cases: Dated,
    horizon: float,
    every: Any,
    today: float,
    after: float | None = None,
) -> Array:
    """Back from the last whose horizon has passed, as far as cases were recorded."""
    clock, start = log.clock, float(log.events.times.min())
    if today - horizon < start:
        raise ValueError(
            f"The horizon of {clock.words(horizon)} is longer than the log, which runs "
            f"from {clock.shown(start)} to {clock.shown(today)}. Shorten it, or give a "
            "longer log."
        )
    known = cases.times[(start < cases.times) & (cases.times <= today)]
    if not len(known):
        raise ValueError(
            f"No case lies within the log, from {clock.shown(start)} to "
            f"{clock.shown(today)}. Check the cases' dates."
        )
    # Before the first case and after the last, nobody may have been keeping the list.
    first = max(start, known.min() - horizon, start if after is None else after)
    if first > today - horizon or (
        after is not None and first > known.max() - horizon / 2
    ):
        return np.zeros(0)
    last = max(min(today - horizon, known.max() - horizon / 2), first)
    if isinstance(every, str) and every == "auto":
        step = min(horizon / _CUT_OFFS_PER_HORIZON, (last - first) / _FEWEST_CUT_OFFS)
        step = max(step, horizon / _FEWEST_CUT_OFFS, (last - first) / _MOST_CUT_OFFS)
        step = step // DAY * DAY if clock.are_dates and step > DAY else step
    else:
        step = clock.span(every, "every")
    if (last - first) / step > 10 * _MOST_CUT_OFFS:
        raise ValueError(
            f"With {every!r} for {setting('every')} there would be "
            f"{(last - first) / step:,.0f} cut-offs, and the limit is "
            f"{10 * _MOST_CUT_OFFS:,}. Give a longer one."
        )
    if clock.are_dates and step >= DAY and last // DAY * DAY >= first:
        last = last // DAY * DAY
    return last - step * np.arange((last - first) // step + 1)[::-1]


def given_snapshots(
    log: Log, source: Source, horizon: float, today: float
) -> Snapshots:
    """The user's own cut-offs and codes, without the open ones."""
    rows, column = log.dated(source), source.column(LABEL)
    codes, is_word, _ = column.numbers(POINT, is_truth=True)
    codes = np.nan_to_num(codes)
    for row in np.flatnonzero(is_word | ~np.isin(codes, [-1, 0, 1]))[:1]:
        raise ValueError(
            f"{source.name} holds {column.cell(row)} under {LABEL!r}. Write 1 for "
            "positive, -1 for negative and 0 for unlabeled. If its rows are dated "
            "cases, rename that column."
        )
    if (rows.owners < 0).mean() > 0.5:
        log.cases(source)  # which names some
    is_open, found = rows.times + horizon > today, []
    if is_open.all():
        raise ValueError(
            f"The horizon of every row ends after {log.clock.shown(today)}, so "
            "no label can be known yet. If they are known, give a later date "
            f"as {setting('as_of')}."
        )
    if is_open.any():
        message = (
            f"The horizon of {is_open.sum():,} rows ends after "
            f"{log.clock.shown(today)}. Their outcomes are not known yet, so they are "
            "left out of training and of the AUC. If they are known, give "
            f"a later date as {setting('as_of')}."
        )
        found.append(finding("open rows", log.time, is_open.mean(), message))
    if 2 * len(np.unique(rows.times)) > len(codes):
        message = (
            f"Since {source.name} has a column {LABEL!r}, its rows are taken for your "
            "own cut-offs. If they are dated cases, keep the confirmed ones, without "
            "that column."
        )
        found.append(finding("own cut-offs", LABEL, len(codes), message))
    kept = np.flatnonzero(~is_open)
    return Snapshots(rows.take(kept), codes[kept].astype(int), None, kept, found)
