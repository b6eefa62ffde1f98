"""The steps of an Auto estimator's fit, from reading labels to evaluating the model.

Each step takes records and returns a record; only the estimator stores the results. The
main path is `build_dataset`, `fit_blend`, `finish_on_all_rows` and `evaluate_blend`.
`sklearn_wauc._engine` defines the words *blend*, *member*, *sample* and *distinct
rows*.
"""

from .bags import bag_attributes, fit_bags
from .dataset import build_dataset
from .each_outcome import can_rank, fit_any, fit_as_finds, fit_blends, marks_of_each
from .encoding import table_of
from .finds import are_finds
from .fitting import evaluate_blend, finish_on_all_rows, fit_blend
from .models import PER_ROW_ATTRIBUTES, blend_attributes, decision_columns
from .models import encoder_input, row_attributes
from .novelty import no_labels
from .outcomes import labels_of_all, outcomes_with_votes
from .regrowth import MOST_SAMPLE_MULTIPLE
from .rivalry import as_rivals, fit_rivalry
from .row_labels import read_row_labels
from .rule_columns import LACKS_VOTES
from .rules import read_rule_votes
from .screening import ids_of_groups, leaks_to_leave_out
from .settings import BLEND_CONSTRAINTS, BlendSettings, set_blend_params
