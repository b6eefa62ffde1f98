"""``batch.review``: the next rows to check, as a worklist."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from .._base import shared_docs
from .._files import (
    Chunk,
    FileOptions,
    Table,
    fingerprints,
    identifying,
    is_position,
    note,
    open_table,
)
from .._tables import name_key, value_key, with_settings
from .._utils.wording import speaking_flags
from ..review import ReviewPlan, plan_review, split_review
from ._events import EventLog
from ._id_lists import with_listed_labels
from ._known_labels import label_columns_in
from ._label_columns import (
    LabelColumns,
    listed,
    overruled,
    read_target,
    require_lists,
    without_lists,
)
from ._model import AppliedModel
from ._output_columns import (
    as_written,
    carried,
    check_counts,
    reason_names,
    with_reasons,
)
from ._reasons import Explainer
from ._skipping import already_checked
from ._tickets import Key, Ticket, digests
from ._value import amounts_in, by_value, column_of_stakes
from ._verdicts import tables_in
from ._worklist import REVIEWER

_REASONS = 3
_OWN_TICKET = "table's ticket"  # the new name for a user's own column "ticket"


@speaking_flags
@shared_docs
def review(
    model: Any,
    data: Any,
    count: int = 50,
    *,
    goal: str = "find",
    verdicts: Any = (),
    labels: LabelColumns | None = None,
    no_label: bool = False,
    time: str | None = None,
    skip_for: Any = None,
    value: str | None = None,
    unlabeled_prior: float | str | None = None,
    reviewers: int | None = None,
    reasons: int | None = None,
    show_score: bool = False,
    random_state: Any = 0,
    id: str | Sequence[str] = (),
    keep: str | Sequence[str] = (),
    background: Any = None,
    events: EventLog | None = None,
    in_sample: bool = False,
    outcome: str | None = None,
    free_text: str | Sequence[str] = (),
    embedder: Any = None,
    options: FileOptions | None = None,
) -> Any:
    """Make a worklist of unlabeled rows, as ``sklearn-wauc review`` does.

    Parameters
    ----------
    $batch_model
    count : int, default=50
        The number of rows to check.
    goal : {"find", "learn", "measure"}, default="find"
        Whether to find the most positives now, to train the best next model, or to draw
        a random sample for :func:`audit`, as in
        :func:`~sklearn_wauc.review.plan_review`.
    verdicts : worklist or list of worklists, default=()
        Earlier worklists, as files or data frames. Their checked rows are skipped.
    labels : LabelColumns, default=None
        Which columns hold the labels, so that labelled rows are skipped. A model from
        :func:`fit` stores this. A model fitted in Python can detect the label column of
        its own training table.
    no_label : bool, default=False
        Whether to treat every row as unlabeled, even if a column looks like labels.
    time : str, default=None
        The column of times, for ``skip_for``. By default it is the one given to
        :func:`fit`.
    skip_for : str, default=None
        How long to skip an id after a negative verdict; by default ``"90d"``. An id
        with a positive verdict, or from a worklist without times, is always skipped.
        In an event log without ``until_case``, both verdicts count for this long.
    value : str, default=None
        The column of the money at stake. Rows are then chosen by probability times
        value, as in :func:`score`.
    unlabeled_prior : float or "auto", default=None
        The share of positives among the unlabeled training rows, for the probabilities
        that ``value`` needs, as in :func:`score`.
    reviewers : int, default=None
        The number of reviewers to split the rows among, as in
        :func:`~sklearn_wauc.review.split_review`. The column ``reviewer`` then holds
        each row's reviewer number.
    reasons : int, default=None
        The number of reasons for each row. By default there are three, or none for the
        goal ``"measure"``.
    show_score : bool, default=False
        Whether to show scores and reasons for the goal ``"measure"`` too. They may bias
        the verdicts.
    random_state : int, RandomState or None, default=0
        Seeds the random choice of rows.
    $batch_output
    $batch_events
    $batch_options

    Returns
    -------
    pyarrow.Table
        The worklist. It has an empty column ``verdict`` to fill in, and a column
        ``ticket`` that links each row back to the table.
    """
    check_counts(reasons=reasons, reviewers=reviewers)
    applied, options = (
        AppliedModel(model, outcome, free_text, embedder, in_sample),
        options or FileOptions(),
    )
    applied.require_one_score("A worklist")
    if goal == "learn" and (applied.is_of_bags or hasattr(applied.ranker, "sets_")):
        raise ValueError(
            "A model of bags or sets cannot learn from verdicts on rows. Use the goal "
            "'find' or 'measure'."
        )
    explainer, id, keep = (
        Explainer(applied, background, options),
        [*listed(id)],
        [*listed(keep)],
    )
    data = applied.table_in(data, events, options, [*id, *keep, *listed(value or ())])
    verdicts, wanted = (
        tables_in(verdicts),
        applied.features + (id or applied.ids) + keep,
    )
    with open_table(
        data, options, wanted, headers=applied.headers, is_one_of_several=bool(verdicts)
    ) as table:
        labels, lists = without_lists(labels)
        table = with_listed_labels(
            table, lists, applied.ids_in(table.names, id), options
        )
        rows = table.whole()
    if not no_label:
        require_lists(overruled(applied.target, labels), lists, applied.name)
    X, scores = applied.scored_whole(table, rows, options)
    target, y = applied.target, np.zeros(len(scores), dtype=int)
    if not no_label:
        target = label_columns_in(applied, labels, table, rows)
        if table.has(target.label) and not target.bag:
            y = read_target(target, table, rows, options.decimal, allow_one_kind=True)
    if applied.of_events and y.any():
        note(
            f"{np.count_nonzero(y):,} entities had a case within the last horizon, so "
            "they are not listed. To list them too, pass --no-label."
        )
    ids = applied.ids_in(table.names, id)
    time = time or next(filter(table.has, [applied.notes.get("time")]), None)
    # With times, trust a column that the user declared as an id, even if it looks like
    # a row number.
    declared = [*id, *applied.ids] if time else []
    accounts = [
        name
        for name in ids
        if name != time and (name in declared or not is_position(table, rows, name))
    ]
    is_checked = already_checked(
        applied,
        verdicts,
        (table, rows),
        y,
        accounts,
        time,
        skip_for,
        options,
        target.positive,
    )
    y = np.where(is_checked, -1, y)
    n_known = applied.notes.get("n_labelled", 0) * (target.set is None and not no_label)
    if (
        applied.is_training
        and np.count_nonzero(y) < n_known
        and target == applied.target
    ):
        raise ValueError(
            f"{applied.name} was fitted with {n_known:,} labels on this table, but "
            f"only {np.count_nonzero(y):,} are given here, so known rows would be "
            "listed. Pass the same --verdicts and --negatives."
        )
    if y.all():
        raise ValueError(
            f"Every row of {table.source} has a label, so none is left to review."
        )
    stakes = None
    if value:
        if goal != "find":
            raise ValueError(
                "--value chooses the rows to find money in. Use the goal 'find'."
            )
        amounts = amounts_in(
            rows.columns[table.find([value])[0]], value, applied, options
        )
        stakes, keep = (
            by_value(applied, scores, amounts, unlabeled_prior),
            [*keep, value],
        )
    order = scores if stakes is None else stakes.priority
    plan = plan_review(order, y, count, goal=goal, random_state=random_state)
    # Write the time too: an id may recur every month, so only both identify a row.
    chosen, ids = (
        rows.take(plan.rows),
        list(dict.fromkeys([*ids, time] if time and ids else ids)),
    )
    # Reviewers who see the score tend to agree with it, which would bias an audit.
    is_blind = plan.goal == "measure" and not show_score
    n_reasons = _count_of_reasons(explainer, reasons, is_blind)
    added = ["row", "score", "verdict", REVIEWER, _OWN_TICKET, *reason_names(n_reasons)]
    output = carried(table, chosen, list(dict.fromkeys(ids + keep)), added)
    output = {_OWN_TICKET if name_key(n) == "ticket" else n: output[n] for n in output}
    output |= {"row": plan.rows + 1} | (
        {} if is_blind else {"score": scores[plan.rows]}
    )
    output |= {} if stakes is None else dict([column_of_stakes(stakes, plan.rows)])
    batch = (
        pa.table(output),
        X.take(plan.rows),
        as_written(table, chosen, X.column_names),
    )
    worklist = with_reasons(batch, explainer, n_reasons)
    lasting = [*accounts, time] if accounts and time else accounts
    tickets = list(
        map(str, _tickets(plan, applied, target, (table, rows), lasting, options))
    )
    worklist = worklist.append_column("verdict", pa.array([""] * len(tickets)))
    worklist = worklist.append_column("ticket", pa.array(tickets))
    if (reviewers or 1) == 1:
        return worklist
    assert reviewers is not None
    shares = split_review(plan, reviewers, X=X, random_state=random_state)
    numbers = np.repeat(np.arange(1, reviewers + 1), [*map(len, shares)])
    return worklist.take(np.concatenate(shares)).append_column(
        REVIEWER, pa.array(numbers)
    )


def _count_of_reasons(explainer: Explainer, asked: int | None, is_blind: bool) -> int:
    if asked:
        explainer.require_background()
        return asked
    if not (is_blind or explainer.has_background):
        note("for reasons, name the model's training table with --background.")
    return _REASONS if explainer.has_background and not is_blind else 0


def _tickets(
    plan: ReviewPlan,
    applied: AppliedModel,
    target: LabelColumns,
    part: tuple[Table, Chunk],
    ids: list[str],
    options: FileOptions,
) -> list[Ticket]:
    schema = with_settings(applied.schema, options)
    names = identifying(*part, applied.features, plan.rows)
    of_values, of_ids = (fingerprints(*part, key, schema) for key in (names, ids))
    _, places, counts = np.unique(of_ids, return_inverse=True, return_counts=True)
    has_own_id = (counts[places] == 1) & bool(ids)  # not shared, as a customer's is
    shared = plan.goal, tuple(plan.edges.tolist()), len(plan.rows)
    labels = target.positive, target.negative
    positive, negative = (digests(map(value_key, words)) for words in labels)
    return [
        Ticket(
            *shared,
            rank,
            row,
            Key.of(ids, of_ids[row]) if has_own_id[row] else None,
            Key.of(names, of_values[row]),
            positive,
            negative,
        )
        for rank, row in zip(plan.ranks, plan.rows, strict=True)
    ]
