"""The lines in which ``fit`` says how well the model ranks, and what that omits."""

import textwrap
from typing import Any

import numpy as np

from .._core.curves import auc
from .._core.data import Fold
from .._core.types import Array
from .._labels import Judged, judged_by, periods_of, weighed_verdicts
from ..metrics._shared import judged_difference
from ..model_selection._shared import (
    by_period,
    forecast_of,
    forward_folds,
    interval_or_nan,
    read_times,
    units_of,
    warn_of_memorised_column,
)
from ..preprocessing._shared import DATE
from ._cross_validation import Judging
from ._targets import two_sides
from ._verdicts import Round

_LINE = "  {:<28}{: .3f}  ({:.3f} to {:.3f})".format
_BASELINE = "logistic regression, tuned"
_FOLDS = 5  # for a ranker that makes none of its own


def figures_of(judging: Judging, n_folds: int | None) -> tuple[Array | None, list[str]]:
    """The held-out scores if there are any, and the lines that report them."""
    held_out, data = judging.built_in_scores(), judging.data
    is_whole = held_out is None or not np.isnan(held_out).any()
    if n_folds == 1:
        return held_out if is_whole else None, _rounds(judging, None)
    splits = judging.splits(getattr(judging.ranker, "n_splits_", n_folds) or _FOLDS)
    if not (splits and is_whole):
        unit = ", in different groups" * ("groups" in data.marks)
        lack = f"Too few labels to cross-validate: each side needs three{unit}."
        return None, [lack, *_rounds(judging, None)]
    held_out, judged = judging.held_out(splits), judged_by(judging.labeled)
    if "time" in data.marks:
        lines = _forecast(judging, judged)
        remarks = [judging.ranker.held_out_basis_] if lines else []
    else:
        lines = _shuffled(judging, judged, held_out, splits)
        remarks = _remarks(judging, judged)
    lines += [part for remark in remarks for part in textwrap.wrap(remark, 88)]
    return held_out, lines + _rounds(judging, held_out)


def _shuffled(
    judging: Judging, judged: Judged, held_out: Array, splits: list[Fold]
) -> list[str]:
    codes, target = judging.codes, judging.target
    warn_of_memorised_column(judging.data.X, _sides(codes), splits[-1])
    ours, baseline = map(judging.pooled, (held_out, judging.baseline(splits)))
    what = (
        two_sides(target, judging.data.y)[1]
        if target.bag or target.set
        else f"{judged.what} rows"
    )
    found = interval_or_nan(judged, ours)
    lines = [
        f"AUC of {what}, over {len(splits)} folds, with its 95% interval:",
        _LINE(type(judging.ranker).__name__, *found),
        _LINE(_BASELINE, *interval_or_nan(judged, baseline)),
    ]
    if not np.isnan(found.low):
        lines.append(_LINE("difference", *judged_difference(judged, ours, baseline)))
    return lines


def _sides(codes: Array) -> Array:
    return 1 * (codes == codes.max()) - (codes == codes.min())


def _remarks(judging: Judging, judged: Judged) -> list[str]:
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


def _forecast(judging: Judging, judged: Judged) -> list[str]:
    ranker, data = judging.ranker, judging.data
    if np.isnan(ranker.held_out_auc_):
        return []  # the ranker has said why
    times = read_times(data.marks["time"], len(data.y))
    periods = periods_of(times.values, np.ones(len(data.y)), ranker.cv)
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
    return [
        f"AUC of {judged.what} rows as a forecast, with its 95% interval:",
        _LINE(type(ranker).__name__, ranker.held_out_auc_, *ranker.held_out_interval_),
        _LINE(_BASELINE, *forecast_of(baseline)),
        "By period:",
        *map(_period, ranker.periods_),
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
