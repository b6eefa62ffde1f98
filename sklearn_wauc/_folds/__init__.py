"""Which rows must stay in one fold, and refitting any estimator in folds."""

from .copies import dealt_splits, forward_folds, near_copies, units_of
from .memorising import warn_of_close_rows, warn_of_memorised_column
from .own import fold_roles, own_held_out
from .refits import Refits, fit_folds, rows_for
