"""Columns in which rules of thumb vote on the rows."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from .._core.types import Array
from .._labels import show_values
from .._utils.wording import either
from .columns import Column
from .frames import column_of, names_of
from .spelling import find_columns, name_key

#: By `value_key`. False is no vote: a rule that does not fire has no opinion.
NO_VOTES = dict.fromkeys(["", "0", "-0", "false", "abstain"], 0)
VOTES = (
    dict.fromkeys(["1", "true", "yes", "positive"], 1)
    | dict.fromkeys(["-1", "negative"], -1)
    | dict.fromkeys(["no", "none"], 0)  # which among classes could be names
    | NO_VOTES
)
_CODES = {"-1": -1.0, "0": 0.0, "-0": 0.0, "1": 1.0}
# Rules that all fire on long texts agree under either reading, so Snorkel's must
# give clearly more. Both were set by hand.
_OVER_OURS, _CLEAR_Z = 1.6, 2.5


def votes_in(
    column: Column,
    meanings: Mapping[str, int] = VOTES,
    cell: Callable[[int], str] | None = None,
) -> Array:
    """Each row's vote. ``cell`` says where a row's cell is, and what it holds."""
    keys, places = column.keys
    for place in np.unique(places):
        if keys[place] not in meanings:
            row = int(np.argmax(places == place))
            found = f"The rule {column.name!r} has {column.cell(row)} in row {row}"
            allowed = "+1, -1 or 0, True or False,"
            if meanings != VOTES:
                classes = (key for key in meanings if key not in NO_VOTES)
                allowed = f"the name of a class, such as {show_values(classes)},"
            raise ValueError(
                f"{cell(row) if cell else found}, which is no vote. Write {allowed} "
                "or leave it blank."
            )
    return np.array([meanings.get(key, 0) for key in keys], dtype=np.int16)[places]


def find_rules(X: Any, rules: Sequence[str | int]) -> dict[str, int]:
    """The name and the position of each rule's column in a training table."""
    names, width = names_of(X), X.shape[1]
    positions = []
    for rule in rules:
        if isinstance(rule, str) and names:
            positions += find_columns([rule], names, "X")
        elif isinstance(rule, int | np.integer) and -width <= rule < width:
            positions.append(int(rule) % width)
        else:
            raise ValueError(
                f"rules holds {rule!r}, which is no column of X. Give a list of the "
                "names or the positions of the columns that hold the rules' votes."
            )
    if len(set(positions)) == width:
        raise ValueError(
            "Every column is a rule, so there is nothing to learn from. Add "
            "the columns that describe the rows."
        )
    return {names[k] if names else f"x{k}": k for k in positions}


def present_rules(X: Any, rules: Sequence[str]) -> dict[str, int]:
    """Those of the rules that a table with named columns has, and their positions."""
    names = names_of(X) or []
    found = [name for name in rules if name_key(name) in map(name_key, names)]
    return dict(zip(found, find_columns(found, names, "The table"), strict=True))


def read_votes(
    X: Any, rules: Mapping[str, int], meanings: Mapping[str, int] = VOTES
) -> Array:
    """A column of +1, -1 and 0 for each rule."""
    return np.transpose([votes_in(c, meanings) for c in _columns_of(X, rules)])


def refuse_snorkels_coding(X: Any, rules: Mapping[str, int]) -> None:
    """Snorkel writes 0 for a vote against, and -1 for no vote.

    Rules agree with each other more under the right reading than under the wrong one.
    Blanks and words are never in doubt.
    """
    keys = (column.keys for column in _columns_of(X, rules))
    cells = [
        np.array([_CODES.get(k, np.nan) for k in ks])[places] for ks, places in keys
    ]
    codes = np.transpose(cells)
    if not ((codes == 0).any(axis=0) & (codes == -1).any(axis=0)).any():
        return
    codes_of_ours = np.nan_to_num(codes)
    swapped = np.where(codes <= 0, -1 - codes, codes_of_ours)
    excess = _agreements(swapped) - _OVER_OURS * _agreements(codes_of_ours)
    z = excess.sum() / (np.linalg.norm(excess) or 1)
    # Rules mostly keep silent, so where most cells are -1 the doubt is the other way.
    is_mostly_minus = np.mean(codes == -1) > 0.5 and (codes == 1).any()
    if z > (-_CLEAR_Z if is_mostly_minus else _CLEAR_Z):
        convert = either(
            "Convert them with votes.replace({-1: 0, 0: -1})", "Swap -1 and 0 in them"
        )
        raise ValueError(
            "The votes look like Snorkel's, where -1 is no vote and 0 is "
            f"negative. Here it is the reverse. {convert}; or if they are "
            "right, leave a blank in place of each 0."
        )


def _agreements(votes: Array) -> Array:
    """Each row's part of the sum of the correlations between different rules."""
    deviations = votes.std(axis=0)
    standard = (votes - votes.mean(axis=0)) / np.where(deviations, deviations, 1)
    return standard.sum(axis=1) ** 2 - np.square(standard).sum(axis=1)


def _columns_of(X: Any, rules: Mapping[str, int]) -> list[Column]:
    if sparse.issparse(X):
        X = X[:, list(rules.values())].toarray()
        rules = {name: position for position, name in enumerate(rules)}
    return [column_of(X, position, name) for name, position in rules.items()]
