"""``batch.audit``: what remains, from a checked worklist of random rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .._files import FileOptions, note
from .._reports import Report, audit_page, rendered
from ..plotting import AuditDisplay
from ..review import Audit, ReviewPlan
from ..review import audit as audit_of_plan
from ._worklist import read_worklist


def audit(worklist: Any, *, options: FileOptions | None = None) -> Audit:
    """Estimate the hidden positives and the AUC, as ``sklearn-wauc audit`` does.

    Parameters
    ----------
    worklist : str, path-like or data frame
        From :func:`review` with the goal ``"measure"``, filled in.
    options : FileOptions, default=None
        How to read the file.

    Returns
    -------
    Audit
        The figures.
    """
    source, verdicts, *_ = read_worklist(
        worklist, options or FileOptions(), is_alone=True
    )
    tickets = list(verdicts)
    plans = {ticket.plan for ticket in tickets}
    if any(goal != "measure" for goal, *_ in plans):
        raise ValueError(
            "These rows were not drawn at random, so they say nothing of the others. "
            "Audit a worklist from 'review --goal measure'."
        )
    if len(plans) != 1 or len(tickets) > tickets[0].count:
        raise ValueError(f"{source} must hold the rows of one worklist.")
    checked = [ticket for ticket in tickets if verdicts[ticket]]
    if not checked:
        raise ValueError(f"{source} has no verdict. Write positive or negative.")
    if n_left := tickets[0].count - len(checked):
        if all(verdicts[ticket] > 0 for ticket in checked):
            raise ValueError(
                f"{source} has no negative verdict, and {n_left:,} rows are blank or "
                "gone. A blank means not checked, so every checked row would be "
                "positive. Write negative beside the rows that were found to be so."
            )
        note(f"{n_left:,} rows are blank or gone, and count as not checked.")
    rows, ranks = np.array([(ticket.row, ticket.rank) for ticket in checked]).T
    plan = ReviewPlan(rows, "measure", ranks, np.array(tickets[0].edges), len(rows))
    return audit_of_plan(plan, np.array([verdicts[ticket] > 0 for ticket in checked]))


def audit_report(
    result: Audit, depths: Sequence[int] | None = None, warnings: Sequence[str] = ()
) -> Report:
    """Make the page of ``sklearn-wauc audit --report``.

    Parameters
    ----------
    result : Audit
        From :func:`audit`, or from :func:`sklearn_wauc.review.audit`.
    depths : list of int, default=None
        Where to give precision and recall.
    warnings : list of str, default=()
        Sentences to show near its top.

    Returns
    -------
    Report
        It shows in a notebook, and has ``save(path)``.
    """
    page = audit_page(result, depths, lambda ax: AuditDisplay.from_audit(result, ax=ax))
    return rendered(replace(page, warnings=warnings))
