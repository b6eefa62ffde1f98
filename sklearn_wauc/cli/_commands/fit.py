"""``sklearn-wauc fit``"""

import ast
import textwrap
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import asdict
from importlib import import_module
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from ..._base import encoder_of, params_for
from ..._core.data import linked_units
from ..._core.types import Array
from ..._estimators.one_vs_rest import OneVsRestAUC
from ..._evaluation import NO_FIGURE, Evaluation
from ..._folds import near_copies
from ..._labels import as_fitted, before_review, last_step, read_labels, with_flags
from ..._tables import name_key, schema_of
from ..._utils.files import replacing
from ...inspection._shared import Facts, leaks_in, page_of, profile_of, telling_sizes
from ...model_selection import evaluate_fit
from ...persistence._archive import pack
from .._files.writing import refuse_overwriting
from .._fitting.classes import COMPARED, codes_of_classes, held_out_lines, named_aucs
from .._fitting.figures import evaluation_lines, round_lines, verdict_lines
from .._fitting.rules import agreement_lines, rule_lines
from .._fitting.targets import Target, describe
from .._fitting.training_data import TrainingData, describe_columns, read_training_data
from .._messages import say, say_found
from .._report import ReportFile, row_names
from .._scoring.drift import Drift
from .._scoring.model import SavedModel
from .._scoring.reasons import Explainer, background_of
from .._worklists.worklist import refuse_losing_verdicts

#: The methods for each kind of label, the default first.
_METHODS_FOR = {
    "bag": ("AutoBagAUC", "MultiInstanceAUC"),
    "set": ("AutoSetAUC", "UmAUC"),
}
_WORDS = {"none": None, "true": True, "false": False}
#: For each mark that a ranker must take: the flags that give it, and those that do.
_MARKS = {
    "reviewed": (
        ("reviewed", "verdicts"),
        "AutoAUC, WSAUC, BoostedAUC or CalibratedRanker",
    ),
    "flagged": (("flagged",), "AutoAUC, WSAUC, BoostedAUC or CalibratedRanker"),
    "time": (("time",), "AutoAUC"),
}


def run(options: Namespace) -> None:
    target, ranker = Target().updated(options), _ranker(options)
    if options.out in ("-", options.report):
        raise ValueError("--out needs the name of a file for the model alone.")
    inputs = options.data, *options.append, *options.verdicts
    refuse_overwriting(options.out, *inputs)
    refuse_losing_verdicts(options.out)
    page = ReportFile(options.report, *inputs)
    with replacing(options.out) as stream:
        data = read_training_data(target, options)
        model = _fitted(ranker, data, options)
        name, encoder = type(last_step(model)).__name__, encoder_of(model)
        known = {
            "target": asdict(target),
            "ids": data.ids,
            "likely_ids": ([target.bag] if target.bag else []) + data.likely_ids,
            "reviewed": options.reviewed,
            "flagged": options.flagged,
            "header": list(data.parts[0][0].names),
            "profile": profile_of(encoder, data.X),
            "background": background_of(data.with_votes, encoder.kinds_),
        }
        _tell_of_appended(data, encoder)
        evaluation = _evaluated(model, data, options)
        codes = data.y[:, 0] if target.bag else data.y
        if not target.set:
            _warn_of_leaks(
                model,
                data,
                codes_of_classes(model, data.y).T if target.each else [codes],
            )
        for found in telling_sizes(data.y) if target.bag else ():
            say_found("warning", found["message"])
        read = [describe(target, data.y), *describe_columns(data.columns, encoder)]
        if "reviewed" in data.marks:
            count = np.count_nonzero(data.marks["reviewed"] * data.y)
            read.insert(1, f"Reviewed: {count:,} of the labelled rows")
        if "flagged" in data.marks:
            read.insert(1, f"Flagged: {np.sum(data.marks['flagged'] != ''):,} rows")
        stream.write(pack(model, columns=known))
    if page:
        facts = _facts(SavedModel(model, known), data, evaluation)
        files = [f"File: {table.source}" for table, _ in data.parts]
        page.write(page_of(facts), files + read)
    wrapped = [
        part
        for line in read
        for part in textwrap.wrap(line, 88, subsequent_indent="  ")
    ]
    print(
        *wrapped,
        *_figure_lines(model, name, data, evaluation, options.folds),
        f"Saved {name} to {options.out}",
        sep="\n",
    )


def _evaluated(model: Any, data: TrainingData, options: Namespace) -> Evaluation | None:
    if options.each:
        return None
    skips = options.folds == 1
    ranker = getattr(model, "estimator_", model)
    if skips and not hasattr(ranker, "held_out_scores_"):
        return Evaluation(NO_FIGURE, "", "With --folds 1, no AUC is measured.")
    marks = dict(data.marks)
    found = evaluate_fit(
        model,
        data.with_votes,
        data.y,
        **marks,
        cv=options.folds or 5,
        baseline=not skips,
    )
    if not hasattr(ranker, "_score_summary_"):
        last_step(model)._score_summary_ = found._summary
    return found


def _warn_of_leaks(model: Any, data: TrainingData, outcomes: Iterable[Array]) -> None:
    for codes in outcomes:
        for found in leaks_in(encoder_of(model), data.X, codes):
            say_found("warning", found["message"])


def _figure_lines(
    model: Any, name: str, data: TrainingData, evaluation: Evaluation | None, folds: int
) -> list[str]:
    if evaluation is None:
        return held_out_lines(model, data.y)
    are_picked = any(goal == "find" for _, goal, *_ in data.rounds)
    lines = rule_lines(model, are_picked) if data.votes else []
    if data.votes and np.isnan(evaluation.auc.estimate):
        lines += agreement_lines(model)
    if folds != 1:
        lines += evaluation_lines(name, evaluation)
    chances = data.marks.get("reviewed", np.zeros(0))
    return (
        lines
        + round_lines(data.rounds)
        + verdict_lines(evaluation, bool((chances % 1).any()))
    )


def _facts(
    saved: SavedModel, data: TrainingData, evaluation: Evaluation | None
) -> Facts:
    names = row_names(data.parts, data.ids or data.likely_ids)
    if evaluation is None:
        model = saved.model
        aucs = named_aucs(model, np.c_[model.held_out_aucs_, model.held_out_intervals_])
        return Facts(
            model, True, aucs=aucs, what=COMPARED, basis=model.held_out_basis_, **names
        )
    labeled = None
    if not (saved.target.bag or saved.target.set):
        marks = data.marks.get("reviewed"), data.marks.get("flagged")
        labeled = with_flags(before_review(read_labels(data.y), marks[0]), marks[1])
        labeled = as_fitted(saved.model, labeled)
    named = evaluation.named_aucs(type(saved.ranker).__name__)
    return Facts(
        saved.ranker,
        True,
        evaluation.scores,
        labeled,
        [(name, *auc) for name, auc in named.items()],
        evaluation.compares,
        evaluation.basis,
        Explainer(saved).effects(data.with_votes),
        data.rounds,
        **names,
    )


def _fitted(ranker: Any, data: TrainingData, options: Namespace) -> Any:
    """One that takes raw tables is given the encoder, and any other follows it."""
    encoder = data.encoder().set_params(embedder=options.embedder)
    model, marks = ranker, dict(data.marks)
    if type(ranker).__name__ == "CalibratedRanker":
        ranker.set_params(estimator=_estimator("AutoAUC"))
        ranker = ranker.estimator.set_params(random_state=options.seed)
    if "encoder" in ranker.get_params():
        ranker.set_params(encoder=encoder)
        if data.votes:
            ranker.set_params(rules=list(data.votes))
        model = OneVsRestAUC(ranker) if options.each else model
        model.fit(data.with_votes, data.y, **marks)
    else:
        # Bags are in one fold already, and near copies could chain them together.
        if data.y.ndim == 1 and (near := near_copies(data.X)) is not None:
            marks["groups"] = linked_units([near, marks.get("groups", near)])
        model = Pipeline([("encoder", encoder), ("ranker", ranker)])
        model.fit(data.X, data.y, **params_for(model, marks))
    for name, known in schema_of(encoder_of(model)).items():  # X no longer shows it
        known |= {k: v for k, v in data.schema[name].items() if k != "kind"}
    return model


def _tell_of_appended(data: TrainingData, encoder: Any) -> None:
    if len(data.parts) == 1:
        return
    n_first = len(data.parts[0][1].lines)
    drift = Drift(encoder, profile_of(encoder, data.X[:n_first]))
    drift.add(data.X[n_first:])
    drift.tell()
    if any(goal != "find" for _, goal, *_ in data.rounds):
        say(
            "note",
            "random verdicts are taken to stand for the unlabeled rows of all the "
            "files. If they are from one, the prior and the AUC hold best for that.",
        )


def _estimator(name: str) -> Any:
    return getattr(import_module("sklearn_wauc"), name)()


def _method(options: Namespace) -> str:
    flag = next((flag for flag in _METHODS_FOR if getattr(options, flag)), None)
    name = options.method or (_METHODS_FOR[flag][0] if flag else "AutoAUC")
    if options.rule or options.each:
        _check_auto_flags(name, options)
    for needed, names in _METHODS_FOR.items():
        if (name in names) != (needed == flag):
            raise ValueError(
                f"--{needed} and --method {names[0]} (or {names[1]}) go together."
            )
    return name


def _check_auto_flags(name: str, options: Namespace) -> None:
    if name != "AutoAUC":
        raise ValueError("--rule and --each need AutoAUC, with labels on rows.")
    for flag in ("verdicts",) if options.each else ():
        if getattr(options, flag):
            raise ValueError(
                f"--{flag} is about one class, so it cannot go with --each. Fit that "
                "class with --positive VALUE --negative-rest, and votes of 1 and -1."
            )


def _directions(name: str, options: Namespace, params: list[str]) -> dict[str, int]:
    if "monotonic_cst" not in params:
        raise ValueError("--increasing and --decreasing need AutoAUC or AutoSetAUC.")
    if both := {*map(name_key, options.increasing)} & {
        *map(name_key, options.decreasing)
    }:
        raise ValueError(
            f"{both.pop()!r} cannot be both --increasing and --decreasing."
        )
    return dict.fromkeys(options.increasing, 1) | dict.fromkeys(options.decreasing, -1)


def _ranker(options: Namespace) -> Any:
    name = _method(options)
    ranker = _estimator(name)
    known = sorted(
        set(ranker.get_params())
        - {"order", "estimator", "embedder", "rules", "verbose"}
    )
    params: dict[str, Any] = (
        {"random_state": options.seed} if "random_state" in known else {}
    )
    for mark, (flags, methods) in _MARKS.items():
        for flag in flags:
            if getattr(options, flag) and not has_fit_parameter(ranker, mark):
                raise ValueError(
                    f"{name} cannot learn from --{flag}. Use --method {methods}, with "
                    "labels on rows."
                )
    if options.increasing or options.decreasing:
        params["monotonic_cst"] = _directions(name, options, known)
    if name.startswith("Auto") and (options.folds or 0) > 1:
        params["cv"] = options.folds
    for param in options.param:
        key, equals, text = (part.strip() for part in param.partition("="))
        if not equals or key not in known:
            raise ValueError(
                f"--param {param!r} must be NAME=VALUE, with one of the names of "
                f"{name}: {', '.join(known)}. For another method's, give --method."
            )
        try:
            params[key] = ast.literal_eval(text)
        except (ValueError, SyntaxError):
            params[key] = _WORDS.get(text.casefold(), text)
    return ranker.set_params(**params)
