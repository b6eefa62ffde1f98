"""``sklearn-wauc evaluate``"""

import json
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from .._core.types import Array
from .._utils.extras import needs_extra
from .._utils.files import replacing
from ..metrics import auc_interval
from ..plotting import WeakRocDisplay
from ._model import SavedModel
from ._reading import open_table
from ._table import Chunk
from ._targets import describe, read_target, sizes, two_sides
from ._writing import refuse_overwriting


def run(options: Namespace) -> None:
    if options.plot is not None:
        if Path(options.plot).suffix.lower() not in (".png", ".svg", ".pdf"):
            raise ValueError("--plot needs a name that ends in .png, .svg or .pdf.")
        refuse_overwriting(options.plot, options.data, options.model)
    saved = SavedModel(options.model)
    target = saved.target.updated(options)
    kept, parts = [], []
    with open_table(options, saved.features + target.columns) as table:
        positions = table.find(target.columns)
        for chunk, part in saved.scored(table, options.decimal):
            kept.append(Chunk([chunk.columns[k] for k in positions], chunk.lines))
            parts.append(part)
    labels = replace(table, names=target.columns, chunks=iter(kept))
    y = read_target(target, labels, labels.whole(), options.decimal)
    scores, (sides, what) = np.concatenate(parts), two_sides(target, y)
    settings = {
        "unlabeled_prior": options.unlabeled_prior,
        "pooling": getattr(saved.ranker, "pooling", "max"),
    }
    auc = auc_interval(sides, scores, **settings)
    if options.unlabeled_prior is not None and "unlabeled" in what:
        what = f"the true classes, estimated from {what}"
    if options.plot is not None:
        _plot(options.plot, sides, scores, type(saved.ranker).__name__, settings)
    if options.json:
        found = {"auc": auc.estimate, "low": auc.low, "high": auc.high}
        counts = {"rows": len(y), "sets": sizes(target, y)}
        print(json.dumps(found | {"confidence": 0.95, "compares": what} | counts))
    else:
        print(describe(target, y))
        print("AUC of {}: {:.4f} (95% interval {:.4f} to {:.4f})".format(what, *auc))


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
