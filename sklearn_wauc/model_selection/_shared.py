"""What other packages use of this one, though users are not offered it."""

from ._copies import dealt_splits, units_of
from ._held_out import fit_folds, rows_for
from ._copies import near_copies
from ._memorising import MEMORISED_COLUMN, warn_of_close_rows, warn_of_memorised_column
from ._forecast import (
    Times,
    by_period,
    forecast_of,
    forward_folds,
    interval_or_nan,
    read_times,
)
