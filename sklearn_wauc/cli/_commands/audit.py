"""``sklearn-wauc audit``"""

import json
from argparse import Namespace

import numpy as np

from ...inspection._shared import Page, Table, picture_of
from ...plotting import AuditDisplay
from ...review import Audit, ReviewPlan, audit
from .._files.writing import refuse_overwriting
from .._messages import say
from .._report import ReportFile
from .._worklists.worklist import read_worklist


def run(options: Namespace) -> None:
    report = ReportFile(options.report, options.data)
    refuse_overwriting("-", options.data)
    result = _audit_of(options)
    depths = options.depth or [k for k in (50, 200, 1000) if k < result.n_unlabeled]
    if max(depths, default=0) > result.n_unlabeled:
        raise ValueError(
            f"--depth can be at most {result.n_unlabeled}, the list's length."
        )
    figures = {
        "hidden_positives": (
            "Positives among them",
            "{:,.0f}",
            result.hidden_positives,
        ),
        "unlabeled_prior": (
            "Share of those not checked",
            "{:.1%}",
            result.unlabeled_prior,
        ),
        "auc": ("AUC among them", "{:.3f}", result.auc),
    }
    for k in depths:
        figures[f"precision_at_{k}"] = (
            f"Precision of the top {k:,}",
            "{:.1%}",
            result.precision_at(k),
        )
        figures[f"recall_at_{k}"] = (
            f"Recall of the top {k:,}",
            "{:.1%}",
            result.recall_at(k),
        )
    read = (
        f"{result.n_checked:,} verdicts, {result.n_found:,} of them positive, "
        "on a random "
        f"sample of {result.n_unlabeled:,} unlabeled rows"
    )
    lines = ["Estimates, with their 95% intervals:"]
    rows = []
    for name, form, values in figures.values():
        if np.isnan(values.estimate):
            lines.append(f"  {name:<30} unknown: it needs verdicts of both kinds")
            continue
        estimate, low, high = map(form.format, values)
        lines.append(f"  {name:<30}{estimate:>8}  ({low} to {high})")
        rows.append([name, estimate, f"{low} to {high}"])
    if report:
        report.write(_page(result, rows), [read])
    if not options.json:
        print(read, *lines, sep="\n")
        return
    found = {
        key: {name: None if np.isnan(v) else v for name, v in values._asdict().items()}
        for key, (*_, values) in figures.items()
    }
    counts = {
        "unlabeled": result.n_unlabeled,
        "checked": result.n_checked,
        "found": result.n_found,
    }
    print(json.dumps(found | counts | {"confidence": result.confidence}))


def _page(result: Audit, rows: list[list[str]]) -> Page:
    count, total = min(100, result.n_unlabeled), result.n_unlabeled
    found, low, high = (count * share for share in result.precision_at(count))
    chance = count * result.hidden_positives.estimate / total
    answer = [
        f"Expect about {found:.0f} positives ({low:.0f} to {high:.0f}) in the top "
        f"{count} of {total:,} unlabeled rows, against {chance:.0f} by chance.",
        f"That rests on {result.n_checked:,} random verdicts, and on no earlier label.",
    ]
    table = Table("Estimates", ["", "Estimate", "95% interval"], rows)
    finds = picture_of(lambda ax: AuditDisplay.from_audit(result, ax=ax))
    return Page("Audit of a ranking", answer, figures=[table], finds=finds)


def _audit_of(options: Namespace) -> Audit:
    verdicts = read_worklist(options.data, options).verdicts
    tickets = list(verdicts)
    plans = {ticket.plan for ticket in tickets}
    if any(goal != "measure" for goal, *_ in plans):
        raise ValueError(
            "These rows were not drawn at random, so they say nothing of the others. "
            "Audit a worklist from 'review --goal measure'."
        )
    if len(plans) != 1 or len(tickets) > tickets[0].count:
        raise ValueError(f"{options.data} must hold the rows of one worklist.")
    checked = [ticket for ticket in tickets if verdicts[ticket]]
    if not checked:
        raise ValueError(f"{options.data} has no verdict. Write positive or negative.")
    if n_left := tickets[0].count - len(checked):
        say(
            "warning",
            f"{n_left:,} rows are blank or gone. They are taken to be like the checked "
            "ones, so the figures are wrong if blank means negative.",
        )
    rows, ranks = np.array([(ticket.row, ticket.rank) for ticket in checked]).T
    plan = ReviewPlan(rows, "measure", ranks, np.array(tickets[0].edges), len(rows))
    return audit(plan, np.array([verdicts[ticket] > 0 for ticket in checked]))
