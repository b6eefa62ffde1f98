"""Kinds of weak supervision, and the rounds that train any learner on them."""

from .bags import BagLabels, balanced, pool, top_rows
from .blending import best_by_auc, blend_weights
from .labels import RowLabels, Share, class_part, purified, split_terms
from .mixture import Mixture, doubting_mixture, fit_mixture
from .ordered_sets import ContrastedSets, OrderedSets, ordered_auc, ordered_terms
from .prior import share_interval
from .reviewed import ReviewedLabels, with_verdicts
from .rounds import Training, train
from .trusted import TrustedLabels
from .votes import VoteMatrix, RuleSlopes, VotedRows, tally
from .witnesses import POOLINGS, WitnessedBags
