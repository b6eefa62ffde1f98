"""Build the histogram booster's input: binned numbers and encoded categories."""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from .._core.data import CategoryReader, slices
from .._core.types import Array, Matrix

# This is the bin for NaN. The booster allows 255 other bins.
_GAP = 255
_ROWS_AT_ONCE = 16_384
# A category with few levels uses the booster's native categorical splits. With many
# levels those overfit, so it is target-encoded instead: each level is replaced by its
# *rate* of positive targets. Sizes in between get both. No constant here was tuned.
_MOST_NATIVE, _LEAST_RATED = 40, 10
# With native categories scikit-learn holds two more copies of the table.
_MOST_CELLS_WITH_NATIVE = 20_000_000
_INNER_FOLDS = 8
# A rate is shrunk toward the mean by ``_PRIOR_RARE_ROWS / minority_share`` pseudo-rows.
_PRIOR_RARE_ROWS = 3.0


def cuts_of(values: Array) -> Array:
    """Return the edges of up to 255 bins. A frequent value gets a single bin to itself.

    scikit-learn would use percentiles, most of which can fall on one frequent value.
    With sample weights, they also take longer to compute than the trees.
    """
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    ends = np.arange(len(distinct) - 1)
    if len(distinct) > _GAP:
        # A frequent value between other values needs two edges.
        order = np.argsort(-counts, kind="stable")[: _GAP // 2]
        left = counts.sum() - counts[order].cumsum() + counts[order]
        per_bin = left / (_GAP - 2 * np.arange(len(order)))
        is_common = np.isin(np.arange(len(counts)), order[: per_bin.argmin()])
        sizes = np.where(is_common, 0, counts)
        bins = (sizes.cumsum() - sizes / 2) // per_bin.min()
        is_edge = (np.diff(bins) > 0) | is_common[1:] | is_common[:-1]
        ends = np.flatnonzero(is_edge)[: _GAP - 1]
    low, high = distinct[ends].astype(float), distinct[ends + 1].astype(float)
    return np.minimum(low / 2 + high / 2, np.nextafter(high, -np.inf))


def _bins_of(values: Array, cuts: Array) -> Array:
    return np.where(np.isnan(values), _GAP, cuts.searchsorted(values)).astype(np.uint8)


def _dense(X: Matrix) -> Array:
    return X.toarray() if sparse.issparse(X) else X


class Lookups(NamedTuple):
    """Lookup tables: table k maps the codes of category ``sources[k]`` to a column.

    The first ``n_native`` tables give codes for native categorical splits. The others
    give the bin of the level's target encoding.
    """

    sources: Array
    tables: list[Array]
    n_native: int

    def design(self, codes: Array, numbers: Array) -> Array:
        """Return a matrix with a column for each table, followed by ``numbers``."""
        design = np.empty((len(codes), len(self.tables) + numbers.shape[1]))
        for k, (source, table) in enumerate(
            zip(self.sources, self.tables, strict=True)
        ):
            design[:, k] = table[codes[:, source]]
        design[:, len(self.tables) :] = numbers
        return design


class Columns(NamedTuple):
    """The roles of the encoded columns.

    ``numeric`` lists the numeric columns, and ``cuts`` their bin edges. ``categories``
    gives the category of each one-hot column, and is -1 for the other columns.
    """

    numeric: Array
    cuts: list[Array]
    categories: Array
    #: The monotonic constraints of the numeric columns, if there are any.
    directions: Array | None = None

    @classmethod
    def of(cls, X: Matrix, numeric: Array, categories: Array) -> Self:
        groups = (X[:, numeric[some]] for some in slices(len(numeric), 16))
        cuts = [cuts_of(column) for group in groups for column in _dense(group).T]
        return cls(numeric, cuts, categories)

    def read(self, X: Matrix) -> "BinnedRows":
        parts = [self._read(X[rows]) for rows in slices(X.shape[0], _ROWS_AT_ONCE)]
        return BinnedRows.joined(parts)

    def _read(self, X: Matrix) -> "BinnedRows":
        numbers = _dense(X[:, self.numeric])
        bins = np.empty(numbers.shape, np.uint8)
        for k, cuts in enumerate(self.cuts):
            bins[:, k] = _bins_of(numbers[:, k], cuts)
        codes = CategoryReader(self.categories)(X)
        return BinnedRows(bins, codes.astype(np.min_scalar_type(codes.max(initial=0))))


class BinnedRows(NamedTuple):
    """Each training row's bin in each numeric column, and its code in each category."""

    bins: Array
    codes: Array

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, rows: Array) -> "BinnedRows":
        return BinnedRows(self.bins[rows], self.codes[rows])

    def design(self, lookups: Lookups) -> Array:
        design = lookups.design(self.codes, self.bins)
        design[:, len(lookups.tables) :][self.bins == _GAP] = np.nan
        return design

    def training_design(
        self, categories: Array, is_high: Array, mass: Array, seed: int
    ) -> tuple[Lookups, Array]:
        """Learn the lookups from these rows, and return them with the training matrix.

        The target encodings in the matrix are out-of-fold, except for small categories.
        """
        sizes = np.bincount(categories[categories >= 0]) + 1
        has_room = self.bins.size + self.codes.size <= _MOST_CELLS_WITH_NATIVE
        is_native = has_room & (sizes <= _MOST_NATIVE)
        native = np.flatnonzero(is_native)
        rated = np.flatnonzero(~is_native | (sizes > _LEAST_RATED))
        tables, held_out = [], []
        # Number the levels as the booster would, so that it does not renumber them.
        for k in native:
            is_seen = np.bincount(self.codes[:, k], minlength=sizes[k]) > 0
            tables.append(np.where(is_seen, is_seen.cumsum() - 1.0, np.nan))
        folds = np.random.default_rng(seed).integers(_INNER_FOLDS, size=len(mass))
        for k in rated:
            codes = self.codes[:, k].astype(int)
            by_code, by_row = category_rates(codes, sizes[k], is_high, mass, folds)
            # With so few levels the encoding only orders them, so it can hardly leak.
            if sizes[k] <= _LEAST_RATED:
                by_row = by_code[codes]
            cuts = cuts_of(by_row)
            tables.append(_bins_of(by_code, cuts).astype(float))
            held_out.append(_bins_of(by_row, cuts))
        lookups = Lookups(np.r_[native, rated], tables, len(native))
        design = self.design(lookups)
        for column, bins in enumerate(held_out, len(native)):
            design[:, column] = bins
        # The booster cannot bin a column that is all NaN.
        design[:, np.isnan(design).all(axis=0)] = 0
        return lookups, design


def design_of(
    X: Matrix, numeric: Array, read: CategoryReader, lookups: Lookups
) -> Array:
    """Convert encoded rows to the matrix that the fitted trees read."""
    return lookups.design(read(X), _dense(X[:, numeric]))


def category_rates(
    codes: Array, size: int, is_high: Array, mass: Array, folds: Array
) -> tuple[Array, Array]:
    """Return the target encoding of each level, and the out-of-fold one of each row.

    A level's encoding is ``sum(w * (y - mean)) / (sum(w) + prior)`` over its rows. A
    row's own value comes from the other ``folds``, or it would leak the row's label.
    """
    mean, n_folds = np.average(is_high, weights=mass), folds.max() + 1
    prior = _PRIOR_RARE_ROWS / min(mean, 1 - mean)
    sums, counts = (
        np.bincount(codes * n_folds + folds, values, size * n_folds).reshape(
            size, n_folds
        )
        for values in (mass * (is_high - mean), mass)
    )
    total, count = sums.sum(axis=1), counts.sum(axis=1) + prior
    by_fold = (total[:, None] - sums) / (count[:, None] - counts)
    return total / count, by_fold[codes, folds]
