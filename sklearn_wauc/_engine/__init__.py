"""The ensemble engine: sample the rows, cross-fit the members, and weight them.

A *blend* is an ensemble whose score is a weighted sum of its *members'* standardised
scores. The weights are chosen from out-of-fold scores. Rows are numbered in three ways:

- The *user's rows* are the rows of X.
- The *sample* holds those with non-zero weight, subsampled to ``max_samples``.
- The *distinct rows* are the sample after duplicates are merged. Members train on them.

Labels arrive as *sets* of rows, ordered from lowest to highest, such as negative,
unlabeled and positive. The *terms* say which set should rank above which.
"""

from .blend import Blend, BlendRound, Blender, WeightedFit, weigh
from .distinct import DistinctRows, hash_of_rows
from .member import Member, ScaledFit, two_classes
from .problem import Problem, build_problem
from .sample import Sample, draw_sample, strata_of
from .splits import Folding, are_many, splits_of
from .stopping import Progress
