"""Which rows must stay in one fold, and refitting any estimator in folds."""

from .close_rows import find_close_rows
from .copies import dealt_splits, equal_rows, evidence_of, forward_folds, near_copies
from .copies import units_of
from .entities import Entities, copies_and_twins, find_entities
from .own import as_trained, fold_roles, own_held_out
from .refits import Refits, fit_folds, linked_groups, rows_for
from .stretches import stretches_of_time
