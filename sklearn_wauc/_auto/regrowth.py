"""Refit a blend's histogram booster on more rows than the other members can hold."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .._core.data import mean_noise, slices
from .._core.protocols import Comparison, Supervision
from .._core.types import Array, Matrix
from .._engine import Blend, BlendRound, DistinctRows, draw_sample
from .._members import Columns, HistogramFit, columns_of, regrown

#: The booster sees at most this many times ``max_samples`` rows.
MOST_SAMPLE_MULTIPLE = 5
# To bound memory, the booster's table has at most `_CELLS_PER_ROW` cells per row of the
# original sample. A larger sample is used only if it raises the effective sample size
# by the factor `_LEAST_GROWTH`. Neither value was tuned.
_CELLS_PER_ROW, _LEAST_GROWTH = 130, 1.05
_ROWS_AT_ONCE = 16_384


@dataclass(frozen=True)
class Regrowth:
    """A plan to refit the booster on these ``rows`` of the user's table.

    ``growth`` is their effective sample size divided by that of a training fold.
    """

    columns: Columns
    rows: Array
    labels: Comparison
    growth: float
    seed: int

    @classmethod
    def plan(
        cls,
        fitted: BlendRound,
        supervision: Supervision,
        strata: Array,
        sample_weight: Array | None,
        random: np.random.Generator,
    ) -> Self | None:
        """Return a plan, or None unless the blend has a fold's booster to replace."""
        problem, sample = fitted.problem, fitted.problem.distinct.sample
        if not (problem.skips_final_fit and problem.folds and _boosters(fitted.blend)):
            return None
        fit = next(iter(_boosters(fitted.blend).values()))
        width = len(fit.numeric) + len(np.unique(fit.sources))
        factor = min(_CELLS_PER_ROW / max(width, 1), MOST_SAMPLE_MULTIPLE)
        at_most = len(sample.rows)
        larger = draw_sample(
            strata, sample_weight, int(max(factor, 1) * at_most), random
        )
        before, labels = (
            Comparison(
                DistinctRows.unmerged(rows).gather(supervision.sets), supervision.terms
            )
            for rows in (sample, larger)
        )
        growth = mean_noise(*before) / mean_noise(*labels)
        if growth < _LEAST_GROWTH:
            larger, labels, growth = sample, before, 1.0
        growth *= problem.n_rows / len(problem.folds[0].train)
        columns, seed = columns_of(problem), int(random.integers(2**30))
        return cls(columns, larger.rows, labels, growth, seed)

    def apply(self, blend: Blend, encode: Callable[[Array], Matrix]) -> Blend:
        """Return the blend with its booster refitted.

        ``encode`` takes indices of the user's rows, and returns those rows encoded.
        """
        parts, some = list(blend.parts), [*slices(len(self.rows), _ROWS_AT_ONCE)]
        for place, fit in _boosters(blend).items():
            blocks = (encode(self.rows[k]) for k in some)
            fit = regrown(
                fit, self.columns, blocks, self.labels, self.growth, self.seed
            )
            parts[place] = replace(parts[place], fit=fit)
        return replace(blend, parts=parts)


def _boosters(blend: Blend) -> dict[int, HistogramFit]:
    fits = enumerate(part.fit for part in blend.parts)
    return {place: fit for place, fit in fits if isinstance(fit, HistogramFit)}
