"""The commands of ``sklearn-wauc`` as Python functions, on files or data frames.

They need the optional dependencies of the ``cli`` extra. Their messages refer to an
argument by its command-line flag, such as ``--free-text`` for ``free_text``. Notes on
how a file was read go to the logger ``sklearn_wauc``.
"""

from .._utils.extras import needs_extra

with needs_extra("cli", "Working on files"):
    from .._files import FileOptions
    from ._audit import agreement, audit, audit_report
    from ._evaluate import evaluate
    from ._events import EventLog
    from ._fit import fit
    from ._label_columns import LabelColumns
    from ._output import check_output, write
    from ._result import Result
    from ._review import review
    from ._score import score
    from ._training_data import ColumnRoles

__all__ = [
    "ColumnRoles",
    "EventLog",
    "FileOptions",
    "LabelColumns",
    "Result",
    "agreement",
    "audit",
    "audit_report",
    "check_output",
    "evaluate",
    "fit",
    "review",
    "score",
    "write",
]
