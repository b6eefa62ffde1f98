"""Kinds of weak supervision, and the rounds that train any learner on them."""

from .bags import balanced, keep_top_of_bags, pool, top_rows
from .mixture import fit_mixture
from .ordered_sets import ordered_auc, ordered_terms
from .rounds import Share, Trimmed, estimate_unlabeled_prior, train
