"""The models that AutoAUC blends, and the rows and folds that they share."""

from .base import Member, Model
from .foreign import Foreign
from .problem import Problem, build_problem, sample_rows, splits_of
from .registry import MEMBERS, check_model, scorer_of
from .stopping import Progress
from .stored_trees import StoredTrees, TreeApplier, check_trees, store_trees
from .blend import fit_blend
from .lightgbm_trees import PairBooster, score_trees
