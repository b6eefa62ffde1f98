"""Converting a model that an earlier ``sklearn-wauc fit`` saved, and its notes."""

from typing import Any

from sklearn.pipeline import Pipeline

from .._tables import schema_of


def upgrade(model: Any, notes: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The model and the notes on its table, as this release would have saved them."""
    notes = dict(notes)
    # Before the header was noted, a duration in Parquet was read as a count of ticks.
    notes.setdefault("reads_ticks", "header" not in notes)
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
