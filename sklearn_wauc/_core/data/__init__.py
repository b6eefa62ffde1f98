"""Access to the rows: sets of them, their products and their moments."""

from .duplicates import hash_rows, merge_duplicates
from .features import Features, NotFiniteError, stack_rows
from .kernel_map import (
    KernelRows,
    choose_landmarks,
    draw_places,
    kernel_features,
    whitening,
)
from .memory import DIRECT_LIMIT, block_length, require_memory, slices
from .moments import Moments, Size, counted, mean_noise, row_counts
from .outliers import damp_outliers, damped, find_limits, sample_step
from .row_space import row_space
from .sets import RowSet, Terms, join, semi_supervised_terms, split_rows
from .threads import run_tasks, serial_blas
from .trimming import keep_bottom, keep_top, purified, top_fractions
