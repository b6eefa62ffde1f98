"""The simplest supervision."""

from dataclasses import dataclass

from ..data import RowSet, Terms
from ..protocols import Supervision
from ..types import Array


@dataclass
class TrustedLabels(Supervision):
    """Sets and terms that are taken as they are: no row is doubted."""

    sets: list[RowSet]
    terms: Terms
    strata: Array | None = None
    outer_codes: tuple[int, int] = (-1, 1)
