"""The columns of ``--rule``: reading their votes, and the table of what each did."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..._tables import NO_VOTES, VOTES, value_key, votes_in
from .._files.columns import column_at
from .._files.table import Chunk, Table, as_text

_SHOWN = 20  # rules; a report has them all


def read_rules(
    table: Table, chunk: Chunk, names: Sequence[str], classes: Iterable[Any] | None
) -> dict[str, Any]:
    """Each rule's cells as text. One that is no vote, or no class, is refused."""
    meanings = VOTES
    if classes is not None:
        meanings = NO_VOTES | {value_key(str(name)): 0 for name in classes}
    for name, position in zip(names, table.find(names), strict=True):
        cell = partial(table.cell, chunk, position)
        votes_in(column_at(chunk, position, name), meanings, cell)
    return rule_cells(table, chunk, names)


def rule_cells(table: Table, chunk: Chunk, names: Sequence[str]) -> dict[str, Any]:
    """As `read_rules`, unchecked."""
    pairs = zip(names, table.find(names), strict=True)
    return {name: as_text(chunk.columns[position], name) for name, position in pairs}


def rule_lines(ranker: Any, are_labels_picked: bool) -> list[str]:
    """The rules that count most, first."""
    rules = sorted(ranker.rules_, key=lambda rule: -rule["weight"])
    has_labels = any(rule["n_labels"] for rule in rules)
    width = max(len("Rule"), *(len(rule["rule"]) for rule in rules[:_SHOWN])) + 2
    lines = [
        f"{'Rule':<{width}}  coverage  conflicts  weight" + "  precision" * has_labels
    ]
    for rule in rules[:_SHOWN]:
        shares = "{coverage:8.1%}{conflicts:11.1%}{weight:8.3f}".format(**rule)
        precision = "  {precision:.0%} ({low:.0%} to {high:.0%}) of {n_labels:,} labels"
        shares += precision.format(**rule) * bool(rule["n_labels"])
        lines.append(f"  {rule['rule']:<{width}}{shares}")
    if len(rules) > _SHOWN:
        lines.append(f"  and {len(rules) - _SHOWN:,} more, which --report lists")
    if has_labels:
        lines.append("The weights sum to the rules' say beside the labels'.")
    if has_labels and are_labels_picked:
        lines.append("Precision on rows from the top of a list flatters votes of +1.")
    return lines


def agreement_lines(ranker: Any) -> list[str]:
    if np.isnan(ranker.rule_agreement_):
        return []
    return [f"Agreement with the rules, on held-out rows: {ranker.rule_agreement_:.3f}"]
