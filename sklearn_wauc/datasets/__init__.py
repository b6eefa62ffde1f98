"""Seeded ways to weaken true labels, and synthetic problems."""

from ._claims import make_claims
from ._event_log import make_event_log
from ._groups import make_bags, make_sets
from ._rules import label_by_rule
from ._synthetic import make_gaussian_ranking
from ._weaken import flip_labels, hide_labels

__all__ = [
    "flip_labels",
    "hide_labels",
    "label_by_rule",
    "make_bags",
    "make_claims",
    "make_event_log",
    "make_gaussian_ranking",
    "make_sets",
]
