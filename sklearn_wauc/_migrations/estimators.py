"""Converting the attributes of an estimator that was saved in an earlier format."""

from typing import Any

import numpy as np

from .._base import sketch_of
from .._core.curves import ProbabilityCurve
from .._core.data import Features
from .._core.types import Array
from .._estimators.multi_instance import MultiInstanceAUC
from .._estimators.one_vs_rest import OneVsRestAUC
from .._evaluation import score_quantiles
from .._members import PairTreesFit
from .blends import blend_of_format_2
from .encoders import schema_of_format_2, upgrade_format_3
from .trees import upgrade_trees


class MultiInstanceWithBlend(MultiInstanceAUC):
    """A model that was fitted with ``members=``, which added an AutoAUC's scores."""

    def _scores(self, features: Features) -> Array:
        scores = super()._scores(features)
        if hasattr(self, "blend_"):  # until it is fitted again
            added = self.blend_.decision_function(features.source)
            scores += self._blend_weight_ * added
        return scores


def upgrade(estimator: Any, state: dict[str, Any], version: int) -> None:
    """Rewrite ``state``, the attributes that ``estimator`` is about to be given."""
    if version < 4:
        _from_format_2(state)
        _from_format_3(estimator, state)
    if "sparse_output" in state and "errors" not in state:
        upgrade_format_3(state)
    upgrade_trees(list(state.values()))


def _from_format_2(state: dict[str, Any]) -> None:
    if "_habits_" in state:  # an encoder, before it had a schema
        state["_schema_"], state["_parts_"] = schema_of_format_2(
            state.pop("_habits_"), state["_parts_"], state["day_first"]
        )
    if "_models_" in state:
        earlier = state.pop("_quantiles_"), state.pop("_models_")
        state["_blend_"] = blend_of_format_2(*earlier)
    if isinstance(state.get("_model_"), dict):  # the trees of BoostedAUC
        fields, state["_model_"] = state["_model_"], PairTreesFit.__new__(PairTreesFit)
        vars(state["_model_"]).update(fields)
    if "_slope_" in state:  # the curve of probabilities was one line
        slope, offset = ([state.pop(name)] for name in ("_slope_", "_offset_"))
        state["_curve_"] = ProbabilityCurve(*np.array([slope, offset, [1.0], [1.0]]))


def _from_format_3(estimator: Any, state: dict[str, Any]) -> None:
    if type(estimator) is MultiInstanceAUC:
        state.pop("members", None)
        if "blend_" in state:
            estimator.__class__ = MultiInstanceWithBlend
    for _, (moments, _) in getattr(state.get("_history_"), "sets", ()):
        size = vars(moments.size)
        if size.pop("whole"):  # its squares were those of rows, and not of copies
            size["squared_weight"] = size["weight"]
    if state.get("_seen_") is not None:  # each bag's id, label, size and summed score
        ids, codes, sizes, sums = state["_seen_"]
        state["_seen_"] = sketch_of(np.asarray(ids), codes, sizes, sums)
    if (scores := state.get("held_out_scores_")) is not None:
        by_outcome = [score_quantiles(column) for column in np.atleast_2d(scores.T)]
        state["_score_quantiles_"] = by_outcome if scores.ndim == 2 else by_outcome[0]
    if "classes_" in state:
        state["findings_"] = []
    if "_rivalry_" in state:  # OneVsRestAUC
        state["_score_summaries_"] = [None] * len(state["classes_"])
        state["finds_"] = False
    if type(estimator) is OneVsRestAUC:
        state["finds"] = "auto"
    if "max_samples" in state and isinstance(state["cv"], int) and state["cv"] == 4:
        state["cv"] = "auto"  # which is what 4 meant to the Auto estimators
