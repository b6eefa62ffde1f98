"""Square-loss estimators on Dask collections. Needs the extra ``dask``."""

from .._utils.extras import needs_extra

with needs_extra("dask", "sklearn_wauc.distributed"):
    from ._fit import fit
    from ._history import history
    from ._scoring import decision_function, top_k, weak_auc_score

__all__ = ["decision_function", "fit", "history", "top_k", "weak_auc_score"]
