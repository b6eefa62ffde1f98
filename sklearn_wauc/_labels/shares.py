"""Each set's share of true positives, from the user's prior and noise rates."""

from typing import Any, NamedTuple

import numpy as np

from .._core.weak import Mixture, Share
from .._utils.warn import warn
from .._utils.wording import either
from .checks import check_share, check_share_pair
from .codes import NEGATIVE, POSITIVE, UNLABELED
from .record import Labels
from .reviewed import prior_before_review


def unused_prior() -> str:
    """Return the warning for a prior that was given although no row is unlabeled."""
    return either(
        "unlabeled_prior has no effect, because y has no unlabeled rows. Those have "
        "the label 0, which encode_labels can give them.",
        "--unlabeled-prior has no effect, because there are no unlabeled rows. Those "
        "have a blank label, or one that --unlabeled names.",
    )


class Interval(NamedTuple):
    """An estimate, with the lower and upper ends of its interval."""

    estimate: float
    low: float
    high: float


def _unlabeled_share(prior: float, by_contamination: float, pure: int) -> float:
    """Return the share of positives among the rows coded 0.

    A prior equal to ``pure`` (0 or 1) says that those rows are a labelled class, so
    their share comes from ``contamination``.
    """
    if prior == pure:
        return by_contamination
    if by_contamination != pure and not np.isclose(prior, by_contamination):
        raise ValueError(
            f"unlabeled_prior says that {prior:.1%} of the unlabeled rows are "
            f"positive, but contamination says {by_contamination:.1%}. Give "
            "their share once, with 0 in its place in contamination."
        )
    return prior


def positive_shares(
    labeled: Labels, unlabeled_prior: Any, contamination: Any
) -> tuple[float, float]:
    """Return the shares of positives in the (highest, lowest) set.

    They are (1, 0) if neither a prior nor contamination is given.
    """
    higher, lower = 1.0, 0.0
    if contamination is not None:
        if np.ndim(contamination) == 0:
            raise ValueError(
                "contamination must be a pair: the share of wrong labels within the "
                "rows labelled positive, and within those labelled negative. It is "
                f"not a flip rate. Got {contamination!r}."
            )
        wrong_positives, lower = check_share_pair(contamination, "contamination")
        higher -= wrong_positives
    if unlabeled_prior is not None:
        prior = check_share(unlabeled_prior, "unlabeled_prior")
        prior = prior_before_review(labeled, prior)
        if labeled.codes[0] == UNLABELED:
            lower = _unlabeled_share(prior, lower, 0)
        elif labeled.codes[-1] == UNLABELED:
            higher = _unlabeled_share(prior, higher, 1)
        elif UNLABELED not in labeled.codes:
            warn(unused_prior())
    if higher - lower < 1e-12:
        raise ValueError(
            f"unlabeled_prior={unlabeled_prior!r} and contamination={contamination!r} "
            f"leave the higher set {higher:.0%} positive and the lower set "
            f"{lower:.0%}, so the labels would say nothing. Check those shares: the "
            "higher set must hold the greater one."
        )
    return higher, lower


def needed_shares(
    labeled: Labels, unlabeled_prior: Any, contamination: Any = None
) -> tuple[float, float]:
    """Call `positive_shares`, and warn if a prior is needed but missing.

    This is for measures that, unlike the AUC, are wrong without the shares.
    """
    unknown = unlabeled_prior is None and contamination is None
    if unknown and UNLABELED in (labeled.codes[0], labeled.codes[-1]):
        warn_of_missing_prior(int(labeled.codes[-1] == UNLABELED))
    return positive_shares(labeled, unlabeled_prior, contamination)


def warn_of_missing_prior(pure: int) -> None:
    """Warn that the unlabeled rows are assumed all negative (0) or positive (1)."""
    rows = either("The rows labelled 0", "The unlabeled rows")
    name = either("unlabeled_prior", "--param unlabeled_prior")
    warn(
        f"{rows} are taken as {'positives' if pure else 'negatives'}. If "
        "they hold both classes, the result is wrong until you give their "
        f"share of positives as {name}. If they do not, pass {name}={pure}."
    )


def given_shares(estimator: Any, codes: list[int]) -> list[Share]:
    """Return each set's share of true positives, from the estimator's parameters."""
    shares: dict[int, Share] = {}
    # With one labelled class, label noise cannot be distinguished from class overlap.
    both = POSITIVE in codes and NEGATIVE in codes
    if estimator.trim_positive == "auto":
        shares[POSITIVE] = "auto" if both else 1.0
    else:
        shares[POSITIVE] = 1 - float(estimator.trim_positive)
    if estimator.trim_negative == "auto":
        shares[NEGATIVE] = "auto" if both else 0.0
    else:
        shares[NEGATIVE] = float(estimator.trim_negative)
    prior = estimator.unlabeled_prior
    if prior is None:
        shares[UNLABELED] = None
    else:
        shares[UNLABELED] = "auto" if prior == "auto" else float(prior)
    if not both and prior == int(POSITIVE in codes):
        raise ValueError(
            f"unlabeled_prior={prior} says that the unlabeled rows are all of the "
            "labelled class, which leaves nothing to rank. Give their true share "
            "of positives, or 'auto'."
        )
    for name, code in ("trim_positive", POSITIVE), ("trim_negative", NEGATIVE):
        if code not in codes and getattr(estimator, name) not in ("auto", 0):
            warn(
                f"{name} has no effect, because no row is known to be "
                f"{'positive' if code > 0 else 'negative'}. To trim the unlabeled "
                "rows, set unlabeled_prior."
            )
    if UNLABELED not in codes and prior not in ("auto", None, 0):
        warn(unused_prior())
    return [shares[code] for code in codes]


def trimmed_shares(
    codes: list[int],
    given: list[Share],
    mixture: Mixture | None,
    trusted: bool,
    most: float = 1.0,
) -> tuple[float, float, float | None]:
    """Resolve ``trim_positive``, ``trim_negative`` and ``unlabeled_prior``.

    Each "auto" is replaced by the mixture's estimate, which is capped at ``most``. An
    estimate of label noise is used only if ``trusted``.
    """
    shares: dict[int, float] = {}
    for index, (code, share) in enumerate(zip(codes, given, strict=True)):
        if isinstance(share, float):
            shares[code] = share
        elif share == "auto" and mixture and (trusted or code == UNLABELED):
            found = float(mixture.shares[index])
            shares[code] = (
                max(found, 1 - most) if code == POSITIVE else min(found, most)
            )
    wrong_positives = round(1 - shares.get(POSITIVE, 1.0), 15)
    return wrong_positives, shares.get(NEGATIVE, 0.0), shares.get(UNLABELED)
