"""Access to the rows: sets of them, their products and their moments."""

from .caches import HasCaches
from .categories import CategoryReader, find_categories
from .cross_fitting import Fold, Runner, Scale, cross_fit, in_turn, join_folds
from .cross_fitting import yardsticks_of
from .duplicates import hash_rows, merge_duplicates
from .features import Features, NotFiniteError, stack_rows
from .folds import are_common, deal_folds, linked_units
from .kernel_map import KernelRows, choose_landmarks, draw_places, landmark_count
from .kernel_map import whitening
from .layout import Layout, guess_layout
from .memory import DIRECT_LIMIT, block_length, require_memory, slices
from .moments import Moments, Size, as_counts, mean_noise, mean_scores, pool_moments
from .moments import row_counts, with_importance
from .outliers import clip_outlying_scores, damp_outliers, damped, find_limits
from .outliers import sample_step, typical_means, without_strays
from .quantiles import BIN_CENTRES, DENSE_VIEWS, QuantileMap, Views, fit_quantiles
from .quantiles import QuantileReader
from .row_space import row_space
from .sets import RowSet, Terms, join, semi_supervised_terms, split_rows
from .thinning import thin
from .threads import openmp_count, openmp_threads, run_tasks, serial_blas, thread_count
from .trimming import keep_bottom, keep_top, top_fractions, weighted_quantiles
from .moments import as_counts_together
from .centres import ROWS_IN_A_CENTRE
from .centres import centres_of
from .centres import groups_of_near_rows
from .centres import means_of_groups
