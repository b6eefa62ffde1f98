"""The exact AUC of pairs left out of the square-loss fit, with no refits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..data import Features, Moments, RowSet, Terms, slices
from ..types import Array
from .closed_form import mean_gaps, within_covariance


@dataclass(frozen=True)
class Pairs:
    """Places in the higher and the lower set, and each pair's share of the AUC."""

    high: Array
    low: Array
    shares: Array
    #: Pairs of one group have the same two weights, and share a factorisation.
    groups: Array


def choose_pairs(
    high: RowSet,
    low: RowSet,
    most: int,
    most_groups: int,
    random: np.random.RandomState,
) -> Pairs:
    """All pairs if there are few enough, otherwise a sample drawn by weight."""
    (_, high_kind), (low_kinds, low_kind) = (
        np.unique(rows.mass, return_inverse=True) for rows in (high, low)
    )
    n_groups = (high_kind.max() + 1) * len(low_kinds)
    if len(high) * len(low) <= most and n_groups <= most_groups:
        i, j = np.divmod(np.arange(len(high) * len(low)), len(low))
        shares = high.shares[i] * low.shares[j]
        return Pairs(i, j, shares, high_kind[i] * len(low_kinds) + low_kind[j])
    i, j = (random.choice(len(rows), most, p=rows.shares) for rows in (high, low))
    groups = high_kind[i] * len(low_kinds) + low_kind[j]
    firsts = np.sort(np.unique(groups, return_index=True)[1])
    n = firsts[most_groups] if len(firsts) > most_groups else most
    return Pairs(i[:n], j[:n], np.full(n, 1 / n), groups[:n])


def leave_pair_out_auc(
    features: Features,
    sets: Sequence[RowSet],
    moments: Sequence[Moments],
    terms: Terms,
    alphas: Array,
    pairs: Pairs,
) -> Array:
    """For each alpha, the share of (highest set, lowest set) pairs put in order.

    Taking weight q at offset x from a set of weight W moves its mean by
    ``-q x / (W - q)``, multiplies its covariance by ``W / (W - q)`` and then
    subtracts ``q W / (W - q) ** 2 x x'``. So a group of pairs shares a base, and
    each pair adds a term of low rank.
    """
    wins, gaps = np.zeros(len(alphas)), mean_gaps(moments)
    totals = np.array([m.size.weight for m in moments])
    order = pairs.groups.argsort(kind="stable")
    for group in np.split(order, np.flatnonzero(np.diff(pairs.groups[order])) + 1):
        removed = np.zeros(len(sets))
        removed[-1] = sets[-1].mass[pairs.high[group[0]]]
        removed[0] = sets[0].mass[pairs.low[group[0]]]
        moves = removed / np.maximum(totals - removed, 1e-12 * totals)
        spread = terms.spread * (1 + moves)
        values, vectors = np.linalg.eigh(within_covariance(moments, spread))
        inverses = 1 / (np.maximum(values, 0)[:, None] + alphas)
        for part in slices(len(group), 2**20 // max(len(values), 16 * len(alphas))):
            some = group[part]
            sides = [
                _offsets(features, sets[s], places[some], moments[s].mean, vectors)
                for s, places in ((-1, pairs.high), (0, pairs.low))
            ]
            gram = _gram(*sides[0], *sides[1], gaps @ vectors, inverses)
            margins = _margins(gram, terms, moves, spread)
            scale = np.sqrt(np.abs(gram[-1, -1] * (gram[0, 0] + gram[1, 1])))
            signs = np.sign(margins) * (np.abs(margins) > 1e-13 * np.minimum(scale, 1))
            wins += pairs.shares[some] @ (signs + 1) / 2
    return wins


def _offsets(
    features: Features, rows: RowSet, places: Array, mean: Array, vectors: Array
) -> tuple[Array, Array]:
    """The distinct rows' offsets in the eigenbasis, and which each pair uses."""
    distinct, which = np.unique(places, return_inverse=True)
    basis = features.lift(vectors)

    def project(block: Array) -> Array:
        if sparse.issparse(block) or features.basis is not None:
            return block @ basis - mean @ vectors
        return (block - mean) @ basis

    return features.map_rows(project, rows.rows[distinct]), which


def _gram(
    high: Array, i: Array, low: Array, j: Array, gaps: Array, inverses: Array
) -> Array:
    """Inner products, under the inverse base, of (high row, low row, *gaps).

    The last two axes are pairs and alphas.
    """
    size = 2 + len(gaps)
    gram = np.empty((size, size, len(i), inverses.shape[1]))
    gram[0, 1] = gram[1, 0] = (high[i] * low[j]) @ inverses
    for k, (rows, which) in enumerate([(high, i), (low, j)]):
        gram[k, k] = (rows**2 @ inverses)[which]
        gram[k, 2:] = gram[2:, k] = (rows @ (gaps[:, :, None] * inverses))[:, which]
    gram[2:, 2:] = ((gaps[:, None] * gaps) @ inverses)[:, :, None]
    return gram


def _margins(gram: Array, terms: Terms, moves: Array, spread: Array) -> Array:
    """Each pair's held-out margin, by a Sherman-Morrison step for each update."""
    unit = np.eye(len(gram))
    means = np.vstack([-moves[0] * unit[1], unit[2:]])
    means[-1] -= moves[-1] * unit[0]
    updates = [(weight, means[a] - means[b]) for weight, a, b in terms]
    updates += [(-spread[-1] * moves[-1], unit[0]), (-spread[0] * moves[0], unit[1])]
    # In the basis of the updates, the target and the pair's difference, each step
    # eliminates the first remaining vector.
    basis = np.array(
        [*(v for _, v in updates), terms.pull @ means, unit[0] - unit[1] + unit[-1]]
    )
    rows, columns = np.triu_indices(len(basis))
    mixing = (basis[rows, :, None] * basis[columns, None, :]).reshape(len(rows), -1)
    entries = mixing @ gram.reshape(gram.shape[0] ** 2, -1)
    table = dict(
        zip(zip(rows.tolist(), columns.tolist(), strict=True), entries, strict=True)
    )
    for k, (weight, _) in enumerate(updates):
        pivot = weight / np.maximum(1 + weight * table[k, k], 1e-300)
        for r in range(k + 1, len(basis) - 1):
            scaled = pivot * table[k, r]
            for c in range(r, len(basis)):
                table[r, c] -= scaled * table[k, c]
    return table[len(basis) - 2, len(basis) - 1].reshape(gram.shape[2:])
