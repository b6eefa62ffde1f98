"""The released names and signatures. Run this file to record an addition."""

import inspect
import re
from importlib import import_module
from importlib.util import find_spec
from itertools import combinations
from pathlib import Path

from sklearn.base import BaseEstimator

import sklearn_wauc
from sklearn_wauc.cli._arguments import parser

RECORD = Path(__file__).with_name("public_api.txt")
ABSENT = [] if find_spec("torch") else ["neural"]
MODULES = sorted({*sklearn_wauc._MODULES, *sklearn_wauc._EXTRAS, "cli"} - {*ABSENT})


def exported():
    for prefix in "", *(f"{name}." for name in MODULES):
        module = import_module(f"sklearn_wauc.{prefix}".rstrip("."))
        for name in sorted(module.__all__):
            if not inspect.ismodule(item := getattr(module, name)):
                yield prefix + name, item


def signature(item):
    if isinstance(item, type) and issubclass(item, Warning):
        return ""
    parameters = [
        p.replace(annotation=p.empty, default=getattr(p.default, "__name__", p.default))
        if inspect.isfunction(p.default)
        else p.replace(annotation=p.empty)
        for p in inspect.signature(item).parameters.values()
        if p.name != "self"
    ]
    return str(inspect.Signature(parameters))


def public_api():
    for name, item in exported():
        yield name + signature(item)
        if isinstance(item, type) and issubclass(item, BaseEstimator):
            doc = inspect.cleandoc(item.__doc__)  # as Python 3.13 does itself
            fitted = re.findall(r"(?:^|, )([a-z]\w*_)(?=,| :|$)", doc, re.M)
            fitted += [key for key in dir(item) if re.fullmatch(r"[a-z]\w*_", key)]
            yield f"{name} has {' '.join(sorted({*fitted}))}"
        bases = item.__mro__ if isinstance(item, type) else ()
        ours = [vars(cls) for cls in bases if cls.__module__.startswith("sklearn_wauc")]
        for member in sorted(
            {key for namespace in ours for key in namespace if key[0] != "_"}
        ):
            if (
                inspect.isroutine(method := getattr(item, member))
                and member[:4] != "set_"
            ):
                yield f"{name}.{member}{signature(method)}"
    for command, subparser in parser()._actions[-1].choices.items():
        flags = [(a.option_strings or [a.metavar])[-1] for a in subparser._actions]
        yield f"sklearn-wauc {command} {' '.join(sorted(flags))}"


def test_public_api_is_as_recorded():
    recorded = RECORD.read_text().splitlines()
    assert list(public_api()) == [
        line for line in recorded if line.partition(".")[0] not in ABSENT
    ]


def test_the_manual_lists_every_export():
    listed = (RECORD.parents[1] / "doc" / "api.rst").read_text().split()
    names = {name.rpartition(".")[2] for name, _ in exported() if name != "cli.main"}
    assert not names - {*listed}


def test_estimators_agree_on_how_they_take_parameters():
    orders = {}
    for name, item in exported():
        if isinstance(item, type) and issubclass(item, BaseEstimator):
            parameters = dict(inspect.signature(item).parameters)
            parameters.pop("estimator", None)
            assert all(p.kind == p.KEYWORD_ONLY for p in parameters.values()), name
            last = [
                key
                for key in ("n_jobs", "random_state", "verbose")
                if key in parameters
            ]
            assert list(parameters)[len(parameters) - len(last) :] == last, name
            orders[name] = list(parameters)
    shared = [
        "loss",
        "penalty",
        "kernel",
        "gamma",
        "degree",
        "coef0",
        "max_iter",
        "tol",
    ]
    for first, second in combinations(orders.values(), 2):
        both = {*shared} & {*first} & {*second}
        assert [*filter(both.__contains__, first)] == [
            *filter(both.__contains__, second)
        ]


if __name__ == "__main__":
    RECORD.write_text("".join(f"{line}\n" for line in public_api()))
