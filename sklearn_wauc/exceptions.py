"""Warnings that can be filtered by class."""

__all__ = ["LabelConventionWarning"]


class LabelConventionWarning(UserWarning):
    """The labels seem to use -1 for unlabeled and 0 for negative.

    That is the code of :mod:`sklearn.semi_supervised`. Here -1 is negative and
    0 is unlabeled.
    """
