"""Solvers for linear models, and the learner that is made of them."""

from .closed_form import solve_moments
from .descent import Objective
from .iterative import Solution, Stopping, has_stalled, solve_square_iteratively
from .learner import LinearLearner, LinearSettings, average_coef, learner_for
from .leave_pair_out import choose_pairs, leave_pair_out_auc
from .logistic import logistic_start, plain_logistic
from .many_sets import TwoSetEquivalent, chance_of_no_order, collapse_means
from .partial import SQUASH, hard_risk, minimise_partial_risk, sharpnesses
from .partial import weighted_risk
from .ridge import Ridge, even_scales
from .ridge_direct import DirectRidge, HeldOut, RidgeSolution
from .ridge_path import auto_alpha, noise_alpha
from .sampura import MEMBER_TERMS, MemberSystems, draw_partitions, member_sets
from .worst_case import Attack, minimise_worst_case
from .descent import NEARBY_ROWS, minimise_nearby
from .partial import hard_counts, hard_sets
