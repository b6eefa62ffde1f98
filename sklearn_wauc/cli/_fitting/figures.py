"""The lines in which ``fit`` says how well the model ranks, and what that omits."""

import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..._core.curves import auc
from ..._core.data import Fold
from ..._core.types import Array
from ..._labels import ComparedRows, compared_rows, periods_of, weighed_verdicts
from ..._tables import DATE
from ...inspection._shared import NamedAUC
from ...metrics._shared import observed_difference
from ...model_selection._shared import (
    by_period,
    forecast_of,
    forward_folds,
    interval_or_nan,
    read_times,
    units_of,
    warn_of_memorised_column,
)
from .._worklists.verdicts import Round
from .cross_validation import Judging
from .targets import two_sides

_LINE = "  {:<28}{: .3f}  ({:.3f} to {:.3f})".format
_BASELINE = "logistic regression, tuned"
_FOLDS = 5  # for a ranker that makes none of its own


class Figures(NamedTuple):
    """What ``fit`` has measured."""

    lines: list[str]
    held_out: Array | None = None
    #: As in `Facts`.
    aucs: Sequence[NamedAUC] = ()
    what: str = ""
    basis: str = ""


def figures_of(judging: Judging, n_folds: int | None) -> Figures:
    held_out, data = judging.built_in_scores(), judging.data
    is_whole = held_out is None or not np.isnan(held_out).any()
    if n_folds == 1:
        skipped = "With --folds 1, no AUC is measured."
        return Figures(
            _rounds(judging, None), held_out if is_whole else None, basis=skipped
        )
    splits = judging.splits(getattr(judging.ranker, "n_splits_", n_folds) or _FOLDS)
    if not (splits and is_whole):
        unit = ", in different groups" * ("groups" in data.marks)
        lack = f"Too few labels to cross-validate: each side needs three{unit}."
        return Figures([lack, *_rounds(judging, None)], basis=lack)
    held_out, judged = judging.held_out(splits), compared_rows(judging.labeled)
    what, target, periods = f"{judged.what} rows", judging.target, []
    if target.bag or target.set:
        what = two_sides(target, data.y)[1]
    if "time" in data.marks:
        aucs, how = _forecast(judging, judged), " as a forecast"
        remarks = [judging.ranker.held_out_basis_] if aucs else []
        periods = ["By period:", *map(_period, judging.ranker.periods_)]
    else:
        aucs = _shuffled(judging, judged, held_out, splits)
        how, remarks = f", over {len(splits)} folds", _remarks(judging, judged)
    lines = [f"AUC of {what}{how}, with its 95% interval:"]
    lines += [*(_LINE(*figure) for figure in aucs), *periods]
    lines += [part for remark in remarks for part in textwrap.wrap(remark, 88)]
    lines = lines * bool(aucs) + _rounds(judging, held_out)
    return Figures(lines, held_out, aucs, what, " ".join(remarks))


def _shuffled(
    judging: Judging, judged: ComparedRows, held_out: Array, splits: list[Fold]
) -> list[NamedAUC]:
    warn_of_memorised_column(judging.data.X, _sides(judging.codes), splits[-1])
    ours, baseline = map(judging.pooled, (held_out, judging.baseline(splits)))
    found = interval_or_nan(judged, ours)
    aucs = [
        (type(judging.ranker).__name__, *found),
        (_BASELINE, *interval_or_nan(judged, baseline)),
    ]
    if not np.isnan(found.low):
        aucs.append(("difference", *observed_difference(judged, ours, baseline)[:3]))
    return aucs


def _sides(codes: Array) -> Array:
    return 1 * (codes == codes.max()) - (codes == codes.min())


def _remarks(judging: Judging, judged: ComparedRows) -> list[str]:
    if judging.target.set:
        return []
    if judging.target.bag:
        return (
            [judged.basis.replace("rows", "bags")] if "unlabeled" in judged.what else []
        )
    remarks = [judging.ranker.held_out_basis_ if judging.data.votes else judged.basis]
    for name in judging.data.columns[DATE][:1]:
        remarks.append(
            "The folds mix earlier and later rows, so the figure leaves out how things "
            "change with time, and is likely too high for later rows. For a forecast, "
            f"give the rows' own date to --time, as in --time {name!r}."
        )
    return remarks


def _forecast(judging: Judging, judged: ComparedRows) -> list[NamedAUC]:
    ranker, data = judging.ranker, judging.data
    if np.isnan(ranker.held_out_auc_):
        return []  # the ranker has said why
    times = read_times(data.marks["time"], len(data.y))
    periods = periods_of(
        times.values, np.ones(len(data.y)), 4 if ranker.cv == "auto" else ranker.cv
    )
    folds = [
        fold
        for fold in forward_folds(
            periods, units_of(data.X, judging.codes + 1, data.marks.get("groups"))
        )
        if np.isin(
            [judging.codes.min(), judging.codes.max()], judging.codes[fold.train]
        ).all()
    ]
    warn_of_memorised_column(data.X, _sides(judging.codes), folds[-1])
    baseline = by_period(judged, judging.baseline(folds), periods, times)
    low, high = ranker.held_out_interval_
    return [
        (type(ranker).__name__, ranker.held_out_auc_, low, high),
        (_BASELINE, *forecast_of(baseline)),
    ]


def _period(record: dict[str, Any]) -> str:
    ends = record["start"], record["end"]
    is_dated = isinstance(ends[0], np.datetime64)
    span = " to ".join(str(end)[:10] if is_dated else f"{end:.15g}" for end in ends)
    sizes = "{n_rows:,} rows, {n_positives:,} positive".format(**record)
    if np.isnan(record["low"]):
        return f"  {span:<28} too few labels: {sizes}"
    return f"{_LINE(span, record['auc'], record['low'], record['high'])}  {sizes}"


def round_lines(rounds: list[Round]) -> list[str]:
    lines = [
        f"  {path} ({goal}): {found:,} of {checked:,} positive, {found / checked:.0%}"
        for path, goal, checked, found in rounds
    ]
    return ["Hit rate of each round:", *lines] if lines else []


def _rounds(judging: Judging, held_out: Array | None) -> list[str]:
    lines = round_lines(judging.data.rounds)
    verdicts = weighed_verdicts(judging.labeled)
    if (
        held_out is not None
        and verdicts
        and all(verdicts)
        and "reviewed" in judging.data.marks
    ):
        is_drawn = judging.labeled.chances is not None
        among = (
            "the unlabeled rows"
            if is_drawn
            else "those top rows, which are the hardest"
        )
        found = auc(held_out, verdicts[1], verdicts[0])
        lines.append(f"AUC on the verdicts alone: {found:.3f}, among {among}")
    return lines
