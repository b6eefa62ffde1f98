"""What a model file may name, besides the types that skops itself trusts."""

from .._names import TRUSTED_HOMES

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

TRUSTED = TRUSTED_HOMES + [
    f"{module}.{name}" for module, names in _OTHERS.items() for name in names.split()
]
