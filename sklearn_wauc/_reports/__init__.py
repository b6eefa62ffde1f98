"""The HTML pages about a model and about an audit."""

from .answer import doubt_of_new_rows, fall_since_fitting
from .audits import audit_page
from .comparing import column_as_scores, comparison_of, last_time_learnt
from .contents import ReportContents, figures_of
from .effects import draw_effect
from .page import Report, rendered
from .sections import page_of
