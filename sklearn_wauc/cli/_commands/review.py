"""``sklearn-wauc review``"""

from argparse import Namespace
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ..._tables import name_key, value_key, with_settings
from ...review import ReviewPlan, plan_review
from .._files.reading import open_table
from .._files.table import Chunk, Table
from .._files.writing import refuse_overwriting, writer_for
from .._fitting.targets import has_column, read_target
from .._messages import say
from .._scoring.model import SavedModel
from .._scoring.reasons import Explainer
from .._scoring.score_columns import as_written, carried, reason_names, with_reasons
from .._worklists.fingerprints import fingerprints, identifying, is_position
from .._worklists.tickets import Key, Ticket, digests
from .._worklists.verdicts import merged
from .._worklists.worklist import refuse_losing_verdicts

_REASONS = 3
_OWN_TICKET = "table's ticket"  # for a column of the user's that has the name of ours


def run(options: Namespace) -> None:
    write = writer_for(options.out, options.verbatim)
    refuse_overwriting(options.out, options.data, options.model, *options.verdicts)
    refuse_losing_verdicts(options.out)
    saved = SavedModel.open(options)
    saved.require_one_score("A worklist")
    target = saved.target
    wanted = saved.features + (options.id or saved.ids) + options.keep
    with open_table(options, wanted, headers=saved.headers) as table:
        rows = table.whole()
    ((_, X, scores),) = saved.scored(replace(table, chunks=iter([rows])), options)
    y = np.zeros(len(scores), dtype=int)
    if has_column(table, target.label) and not target.bag:
        y = read_target(target, table, rows, options.decimal, allow_one_kind=True)
    y = merged(y, options.verdicts, [(table, rows)], saved.schema, options)[0]
    if y.all():
        raise ValueError(
            f"Every row of {table.source} has a label, so none is left to review."
        )
    plan = plan_review(
        scores, y, options.count, goal=options.goal, random_state=options.seed
    )
    chosen, ids = rows.take(plan.rows), saved.ids_in(table.names, options.id)
    # Whoever sees the model's opinion leans towards it, which would flatter an audit.
    is_blind = plan.goal == "measure" and not options.show_score
    n_reasons = options.reasons or (0 if is_blind else _REASONS)
    added = ["row", "score", "verdict", _OWN_TICKET, *reason_names(n_reasons)]
    output = carried(table, chosen, list(dict.fromkeys(ids + options.keep)), added)
    output = {_OWN_TICKET if name_key(n) == "ticket" else n: output[n] for n in output}
    output |= {"row": plan.rows + 1} | (
        {} if is_blind else {"score": scores[plan.rows]}
    )
    explainer = Explainer(saved)
    explainer.notice(X)
    batch = (
        pa.table(output),
        X.take(plan.rows),
        as_written(table, chosen, X.column_names),
    )
    worklist = with_reasons(batch, explainer, n_reasons)
    lasting = [name for name in ids if not is_position(table, rows, name)]
    tickets = list(map(str, _tickets(plan, saved, (table, rows), lasting, options)))
    worklist = worklist.append_column("verdict", pa.array([""] * len(tickets)))
    write([worklist.append_column("ticket", pa.array(tickets))])
    after = "'audit' or " * (plan.goal == "measure")
    say(
        "note",
        f"{len(tickets):,} rows to check. Write positive or negative under 'verdict', "
        f"keep 'ticket' as it is, and give the file to {after}'fit --verdicts'.",
    )


def _tickets(
    plan: ReviewPlan,
    saved: SavedModel,
    part: tuple[Table, Chunk],
    ids: list[str],
    options: Namespace,
) -> list[Ticket]:
    schema = with_settings(saved.schema, options.decimal, options.day_first)
    names = identifying(*part, saved.features, plan.rows)
    of_values, of_ids = (fingerprints(*part, key, schema) for key in (names, ids))
    _, places, counts = np.unique(of_ids, return_inverse=True, return_counts=True)
    has_own_id = (counts[places] == 1) & bool(ids)  # and not, say, its customer's
    shared = plan.goal, tuple(plan.edges.tolist()), len(plan.rows)
    labels = saved.target.positive, saved.target.negative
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
