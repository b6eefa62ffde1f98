"""The base learners (members) of a blend, and their fitted models.

Members read `Views` of the rows: ``encoded`` (all columns), ``normal`` (each column's
quantiles mapped to a standard normal), ``plain`` (centred and scaled) and ``bins``
(normal scores as bytes). A *flag* is a column with two values. A *direction* is a
monotonic constraint. A *landmark* is a reference point of a kernel approximation.
"""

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
