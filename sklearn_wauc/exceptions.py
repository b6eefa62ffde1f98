"""Warnings that can be filtered by class."""

__all__ = ["BiasedLabelsWarning", "LabelConventionWarning"]


class LabelConventionWarning(UserWarning):
    """The labels seem to use -1 for unlabeled and 0 for negative.

    That is the code of :mod:`sklearn.semi_supervised`. Here -1 is negative and
    0 is unlabeled.
    """


class BiasedLabelsWarning(UserWarning):
    """The negatives seem to come from checking the rows that a model ranked highest.

    They then look more positive than the positives do, which inverts a model that
    takes them for a random sample. By default they are taken as unlabeled, so this is
    raised only where explicit parameters forbid that. Mark such rows with
    ``fit(X, y, reviewed=mask)``.
    """
