"""Event logs: reading them, cutting them into snapshots, and summing up histories."""

from .cut_offs import Eligibility, LABEL, choose_cut_offs, make_snapshots
from .history import History, cases_in, entities_in, history_at
from .log import Dated, LOG_CONSTRAINTS, Log, Source, read_log
from .scoring import history_of_part, log_for, rows_to_compare, rows_today
from .scoring import task_to_judge, with_entities
from .spans import SPAN, read_span
from .task import Task, make_task
