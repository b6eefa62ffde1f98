"""Solvers for linear models, and the learner that is made of them."""

from .closed_form import mean_gaps, midpoint_intercept, solve_square, within_covariance
from .descent import Objective
from .iterative import Solution, Stopping, has_stalled
from .learner import Learner, Recipe, learner_for
from .leave_pair_out import choose_pairs, leave_pair_out_auc
from .many_sets import chance_of_no_order, equivalent_pair
from .partial import SQUASH, hard_risk, sharpnesses, turn_toward, weighted_risk
from .ridge import SquareProblem
from .ridge_direct import DirectRidge, HeldOut, Ridge
from .ridge_path import auto_alpha, noise_alpha
from .sampura import MEMBER_TERMS, Members, draw_halves, member_sets
from .worst_case import Attack, minimise_worst_case
