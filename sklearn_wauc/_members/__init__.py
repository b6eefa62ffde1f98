"""The learners that a blend is made of, and their fits."""

from .bags import BagRows, BagSummariser, Pooled, SetKernel
from .format2 import blend_of_format_2
from .histogram import HistogramFit, columns_of, regrown
from .histogram_table import Columns
from .joint import JointForests, Outcome
from .lightgbm_trees import PairBooster, PairTreesFit
from .registry import MEMBERS, members_for_rules, members_of
