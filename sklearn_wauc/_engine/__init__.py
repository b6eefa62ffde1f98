"""The blend: distinct rows in folds, members cross-fitted on them, and weights."""

from .blend import Blend, BlendRound, Blender, WeightedFit, weigh
from .distinct import DistinctRows, hash_of_rows
from .member import Member, ScaledFit, two_classes
from .problem import Problem, build_problem
from .sample import Sample, draw_sample, strata_of
from .splits import Folding, are_many, splits_of
from .stopping import Progress
