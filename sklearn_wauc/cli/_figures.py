"""Formatting the results that the commands print."""

import textwrap
from math import isnan
from typing import Any

import numpy as np

from ..batch import Result
from ..model_selection import Evaluation
from ..review import Agreement, Audit

_LINE = "  {:<28}{: .3f}  ({:.3f} to {:.3f})".format
_CLEAR_LEAD = 0.01
_SHOWN = 20  # the most rules to print; the HTML report lists them all


def fit_lines(result: Result, ranker: Any, shows_auc: bool) -> list[str]:
    found = result.evaluation
    lines = [
        part
        for line in result.description
        for part in textwrap.wrap(line, 88, subsequent_indent="  ")
    ]
    for each in result.findings:
        lines += textwrap.wrap(f"Found: {each['message']}", 88, subsequent_indent="  ")
    if result.classes:
        return lines + _held_out_class_lines(result)
    if getattr(ranker, "rules_", None):
        lines += _rule_lines(ranker, any(each.goal == "find" for each in result.rounds))
        if isnan(found.auc.estimate) and not isnan(agreement := ranker.rule_agreement_):
            lines.append(f"Agreement with the rules, on held-out rows: {agreement:.3f}")
    if shows_auc:
        lines += _evaluation_lines(type(ranker).__name__, found)
    return lines + _round_lines(result)


def _figure_line(name: str, auc: Any) -> str:
    return _LINE(name + " " * (len(name) >= 28), *auc).replace(
        "(nan to nan)", "(too few)"
    )


def _evaluation_lines(name: str, found: Evaluation) -> list[str]:
    basis = textwrap.wrap(found.basis, 88)
    if isnan(found.auc.estimate):
        return basis if found.periods is None else []  # a warning has said why
    how, periods = f", over {found.n_splits} folds", []
    if found.periods is not None:
        how, periods = " as a forecast", ["By period:", *map(_period, found.periods)]
    column = found.best_column_auc
    if column and column.estimate > found.auc.estimate - _CLEAR_LEAD:
        basis.insert(
            0,
            f"The model does hardly better than {found.best_column!r} alone, if at "
            "all.",
        )
    return [
        f"AUC of {found.compares}{how}, with its 95% interval:",
        *(_figure_line(*named) for named in found.named_aucs(name).items()),
        *periods,
        *basis,
    ]


def _period(record: dict[str, Any]) -> str:
    ends = record["start"], record["end"]
    is_dated = isinstance(ends[0], np.datetime64)
    span = " to ".join(str(end)[:10] if is_dated else f"{end:.15g}" for end in ends)
    sizes = "{n_rows:,} rows, {n_positives:,} positive".format(**record)
    if np.isnan(record["low"]):
        return f"  {span:<28} too few labels: {sizes}"
    return f"{_LINE(span, record['auc'], record['low'], record['high'])}  {sizes}"


def _round_lines(result: Result) -> list[str]:
    lines = ["Hit rate of each round:"] * bool(result.rounds) + [
        f"  {name} ({goal}): {found:,} of {checked:,} positive, {found / checked:.0%}"
        for name, goal, checked, found in result.rounds
    ]
    found = result.evaluation
    if found.verdict_auc is not None and not isnan(found.auc.estimate):
        are_drawn = any(each.goal != "find" for each in result.rounds)
        among = (
            "the unlabeled rows"
            if are_drawn
            else "those top rows. Expect it to be low, as they all scored high"
        )
        lines.append(
            f"AUC on the verdicts alone: {found.verdict_auc:.3f}, among {among}"
        )
    return lines


def _held_out_class_lines(result: Result) -> list[str]:
    lines, found = [], result.evaluation
    rankers = [ranker for ranker in result.model.estimators_ if ranker is not None]
    if rankers[0].rules_:
        agreement = np.nanmean([ranker.rule_agreement_ for ranker in rankers])
        lines = [f"Mean agreement with the rules, on held-out rows: {agreement:.3f}"]
    if not isnan(found.auc.estimate):
        lines += [f"Held-out AUC of {found.compares}, with its 95% interval:"]
        lines += class_lines(result)
    return lines + textwrap.wrap(found.basis, 88)


def class_lines(result: Result) -> list[str]:
    lines = [
        f"  {each['class']:<28} too few labels: {each['n_labelled']:,}"
        if isnan(each["auc"].estimate)
        else _figure_line(each["class"], each["auc"])
        + f"  {each['n_labelled']:,} labelled"
        for each in result.classes
    ]
    return [*lines, f"  {'mean':<28}{result.evaluation.auc.estimate: .3f}"]


def _rule_lines(ranker: Any, are_labels_picked: bool) -> list[str]:
    """Format the table of rules, with the highest weight first."""
    rules = sorted(ranker.rules_, key=lambda rule: -rule["weight"])
    has_labels = any(rule["n_labels"] for rule in rules)
    width = max(len("Rule"), *(len(rule["rule"]) for rule in rules[:_SHOWN])) + 2
    lines = [
        f"{'Rule':<{width}}  coverage  conflicts  weight" + "  precision" * has_labels
    ]
    for rule in rules[:_SHOWN]:
        shares = "{coverage:8.1%}{conflicts:11.1%}{weight:8.3f}".format(**rule)
        precision = "  {precision:.0%} ({low:.0%} to {high:.0%}) of {n_labels:,} labels"
        shares += precision.format(**rule) * bool(rule["n_labels"])
        lines.append(f"  {rule['rule']:<{width}}{shares}")
    if len(rules) > _SHOWN:
        lines.append(f"  and {len(rules) - _SHOWN:,} more, which --report lists")
    if has_labels:
        lines.append(
            "The sum of the weights is how much the rules count beside the labels."
        )
    if has_labels and are_labels_picked:
        lines.append(
            "The checked rows came from the top of a list, so the precision of "
            "positive votes looks too high."
        )
    return lines


def audit_lines(result: Audit, figures: list[dict[str, Any]]) -> list[str]:
    lines = [
        f"{result.n_checked:,} verdicts, {result.n_found:,} of them positive, on a "
        f"random sample of {result.n_unlabeled:,} unlabeled rows",
        "Estimates, with their 95% intervals:",
    ]
    for figure in figures:
        estimate, low, high = map(figure["format"].format, figure["interval"])
        shown = f"{estimate:>8}  ({low} to {high})"
        if isnan(figure["interval"].estimate):
            shown = " unknown: it needs verdicts of both kinds"
        lines.append(f"  {figure['title']:<30}{shown}")
    return lines


def agreement_line(found: Agreement) -> str:
    share = "{:.0%} ({:.0%} to {:.0%})".format(*found.share)
    kappa = (
        ""
        if isnan(found.kappa)
        else f" Kappa is {found.kappa:.2f}, where 0 is chance and 1 is perfect."
    )
    rows = f"the {found.n_rows:,} rows that two checked"
    return f"The reviewers agree on {share} of {rows}.{kappa}"


def agreement_json(found: Agreement) -> dict[str, Any]:
    kappa = None if isnan(found.kappa) else found.kappa
    return {"agreement": found.share._asdict() | {"rows": found.n_rows, "kappa": kappa}}
