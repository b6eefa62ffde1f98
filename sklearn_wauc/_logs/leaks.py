"""Columns of a log that were filled in after the outcome, such as a flag on a fraud."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .._core.curves import auc
from .._core.data import thin
from .._labels import Labels
from .._tables import find_leaks
from .._utils.findings import Finding, finding

_JUDGED = 2000  # rows of each class


def leaking_sources(
    table: Any,
    columns: Mapping[str, Any],
    sources: Mapping[str, str | None],
    labels: Labels,
) -> list[Finding]:
    """The measures of one source vouch for each other, so only its best is tested."""
    sides, found = [thin(rows, at_most=_JUDGED) for rows in labels.outer], []

    def strength(name: str) -> float:
        if columns[name].dtype == object:
            return 0.0
        return abs(
            auc(np.nan_to_num(columns[name], nan=-1e38).astype(float), *sides) - 0.5
        )

    for source in dict.fromkeys(filter(None, sources.values())):
        own = [name for name, of in sources.items() if of == source]
        best = max(own, key=strength)
        for leak in find_leaks(
            table, labels, None, {*own} - {best}, {*columns} - {best}
        ):
            message = (
                f"Column {source!r} gives the outcome away (AUC {leak['value']:.3f}), "
                "as one filled in later does. So it is left out. If it is known in "
                "time, name it in the encoder's numbers=, categories= or dates= "
                "(--number, --text or --date)."
            )
            found.append(finding("leak", source, leak["value"], message))
    return found
