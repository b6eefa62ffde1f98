"""The names that saved models use for our classes and functions.

Each line gives a stable name, its present home, then its homes in earlier releases.
Saved models depend on them all, so never remove a stable name or a released home.
"""

import sys
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

#: Of model files and pickles. Raise it when a stored attribute changes.
FORMAT_VERSION = 5

# Any model file can call these, so none may touch files or run other code.
_TRUSTED = {
    "Landmarks": "_base.kernels.Landmarks _kernels._Landmarks",
    "ProbabilityCurve": "_core.curves.probability.ProbabilityCurve",
    "Moments": "_core.data.moments.Moments _core.moments.Moments",
    "Size": "_core.data.moments.Size _core.moments.Size",
    "logistic": "_core.losses._logistic",
    "logistic_slope": "_core.losses._logistic_slope",
    "sigmoid": "_core.losses._sigmoid",
    "sigmoid_slope": "_core.losses._sigmoid_slope",
    "PiecewiseLoss": "_core.losses.piecewise.PiecewiseLoss",
    "ExponentialLoss": "_core.losses.separable.ExponentialLoss",
    "SquareLoss": "_core.losses.separable.SquareLoss",
    "UnhingedLoss": "_core.losses.separable.UnhingedLoss",
    "SmoothLoss": "_core.losses.smooth.SmoothLoss",
    "StreamSettings": "_core.streams.base.Settings",
    "Feed": "_core.streams.feed.Feed",
    "History": "_core.streams.history.History _core.history.History",
    "OnePass": "_core.streams.pairwise.OnePass",
    "Reservoirs": "_core.streams.pairwise.Reservoirs",
    "Running": "_core.streams.running.Running",
    "BlockSola": "_core.streams.saddle.BlockSola",
    "RowSola": "_core.streams.saddle.RowSola",
    "Spam": "_core.streams.saddle.Spam",
    "Blend": "_engine.blend.Blend",
    "WeightedFit": "_engine.blend.WeightedFit",
    "BagSummariser": "_members.bags.BagSummariser",
    "PooledFit": "_members.bags.PooledFit",
    "SetKernelFit": "_members.bags.SetKernelFit",
    "AdditiveFit": "_members.closed_form.AdditiveFit",
    "KernelFit": "_members.closed_form.KernelFit",
    "LinearFit": "_members.closed_form.LinearFit",
    "WideFit": "_members.closed_form.WideFit",
    "ForeignFit": "_members.foreign.ForeignFit",
    "HistogramFit": "_members.histogram.HistogramFit",
    "HistogramTrees": (
        "_members.stored_trees.StoredTrees _members.histogram_trees.HistogramTrees"
    ),
    "NoveltyFit": "_members.novelty.NoveltyFit",
    "PairTreesFit": "_members.lightgbm_trees.PairTreesFit",
    "VectorsFit": "_members.text.VectorsFit",
    "BoostedFit": "_members.trees.BoostedFit",
    "ForestFit": "_members.trees.ForestFit",
    "AdversarialAUC": "_estimators.adversarial.AdversarialAUC",
    "AutoAUC": "_estimators.auto.AutoAUC",
    "AutoBagAUC": "_estimators.auto_bags.AutoBagAUC",
    "AutoEventAUC": "_estimators.auto_events.AutoEventAUC",
    "LogHistory": "_logs.history.History",
    "HistoryEncoder": "events._history.HistoryEncoder",
    "AutoSetAUC": "_estimators.auto_sets.AutoSetAUC",
    "BagBlend": "_auto.bags.BagBlend _estimators.bag_blend.BagBlend",
    "BoostedAUC": "_estimators.boosted.BoostedAUC",
    "CalibratedRanker": "_estimators.calibrated.CalibratedRanker",
    "MultiInstanceAUC": "_estimators.multi_instance.MultiInstanceAUC",
    "OAM": "_estimators.online.OAM",
    "OnePassAUC": "_estimators.online.OnePassAUC",
    "SOLA": "_estimators.online.SOLA",
    "SPAM": "_estimators.online.SPAM",
    "UmAUC": "_estimators.ordered_sets.UmAUC",
    "PartialAUC": "_estimators.partial.PartialAUC",
    "PNUAUC": "_estimators.pnu.PNUAUC",
    "OneVsRestAUC": "_estimators.one_vs_rest.OneVsRestAUC",
    "RuleColumns": (
        "_auto.rule_columns.RuleColumns _estimators.rule_columns.RuleColumns"
    ),
    "SAMPURA": "_estimators.sampura.SAMPURA",
    "SAMULT": "_estimators.samult.SAMULT",
    "SAMULTCV": "_estimators.samult_cv.SAMULTCV",
    "SFCML": "_estimators.sfcml.SFCML",
    "WSAUC": "_estimators.wsauc.WSAUC",
    "Interval": "_labels.shares.Interval metrics._intervals.AUCInterval",
    "ScoreSummary": "_evaluation.probabilities.ScoreSummary",
    "Report": "_reports.page.Report inspection._page.Report",
    "StreamLabels": "_labels.streams.StreamLabels _stream_labels.StreamLabels",
    "weak_auc_score": "metrics._auc.weak_auc_score",
    "bag_auc_score": "metrics._bags.bag_auc_score",
    "partial_auc_score": "metrics._partial.partial_auc_score",
    "reversed_partial_auc_score": "metrics._partial.reversed_partial_auc_score",
    "weak_average_precision_score": "metrics._precision.weak_average_precision_score",
    "RankingScorer": "metrics._scorer._RankingScorer",
    "set_auc_score": "metrics._sets.set_auc_score",
    "one_standard_error": "model_selection._refit.one_standard_error",
    "BagKFold": "model_selection._splitters.BagKFold",
    "SetKFold": "model_selection._splitters.SetKFold",
    "TableEncoder": "_tables.encoder.TableEncoder preprocessing._encoder.TableEncoder",
    "Format1TableEncoder": (
        "_migrations.encoders.Format1TableEncoder cli._encoder.TableEncoder"
    ),
    "MultiInstanceWithBlend": "_migrations.estimators.MultiInstanceWithBlend",
}
_NAMES = _TRUSTED | {
    "encode_bags": "_labels.bags.encode_bags _bag_labels.encode_bags",
    "encode_labels": "_labels.codes.encode_labels _labels.encode_labels",
    "stack_bags": "_labels.bags.stack_bags _bag_labels.stack_bags",
}

PREFIX = "sklearn_wauc."
#: From every name that a saved model can hold to its present home.
HOMES = {
    PREFIX + written: PREFIX + homes.split()[0]
    for name, homes in _NAMES.items()
    for written in (name, *homes.split()[1:])
}
STABLE_NAMES = {HOMES[PREFIX + name]: PREFIX + name for name in _NAMES}
TRUSTED_HOMES = [HOMES[PREFIX + name] for name in _TRUSTED]
# With their packages, since Python imports those first.
_FORMER_MODULES = {
    name.rsplit(".", n)[0] for name in HOMES for n in range(1, name.count("."))
}


def _find_moved(module: str, name: str) -> Any:
    if f"{module}.{name}" not in HOMES:
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    home, _, name = HOMES[f"{module}.{name}"].rpartition(".")
    return getattr(import_module(home), name)


class _FormerHomes:
    """An import hook that lets pickles find what has left a module, gone or not."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if name not in _FORMER_MODULES:
            return None
        spec = PathFinder.find_spec(name, path)
        spec = spec or ModuleSpec(name, None, is_package=True)
        spec.loader_state, spec.loader = spec.loader, self  # type: ignore[assignment]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        """Python's own kind of module will do."""

    def exec_module(self, module: Any) -> None:
        module.__getattr__ = partial(_find_moved, module.__name__)
        if loader := module.__spec__.loader_state:
            module.__loader__ = module.__spec__.loader = loader
            loader.exec_module(module)


sys.meta_path.insert(0, _FormerHomes())
