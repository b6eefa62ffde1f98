"""AUC losses as modules, called as ``loss(scores, y, sample_weight=None)``."""
