"""The page about an audit."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .page import Page, Section, picture_of


def audit_page(
    result: Any, depths: Sequence[int] | None, draw: Callable[[Any], Any]
) -> Page:
    """``result`` is an Audit, and ``draw`` puts its finds on some axes."""
    count, total = min(100, result.n_unlabeled), result.n_unlabeled
    found, low, high = (count * share for share in result.precision_at(count))
    chance = count * result.hidden_positives.estimate / total
    answer = [
        f"Expect about {found:.0f} positives ({low:.0f} to {high:.0f}) in the top "
        f"{count} of {total:,} unlabeled rows, against {chance:.0f} by chance.",
        f"That rests on {result.n_checked:,} random verdicts, and on no earlier label.",
    ]
    rows = []
    for figure in result.figures(depths):
        estimate, low, high = map(figure["format"].format, figure["interval"])
        if not np.isnan(figure["interval"].estimate):
            rows.append([figure["title"], estimate, f"{low} to {high}"])
    table = Section("Estimates", ["", "Estimate", "95% interval"], rows)
    finds = picture_of(draw)
    return Page("Audit of a ranking", answer, figures=[table], finds=finds)
