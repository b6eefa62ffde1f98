"""The numerics. Nothing here knows of scikit-learn, labels or estimators."""
