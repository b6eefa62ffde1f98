"""Converting a model that an earlier ``sklearn-wauc fit`` saved, and its notes."""

import json
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from .._base import encoder_of
from .._evaluation import ScoreSummary
from .._labels import last_step
from .._tables import schema_of

LAST_WITH_OTHER_NOTES = 3  # format


def upgrade(model: Any, notes: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The model and the notes on its table, as this release would have saved them."""
    notes = dict(notes)
    # Before the header was noted, a duration in Parquet was read as a count of ticks.
    notes.setdefault("reads_ticks", "header" not in notes)
    summary = {name: notes.pop(name) for name in {"profile", "background"} & {*notes}}
    if summary:
        encoder_of(model)._summary_ = json.dumps(summary)
    if evidence := notes.pop("evidence", None):
        last_step(model)._score_summary_ = _summary_of(evidence)
    if of_classes := notes.pop("evidence_of_classes", None):
        model._score_summaries_ = [each and _summary_of(each) for each in of_classes]
    if not isinstance(model, Pipeline) or len(model) != 2:
        return model, notes
    encoder, ranker = model
    for name, order in notes.pop("orders", {}).items():
        schema_of(encoder)[name]["day_first"] = order
    if getattr(ranker, "encoder_", "absent") is not None:
        return model, notes
    # An Auto estimator was split into its encoder and a ranker of that one's output.
    ranker.encoder_, ranker.embedder = encoder, encoder.embedder
    ranker.n_features_in_ = encoder.n_features_in_
    ranker.feature_names_in_ = encoder.feature_names_in_
    return ranker, notes


def _summary_of(evidence: dict[str, Any]) -> ScoreSummary:
    """The notes held the same fields as lists, and in format 2 an unused prior."""
    arrays: dict[str, Any] = {
        name: [np.array(values, dtype=float) for values in evidence.get(name, ())]
        for name in ("scores", "verdicts")
    }
    kept = {name: value for name, value in evidence.items() if name != "prior"}
    return ScoreSummary(**kept | arrays)
