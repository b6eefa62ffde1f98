"""What the rest of the package, but not its users, may take from the metrics."""

from ._auc import corrected_auc, warn_if_impossible
from ._bags import by_bag
from ._intervals import interval
from ._robust import NORMS, between_true_classes, read_attack
from ._intervals import observed_difference, observed_interval
