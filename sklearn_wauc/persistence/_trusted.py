"""What a model file may name, besides the types that skops itself trusts.

Files hold these paths and these classes' attributes. Moving or reshaping one needs
a new format version and a migration.
"""

_OURS = {
    "_core.streams.history": "History",
    "_core.losses": "_logistic _logistic_slope _sigmoid _sigmoid_slope",
    "_core.losses.piecewise": "PiecewiseLoss",
    "_core.losses.separable": "ExponentialLoss SquareLoss UnhingedLoss",
    "_core.losses.smooth": "SmoothLoss",
    "_core.data.moments": "Moments Size",
    "_core.streams.base": "Settings",
    "_core.streams.feed": "Feed",
    "_core.streams.pairwise": "OnePass Reservoirs",
    "_core.streams.running": "Running",
    "_core.streams.saddle": "BlockSola RowSola Spam",
    "_estimators.adversarial": "AdversarialAUC",
    "_estimators.calibrated": "CalibratedRanker",
    "_estimators.multi_instance": "MultiInstanceAUC",
    "_estimators.online": "OAM OnePassAUC SOLA SPAM",
    "_estimators.ordered_sets": "UmAUC",
    "_estimators.partial": "PartialAUC",
    "_estimators.pnu": "PNUAUC",
    "_estimators.sampura": "SAMPURA",
    "_estimators.samult": "SAMULT",
    "_estimators.samult_cv": "SAMULTCV",
    "_estimators.sfcml": "SFCML",
    "_estimators.wsauc": "WSAUC",
    "_base.kernels": "Landmarks",
    "_labels.streams": "StreamLabels",
    "cli._encoder": "TableEncoder",
    "metrics._auc": "weak_auc_score",
    "metrics._bags": "bag_auc_score",
    "metrics._partial": "partial_auc_score reversed_partial_auc_score",
    "metrics._scorer": "_RankingScorer",
    "metrics._sets": "set_auc_score",
    "model_selection._refit": "one_standard_error",
    "model_selection._splitters": "BagKFold SetKFold",
}
# What searches and column transformers hold.
_OTHERS = {
    "numpy": "dtype",
    "scipy.sparse._csr": "csr_array",
    "sklearn.compose._column_transformer": "_RemainderColsList",
    "sklearn.metrics._ranking": "roc_auc_score",
    "sklearn.metrics._scorer": "_MultimetricScorer _PassthroughScorer _Scorer",
    "sklearn.utils._metadata_requests": "MetadataRequest MethodMetadataRequest",
    "sklearn.model_selection._search_successive_halving": (
        "HalvingGridSearchCV HalvingRandomSearchCV"
    ),
    "sklearn.model_selection._split": (
        "GroupKFold GroupShuffleSplit KFold LeaveOneGroupOut PredefinedSplit "
        "RepeatedKFold RepeatedStratifiedKFold ShuffleSplit StratifiedGroupKFold "
        "StratifiedKFold StratifiedShuffleSplit TimeSeriesSplit"
    ),
}

TRUSTED = tuple(
    f"{prefix}{module}.{name}"
    for prefix, homes in (("sklearn_wauc.", _OURS), ("", _OTHERS))
    for module, names in homes.items()
    for name in names.split()
)
