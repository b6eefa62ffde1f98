"""The learners that a blend is made of, and their fits."""

from .bags import BagRows, BagSummariser, Pooled, SetKernel
from .foreign import ForeignFit
from .format2 import blend_of_format_2
from .lightgbm_trees import PairBooster, PairTreesFit
from .registry import MEMBERS, members_of
