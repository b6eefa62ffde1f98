"""What other packages use of this one, though users are not offered it."""

from ._copies import dealt_splits, units_of
from ._held_out import fit_folds, rows_for
