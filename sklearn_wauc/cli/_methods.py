"""Building the estimator from ``--method`` and the flags that set its parameters."""

import ast
from argparse import Namespace
from importlib import import_module
from typing import Any

_WORDS = {"none": None, "true": True, "false": False}
#: Parameters that other flags set.
_OF_OTHER_FLAGS = {"order", "estimator", "encoder", "embedder", "rules", "verbose"}


def estimator_for(flags: Namespace) -> Any:
    package = import_module("sklearn_wauc")
    default = "AutoBagAUC" if flags.bag else "AutoSetAUC" if flags.set else "AutoAUC"
    name = flags.method or default
    estimator = ranker = getattr(package, name)()
    if name == "CalibratedRanker":
        ranker = estimator.estimator = getattr(package, default)()
    if "random_state" in ranker.get_params():
        ranker.set_params(random_state=flags.seed)
    if flags.novelty:
        if name != "AutoAUC":
            raise ValueError(
                "--novelty is for AutoAUC. Leave out --method, --bag and --set."
            )
        ranker.set_params(members=["novelty"])
    if directions := _directions(flags):
        if "monotonic_cst" not in ranker.get_params():
            raise ValueError(
                f"{name} cannot keep to a column's direction, so --increasing and "
                "--decreasing need AutoAUC, AutoBagAUC or AutoSetAUC."
            )
        ranker.set_params(monotonic_cst=directions)
    known = sorted(set(estimator.get_params(deep=False)) - _OF_OTHER_FLAGS)
    for param in flags.param:
        key, equals, text = (part.strip() for part in param.partition("="))
        if not equals or key not in known:
            raise ValueError(
                f"--param {param!r} must be NAME=VALUE, with one of the names of "
                f"{name}: {', '.join(known)}. For another method's, give --method."
            )
        estimator.set_params(**{key: _value(text)})
    return estimator


def _directions(flags: Namespace) -> dict[str, int]:
    for name in {*flags.increasing} & {*flags.decreasing}:
        raise ValueError(f"{name!r} cannot be both --increasing and --decreasing.")
    return dict.fromkeys(flags.increasing, 1) | dict.fromkeys(flags.decreasing, -1)


def _value(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return _WORDS.get(text.casefold(), text)
