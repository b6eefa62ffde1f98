"""``sklearn-wauc evaluate``"""

import json
import textwrap
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ..._core.types import Array
from ..._labels import compared_rows, earlier_codes, read_labels, with_flags
from ..._utils.extras import needs_extra
from ..._utils.files import replacing
from ...inspection._shared import Facts, doubt_of_new_rows, page_of
from ...metrics import auc_interval
from ...plotting import WeakRocDisplay
from .._files.reading import open_table
from .._files.writing import refuse_overwriting
from .._fitting.classes import COMPARED, aucs_of_classes, class_lines, named_aucs
from .._fitting.targets import (
    describe,
    has_column,
    read_channels,
    read_marks,
    read_target,
    sizes,
    two_sides,
)
from .._messages import say
from .._report import ReportFile, row_names
from .._scoring.model import SavedModel
from .._scoring.reasons import Explainer


def run(options: Namespace) -> None:
    if options.plot is not None:
        if Path(options.plot).suffix.lower() not in (".png", ".svg", ".pdf"):
            raise ValueError("--plot needs a name that ends in .png, .svg or .pdf.")
        refuse_overwriting(options.plot, options.data, options.model)
    page = ReportFile(options.report, options.data, options.model)
    saved = SavedModel.open(options)
    target = saved.target.updated(options)
    if options.plot is not None or not target.each:
        saved.require_one_score("--plot" if target.each else "--positive")
    if target.each and not saved.classes:
        raise ValueError("--each needs a model from 'fit --each', and no --class.")
    set_ids = np.asarray(getattr(saved.ranker, "sets_", [0]))
    if target.set and not target.order and not _are_rising_numbers(set_ids):
        target = replace(target, order=list(map(str, set_ids)))  # as given in Python
    kept, parts = [], []
    features: list[Any] = []
    with open_table(
        options, saved.features + target.columns, headers=saved.headers
    ) as table:
        marks = {
            flag: name
            for flag in ("reviewed", "flagged")
            if (name := getattr(options, flag) or saved.known.get(flag))
            and (getattr(options, flag) or has_column(table, name))
        }
        ids = [
            n for n in saved.ids_in(table.names, []) if page and has_column(table, n)
        ]
        names = list(dict.fromkeys([*target.columns, *ids, *marks.values()]))
        positions = table.find(names)
        for chunk, X, part in saved.scored(table, options):
            kept.append(chunk.select(positions))
            parts.append(part)
            if target.bag or not features:
                features.append(X)
    labels = replace(table, names=names, chunks=iter(kept), spoilt={})
    rows, scores = labels.whole(), np.concatenate(parts)
    y = earlier = read_target(target, labels, rows, options.decimal)
    described = describe(target, y)
    read = [f"File: {table.source}", f"Model: {options.model}", described]
    if target.each:
        _tell_of_classes(saved.model, y, scores, read, page, options.json)
        return
    flagged, has_row_labels = None, not (target.bag or target.set)
    if has_row_labels and "reviewed" in marks:
        earlier = earlier_codes(y, read_marks(labels, rows, marks["reviewed"]))
    if has_row_labels and "flagged" in marks:
        flagged = read_channels(labels, rows, marks["flagged"])
        # Rows that all have a label are no longer biased by who was looked at.
        flagged = flagged if options.flagged or not earlier.all() else None
    sides, what = two_sides(target, earlier)
    if target.bag:
        scores = saved.bag_scores(pa.concat_tables(features), y[:, 1])[y[:, 1]]
    settings = {"unlabeled_prior": options.unlabeled_prior}
    auc = auc_interval(sides, scores, flagged=flagged, **settings)
    if options.unlabeled_prior is not None and "unlabeled" in what:
        what = f"the true classes, estimated from {what}"
    if flagged is not None:
        what += ", within the flagged and within the others"
    if options.plot is not None:
        _plot(options.plot, sides, scores, type(saved.ranker).__name__, settings)
    line = "AUC of {}: {:.4f} (95% interval {:.4f} to {:.4f})".format(what, *auc)
    labeled = with_flags(read_labels(earlier), flagged) if has_row_labels else None
    basis = "" if labeled is None else compared_rows(labeled).basis
    if page:
        facts = Facts(
            saved.ranker,
            False,
            scores,
            labeled,
            [(type(saved.ranker).__name__, *auc)],
            what,
            basis,
            Explainer(saved).effects(features[0]),
            **row_names([(labels, rows)], ids),
        )
        page.write(page_of(facts), read)
    if options.unlabeled_prior is None and (
        doubt := doubt_of_new_rows(saved.ranker, auc.low)
    ):
        say("note", doubt)
    if options.json:
        found = {"auc": auc.estimate, "low": auc.low, "high": auc.high}
        counts = {"rows": len(y), "sets": sizes(target, y)}
        print(json.dumps(found | {"confidence": 0.95, "compares": what} | counts))
    else:
        print(described, line, sep="\n")
        if has_row_labels and "unlabeled" in what:
            print(textwrap.fill(basis, 88))


def _tell_of_classes(
    model: Any,
    y: Array,
    scores: Array,
    read: list[str],
    page: ReportFile,
    as_json: bool,
) -> None:
    figures = aucs_of_classes(model, y, scores)
    heading = f"AUC of {COMPARED}, with its 95% interval:"
    lines = [heading, *class_lines(model, y, figures)]
    if page:
        page.write(
            page_of(
                Facts(model, False, aucs=named_aucs(model, figures), what=COMPARED)
            ),
            read,
        )
    if not as_json:
        print(read[-1], *lines, sep="\n")
        return
    classes = {
        str(name): dict(zip(("auc", "low", "high"), row.tolist(), strict=True))
        for name, row in zip(model.classes_, figures, strict=True)
        if not np.isnan(row).any()
    }
    mean = {"auc": float(np.nanmean(figures[:, 0])), "confidence": 0.95}
    print(json.dumps(mean | {"rows": len(y), "classes": classes}))


def _are_rising_numbers(values: Array) -> bool:
    return values.dtype.kind in "biuf" and bool((values[1:] > values[:-1]).all())


def _plot(
    path: str, y: Array, scores: Array, name: str, settings: dict[str, Any]
) -> None:
    with needs_extra("cli", "--plot"):
        from matplotlib.figure import Figure
    figure = Figure(figsize=(5, 5), layout="constrained")
    WeakRocDisplay.from_predictions(
        y, scores, name=name, ax=figure.subplots(), **settings
    )
    with replacing(path) as stream:
        figure.savefig(stream, format=Path(path).suffix[1:].lower(), dpi=150)
