"""Maximise AUC from few, positive-only, noisy or grouped labels."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import _names as _names  # lets the pickles of earlier releases open

if TYPE_CHECKING:
    from ._estimators.adversarial import AdversarialAUC as AdversarialAUC
    from ._estimators.auto import AutoAUC as AutoAUC
    from ._estimators.auto_bags import AutoBagAUC as AutoBagAUC
    from ._estimators.auto_events import AutoEventAUC as AutoEventAUC
    from ._estimators.auto_sets import AutoSetAUC as AutoSetAUC
    from ._estimators.boosted import BoostedAUC as BoostedAUC
    from ._estimators.calibrated import CalibratedRanker as CalibratedRanker
    from ._estimators.multi_instance import MultiInstanceAUC as MultiInstanceAUC
    from ._estimators.one_vs_rest import OneVsRestAUC as OneVsRestAUC
    from ._estimators.online import OAM as OAM
    from ._estimators.online import SOLA as SOLA
    from ._estimators.online import SPAM as SPAM
    from ._estimators.online import OnePassAUC as OnePassAUC
    from ._estimators.ordered_sets import UmAUC as UmAUC
    from ._estimators.partial import PartialAUC as PartialAUC
    from ._estimators.pnu import PNUAUC as PNUAUC
    from ._estimators.sampura import SAMPURA as SAMPURA
    from ._estimators.samult import SAMULT as SAMULT
    from ._estimators.samult_cv import SAMULTCV as SAMULTCV
    from ._estimators.sfcml import SFCML as SFCML
    from ._estimators.wsauc import WSAUC as WSAUC
    from ._labels.bags import encode_bags as encode_bags
    from ._labels.bags import stack_bags as stack_bags
    from ._labels.codes import encode_labels as encode_labels
    from .exceptions import BiasedLabelsWarning as BiasedLabelsWarning
    from .exceptions import LabelConventionWarning as LabelConventionWarning

__version__ = "0.3.0"

# Loaded on first use, because importing scikit-learn takes about a second.
_HOMES = {
    "AutoAUC": "_estimators.auto",
    "AutoBagAUC": "_estimators.auto_bags",
    "AutoEventAUC": "_estimators.auto_events",
    "AutoSetAUC": "_estimators.auto_sets",
    "BoostedAUC": "_estimators.boosted",
    "MultiInstanceAUC": "_estimators.multi_instance",
    "OneVsRestAUC": "_estimators.one_vs_rest",
    "OAM": "_estimators.online",
    "OnePassAUC": "_estimators.online",
    "SOLA": "_estimators.online",
    "SPAM": "_estimators.online",
    "AdversarialAUC": "_estimators.adversarial",
    "PartialAUC": "_estimators.partial",
    "CalibratedRanker": "_estimators.calibrated",
    "PNUAUC": "_estimators.pnu",
    "SAMPURA": "_estimators.sampura",
    "SAMULTCV": "_estimators.samult_cv",
    "SAMULT": "_estimators.samult",
    "SFCML": "_estimators.sfcml",
    "UmAUC": "_estimators.ordered_sets",
    "WSAUC": "_estimators.wsauc",
    "BiasedLabelsWarning": "exceptions",
    "LabelConventionWarning": "exceptions",
    "encode_bags": "_labels.bags",
    "stack_bags": "_labels.bags",
    "encode_labels": "_labels.codes",
}
_MODULES = (
    "datasets",
    "events",
    "exceptions",
    "inspection",
    "losses",
    "metrics",
    "model_selection",
    "persistence",
    "plotting",
    "preprocessing",
    "recommendation",
    "review",
)
# Left out of __all__, because importing one needs its extra.
_EXTRAS = ("batch", "distributed", "neural")

__all__ = [*_HOMES, *_MODULES]


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)
    if name in _MODULES + _EXTRAS:
        return import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
