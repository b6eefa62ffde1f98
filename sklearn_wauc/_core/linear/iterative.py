"""When iterative fits stop, and the square loss by conjugate gradients."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from ..data import Features, Moments, RowSet, Terms, serial_blas
from ..types import Array
from .closed_form import mean_gaps


@dataclass(frozen=True)
class Stopping:
    """When an iterative solver stops, and where it reports progress."""

    max_iter: int
    tol: float
    report: Callable[[str], None] = lambda message: None


@dataclass(frozen=True)
class Solution:
    """What every solver returns."""

    coef: Array
    n_iter: int = 1
    converged: bool = True


def has_stalled(aucs: Sequence[float], patience: int, tol: float) -> bool:
    """Whether the last ``patience`` epochs failed to beat the others by ``tol``."""
    return len(aucs) > patience and max(aucs) < max(aucs[:-patience]) + tol


def conjugate_gradients(
    hessian_dot: Callable[[Array], Array],
    target: Array,
    diagonal: Array,
    stopping: Stopping,
) -> Solution:
    """Solve a positive definite system, preconditioned by its ``diagonal``."""
    shape = (len(target), len(target))
    # Scaling both sides makes the tolerance independent of the columns' units.
    scale = np.where(diagonal > 0, diagonal, 1) ** -0.5
    n_iter = 0

    def count(_: Array) -> None:
        nonlocal n_iter
        n_iter += 1
        stopping.report(f"conjugate gradients: step {n_iter}")

    # Idle BLAS threads spin, and would slow the threads that do the products.
    with serial_blas():
        coef, unfinished = cg(
            LinearOperator(
                shape, lambda v: scale * hessian_dot(scale * v), dtype=float
            ),
            scale * target,
            rtol=stopping.tol,
            maxiter=stopping.max_iter,
            callback=count,
        )
    return Solution(scale * coef, max(n_iter, 1), not unfinished)


def hessian_product(
    features: Features,
    sets: Sequence[RowSet],
    moments: Sequence[Moments],
    terms: Terms,
    alpha: float,
) -> Callable[[Array], Array]:
    """Multiplication by the square-loss Hessian, with centring left implicit."""
    used = np.flatnonzero(terms.spread).tolist()
    centre = moments[0].mean

    def hessian_dot(coef: Array) -> Array:
        scores = features.dot(coef)
        means = np.array([rows.mean(scores) for rows in sets])
        between = terms.laplacian @ (means - means[0])
        residual = np.zeros_like(scores)
        for s in used:
            within = terms.spread[s] * (scores[sets[s].rows] - means[s])
            residual[sets[s].rows] += sets[s].shares * (within + between[s])
        product = features.tdot(residual)
        # The residuals sum to zero but for rounding, which large means magnify.
        product -= residual.sum() * centre
        product += alpha * coef
        return product

    return hessian_dot


def solve_square_iteratively(
    features: Features,
    sets: Sequence[RowSet],
    moments: Sequence[Moments],
    terms: Terms,
    alpha: float,
    stopping: Stopping,
) -> Solution:
    """Minimise the same risk as `solve_square`; ``moments`` need variances only."""
    hessian_dot = hessian_product(features, sets, moments, terms, alpha)
    gaps, laplacian = mean_gaps(moments), terms.laplacian[1:, 1:]
    diagonal = alpha + terms.spread @ [m.variances for m in moments]
    diagonal += np.einsum("ij,ij->j", gaps, laplacian @ gaps)
    return conjugate_gradients(hessian_dot, terms.pull[1:] @ gaps, diagonal, stopping)
