"""Marks that several test files share."""

import pytest

#: The warnings that are rightly given on the tiny, random data.
on_noise = pytest.mark.filterwarnings(
    "ignore:A set has only one distinct row",
    "ignore:Held-out rows show no order",
    "ignore:No user has",
    "ignore:The network is no better than chance",
    "ignore:The -1 in y is taken for a class",
    "ignore:Too rare to learn",
    "ignore:The rows labelled 0 are taken as",
    "ignore:epsilon=.* can erase the gap",
)
