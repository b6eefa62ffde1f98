"""The tables and pictures of a model's report."""

from functools import partial
from typing import Any

import numpy as np

from .._core.types import Array
from .._labels import NEGATIVE, POSITIVE, SET_NAMES, UNLABELED, Labels
from .._tables import DATE, NUMBER
from .answer import answer_of
from .contents import ReportContents
from .effects import draw_effect
from .page import Page, Panel, Section, picture_of

_ROWS, _COLUMNS, _PANELS = 12, 10, 6
_LEAST_IMPORTANCE = 0.01
_STEADY = 0.8  # of a curve's steps, by their size, that go one way


def page_of(contents: ReportContents) -> Page:
    scores, labeled = contents.scores, contents.labeled
    effects = [e for e in contents.effects if e["importance"] >= _LEAST_IMPORTANCE]
    tables, finds = [_rounds(contents), _rules(contents.ranker)], ""
    if scores is not None and labeled is not None:
        tables += [
            _likely(contents, scores, labeled),
            _suspects(contents, scores, labeled),
        ]
        if contents.aucs and POSITIVE in labeled.codes:
            finds = picture_of(partial(_draw_finds, scores, labeled.row_codes))
    compared = contents.comparison
    beside = [
        Section(f"Compared: {heading.lower()}", heads, rows)
        for heading, (heads, *rows) in (compared.tables() if compared else {}).items()
    ]
    return Page(
        "A fitted ranking" if contents.is_training else "A ranking on labelled rows",
        [*filter(None, answer_of(contents)), *([compared.summary] if compared else [])],
        contents.warnings,
        [table for table in (_aucs(contents), _periods(contents)) if table.rows]
        + beside,
        finds,
        _columns(effects) if effects else None,
        [
            Panel(e["column"], picture_of(partial(draw_effect, effect=e), (3.4, 2.5)))
            for e in [e for e in effects if len(e["values"]) > 1][:_PANELS]
        ],
        [table for table in tables if table.rows],
        contents.read,
    )


def _figure(estimate: float, low: float, high: float, form: str = ".3f") -> list[str]:
    if np.isnan(estimate):
        return ["too few labels", ""]
    return [
        f"{estimate:{form}}",
        "" if np.isnan(low) else f"{low:{form}} to {high:{form}}",
    ]


def _aucs(contents: ReportContents) -> Section:
    rows = [[figure[0], *_figure(*figure[1:])] for figure in contents.aucs]
    note = (
        f"This compares {contents.what}. The AUC is the chance that one of the first "
        "kind outranks one of the second."
    )
    return Section("How well it ranks", ["", "AUC", "95% interval"], rows, note)


def _periods(contents: ReportContents) -> Section:
    periods = contents.is_training and getattr(contents.ranker, "periods_", None)
    rows = [
        [
            f"{_shown(period['start'])} to {_shown(period['end'])}",
            f"{period['n_rows']:,}",
            f"{period['n_positives']:,}",
            *_figure(period["auc"], period["low"], period["high"]),
        ]
        for period in periods or ()
    ]
    heads = ["Period", "Rows", "Positives", "AUC", "95% interval"]
    return Section(
        "By period", heads, rows, "Each was scored by a model of earlier ones."
    )


def _shown(value: Any) -> str:
    if isinstance(value, np.datetime64):
        return str(value)[:10]
    if isinstance(value, float):
        return f"{value:,.6g}"
    return "blank" if value is None else str(value)


def _draw_finds(scores: Array, codes: Array, ax: Any) -> None:
    order = np.argsort(-scores, kind="stable")[: np.sum(~np.isnan(scores))]
    finds = np.r_[0, (codes[order] == POSITIVE).cumsum()]
    depths = np.unique(np.linspace(0, len(order), 400).astype(int))
    ax.plot(depths, finds[depths], label="From the top of the list")
    ax.plot(depths[[0, -1]], finds[[0, -1]], "--", color="grey", label="At random")
    ax.set(xlabel="Rows checked", ylabel="Known positives found")
    ax.legend(loc="lower right")


def _columns(effects: list[dict[str, Any]]) -> Section:
    rows = [
        [effect["column"], f"{effect['importance']:.0%}", _direction(effect)]
        for effect in effects[:_COLUMNS]
    ]
    note = "This is how the model uses them, which need not be cause and effect."
    return Section(
        "The columns that matter", ["Column", "Share", "The score"], rows, note
    )


def _direction(effect: dict[str, Any]) -> str:
    values, effects = effect["values"], effect["effects"]
    if len(values) < 2:
        return "goes by its contents"
    highest, lowest = (_shown(values[k]) for k in (effects.argmax(), effects.argmin()))
    extremes = f"is highest for {highest}, and lowest for {lowest}"
    has_gap = values[-1] is None
    steps = np.diff(effects[: len(effects) - has_gap])
    if effect["kind"] not in (NUMBER, DATE) or not steps.any():
        return extremes
    if abs(steps.sum()) < _STEADY * np.abs(steps).sum():
        return extremes
    trend = "rises with it" if steps.sum() > 0 else "falls as it rises"
    if has_gap and len(values) - 1 in (effects.argmax(), effects.argmin()):
        return (
            f"{trend}, and is {'highest' if highest == 'blank' else 'lowest'} for blank"
        )
    return trend


def _rounds(contents: ReportContents) -> Section:
    rows = [
        [name, goal, f"{checked:,}", f"{found:,}", f"{found / checked:.0%}"]
        for name, goal, checked, found in contents.rounds
    ]
    heads = ["Worklist", "Goal", "Checked", "Positive", "Hit rate"]
    return Section("Rounds of review", heads, rows)


def _rules(ranker: Any) -> Section:
    rules = sorted(getattr(ranker, "rules_", None) or (), key=lambda r: -r["weight"])
    has_labels = any(rule["n_labels"] for rule in rules)
    rows = [
        [
            rule["rule"],
            f"{rule['coverage']:.1%}",
            f"{rule['conflicts']:.1%}",
            f"{rule['weight']:.3f}",
        ]
        + [
            *_figure(rule["precision"], rule["low"], rule["high"], ".0%"),
            f"{rule['n_labels']:,}",
        ]
        * has_labels
        for rule in rules
    ]
    heads = ["Rule", "Coverage", "Conflicts", "Weight"]
    heads += ["Precision", "95% interval", "Labels"] * has_labels
    note = (
        "In training, coverage is the share of the rows on which a rule voted, and "
        "conflicts the share on which another voted against it."
    )
    note += " Precision holds only for rows like the labelled ones." * has_labels
    if rules and not np.isnan(agreement := ranker.rule_agreement_):
        note += f" Agreement with the rules, on held-out rows: {agreement:.3f}."
    return Section("The rules", heads, rows, note)


def _places(scores: Array) -> Array:
    """The share of the scored rows that each one outranks; NaN if it has no score."""
    ranks = scores.argsort().argsort() + 0.5
    return np.where(np.isnan(scores), np.nan, ranks / np.sum(~np.isnan(scores)))


def _codes(labeled: Labels) -> Array:
    """With any verdicts, which `Labels` keeps apart."""
    codes = labeled.row_codes
    for code, rows in zip((NEGATIVE, POSITIVE), labeled.verdicts or (), strict=False):
        codes[rows.rows] = code
    return codes


def _likely(contents: ReportContents, scores: Array, labeled: Labels) -> Section:
    held_out = getattr(contents.ranker, "held_out_scores_", np.nan)
    # A forecast scores only the later rows, but review chooses among all.
    if contents.is_training and np.shape(held_out) == scores.shape:
        scores = np.where(np.isnan(held_out), scores, held_out)
    places, order = _places(scores), np.argsort(-scores, kind="stable")
    rows = [
        [*contents.name_row(row), f"{places[row]:.1%}"]
        for row in order[_codes(labeled)[order] == UNLABELED][:_ROWS].tolist()
        if places[row] > 0.5
    ]
    heads, note = [*contents.row_heads, "Ranks above"], "Check these first."
    return Section("The unlabeled rows most likely to be positive", heads, rows, note)


def _suspects(contents: ReportContents, scores: Array, labeled: Labels) -> Section:
    """Among positives alone, one that ranks low is only an unusual one."""
    codes, places = labeled.row_codes, _places(scores)
    doubt = np.where(codes > 0, 1 - places, places) * (codes != UNLABELED)
    rows = [
        [*contents.name_row(row), SET_NAMES[codes[row]], f"{places[row]:.1%}"]
        for row in np.argsort(-doubt, kind="stable")[:_ROWS].tolist()
        if doubt[row] > 0.5 and NEGATIVE in labeled.codes and labeled.verdicts is None
    ]
    heads = [*contents.row_heads, "Label", "Ranks above"]
    return Section(
        "Suspect labels", heads, rows, "These rank most against their labels."
    )
