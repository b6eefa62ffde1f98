"""``batch.audit``: estimates for all unlabeled rows, from a checked random sample."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .._files import FileOptions, note
from .._reports import Report, audit_page, rendered
from ..plotting import AuditDisplay
from ..review import Agreement, Audit, ReviewPlan
from ..review import agreement as agreement_of
from ..review import audit as audit_of_plan
from ._tickets import Ticket
from ._verdicts import tables_in
from ._worklist import read_worklists


def audit(worklist: Any, *, options: FileOptions | None = None) -> Audit:
    """Estimate the hidden positives and the AUC, as ``sklearn-wauc audit`` does.

    Parameters
    ----------
    worklist : str, path-like or data frame, or a list of those
        One worklist from :func:`review` with the goal ``"measure"``, with its verdicts
        filled in. It may be split over several files. If several reviewers checked a
        row, the first verdict counts.
    options : FileOptions, default=None
        How to read the file.

    Returns
    -------
    Audit
        The estimated number of positives among the unlabeled rows, and the AUC,
        precision and recall on those rows, each with a confidence interval.
    """
    worklists = read_worklists(
        tables_in(worklist), options or FileOptions(), are_alone=True
    )
    source, verdicts = (
        " and ".join(each.source for each in worklists),
        dict[Ticket, int](),
    )
    for each in worklists:
        verdicts |= {
            t: verdicts.get(t) or verdict for t, verdict in each.verdicts.items()
        }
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


def agreement(
    worklists: Any, *, options: FileOptions | None = None
) -> Agreement | None:
    """Measure how far reviewers agree on the rows that two of them checked.

    Parameters
    ----------
    worklists : str, path-like or data frame, or a list of those
        The worklists that :func:`review` made with ``reviewers``, with their verdicts
        filled in.
    options : FileOptions, default=None
        How to read the files.

    Returns
    -------
    Agreement or None
        The rate of agreement and kappa, or ``None`` if no row has two verdicts.
    """
    by_ticket: dict[Ticket, list[int]] = {}
    for worklist in read_worklists(
        tables_in(worklists), options or FileOptions(), are_alone=True
    ):
        for ticket, verdict in worklist.checked.items():
            by_ticket.setdefault(ticket, []).append(verdict)
    pairs = [verdicts[:2] for verdicts in by_ticket.values() if len(verdicts) > 1]
    return agreement_of(*np.transpose(pairs)) if pairs else None


def audit_report(
    result: Audit, depths: Sequence[int] | None = None, warnings: Sequence[str] = ()
) -> Report:
    """Build the HTML report that ``sklearn-wauc audit --report`` writes.

    Parameters
    ----------
    result : Audit
        The result of :func:`audit` or of :func:`sklearn_wauc.review.audit`.
    depths : list of int, default=None
        The values of k for which to give the precision and recall of the top k rows.
    warnings : list of str, default=()
        Warnings to show near the top of the report.

    Returns
    -------
    Report
        The report. It displays in a notebook, and ``save(path)`` writes it to a file.
    """
    page = audit_page(result, depths, lambda ax: AuditDisplay.from_audit(result, ax=ax))
    return rendered(replace(page, warnings=warnings))
