"""``--each``: a ranking for every class of the label column."""

import textwrap
from typing import Any

import numpy as np

from ..._core.types import Array
from ..._labels import read_outcomes, show_values
from ..._tables import value_key
from ...inspection._shared import NamedAUC
from ...metrics import auc_interval

COMPARED = "each class against the others"
_LINE = "  {:<28}{: .3f}  ({:.3f} to {:.3f})  {:,} labelled".format


def codes_of_classes(model: Any, y: Array) -> Array:
    """A column of label codes for each of the model's classes."""
    spelt = {value_key(str(name)): name for name in model.classes_.tolist()}
    names = {name: name and str(spelt.get(value_key(name), name)) for name in set(y)}
    respelt = np.array([names[name] for name in y], dtype=object)
    return read_outcomes(respelt).codes_for(model.classes_.astype(str), are_named=True)


def find_class(model: Any, name: str) -> int:
    keys = [value_key(str(known)) for known in model.classes_]
    if value_key(name) not in keys:
        known = show_values(model.classes_, 30)
        raise ValueError(f"--class {name!r} is none of the model's: {known}.")
    return keys.index(value_key(name))


def held_out_lines(model: Any, y: Array) -> list[str]:
    """What ``fit`` prints."""
    lines, rankers = [], [each for each in model.estimators_ if each is not None]
    if rankers[0].rules_:
        agreement = np.nanmean([each.rule_agreement_ for each in rankers])
        lines = [f"Mean agreement with the rules, on held-out rows: {agreement:.3f}"]
    if not np.isnan(model.held_out_auc_):
        figures = np.c_[model.held_out_aucs_, model.held_out_intervals_]
        lines += [f"Held-out AUC of {COMPARED}, with its 95% interval:"]
        lines += class_lines(model, y, figures)
    return lines + textwrap.wrap(model.held_out_basis_, 88)


def named_aucs(model: Any, figures: Array) -> list[NamedAUC]:
    """For a report, with their mean first."""
    mean = "mean of the classes", float(np.nanmean(figures[:, 0])), np.nan, np.nan
    pairs = zip(model.classes_, figures, strict=True)
    return [mean, *((str(name), auc, low, high) for name, (auc, low, high) in pairs)]


def aucs_of_classes(model: Any, y: Array, scores: Array) -> Array:
    """A row of the AUC and its interval for each class; NaN if y lacks it."""
    figures = np.full((len(model.classes_), 3), np.nan)
    for k, codes in enumerate(codes_of_classes(model, y).T):
        if min(np.sum(codes > 0), np.sum(codes < 0)) > 1:
            figures[k] = auc_interval(codes, scores[:, k])
    if np.isnan(figures).all():
        raise ValueError("No class has two labelled rows, and two of other classes.")
    return figures


def class_lines(model: Any, y: Array, figures: Array) -> list[str]:
    counts = np.sum(codes_of_classes(model, y) > 0, axis=0)
    lines = [
        f"  {name!s:<28} too few labels: {count:,}"
        if np.isnan(of_class[0])
        else _LINE(str(name), *of_class, count).replace("(nan to nan)", "(too few)")
        for name, of_class, count in zip(model.classes_, figures, counts, strict=True)
    ]
    return [*lines, f"  {'mean':<28}{np.nanmean(figures[:, 0]): .3f}"]
