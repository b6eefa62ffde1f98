"""The lines in which ``fit`` says how well the model ranks, and what that omits."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..._evaluation import Evaluation
from .._worklists.verdicts import Round

_LINE = "  {:<28}{: .3f}  ({:.3f} to {:.3f})".format


def figure_line(name: str, auc: Sequence[float]) -> str:
    return _LINE(name, *auc).replace("(nan to nan)", "(too few labels for an interval)")


def evaluation_lines(name: str, evaluation: Evaluation) -> list[str]:
    basis = textwrap.wrap(evaluation.basis, 88)
    if np.isnan(evaluation.auc.estimate):
        return basis if evaluation.periods is None else []
    how = f", over {evaluation.n_splits} folds"
    periods = []
    if evaluation.periods is not None:
        how, periods = (
            " as a forecast",
            ["By period:", *map(_period, evaluation.periods)],
        )
    return [
        f"AUC of {evaluation.compares}{how}, with its 95% interval:",
        *(figure_line(*named) for named in evaluation.named_aucs(name).items()),
        *periods,
        *basis,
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


def verdict_lines(evaluation: Evaluation, are_drawn: bool) -> list[str]:
    if evaluation.verdict_auc is None or np.isnan(evaluation.auc.estimate):
        return []
    among = (
        "the unlabeled rows" if are_drawn else "those top rows, which are the hardest"
    )
    return [f"AUC on the verdicts alone: {evaluation.verdict_auc:.3f}, among {among}"]
