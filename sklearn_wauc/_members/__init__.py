"""The learners that a blend is made of, and their fits."""

from .bags import BagRows, BagSummariser, Pooled, SetKernel
from .closed_form import AdditiveFit, KernelFit, LinearFit, WideFit
from .finds import Finds, joint_forest, joint_kernel
from .foreign import ForeignFit
from .histogram import HistogramFit, columns_of, regrown
from .histogram_table import Columns
from .joint import JointForests, Outcome
from .lightgbm_trees import PairBooster, PairTreesFit
from .registry import MEMBERS, members_for_rules, members_of
from .stored_trees import StoredTrees
from .trees import BoostedFit, ForestFit
