"""The members by name, and using a stored one."""

from .base import Member, Model, Scorer
from .closed_form import Additive, Kernel, Linear, Wide
from .foreign import Foreign
from .trees import Boosted, Forest

#: Slowest first, so that threads finish together. Model files hold these names.
MEMBERS: dict[str, Member] = {
    "boosted": Boosted(),
    "kernel": Kernel(),
    "forest": Forest(),
    "wide": Wide(),
    "additive": Additive(),
    "linear": Linear(),
}


def _member_of(model: Model) -> Member:
    return Foreign() if "estimator" in model else MEMBERS[model["member"]]


def scorer_of(model: Model) -> Scorer:
    """The function that gives a model's standardised scores."""
    score = _member_of(model).scorer(model)
    return lambda views: (score(views) - model["centre"]) / model["scale"]


def check_model(model: Model, width: int) -> None:
    """Refuse a stored model that is not safe to use."""
    _member_of(model).check(model, width)
