"""`Comparison`: several rankings of the same rows, overall, by period and by group."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._core.types import Array
from .._labels import POSITIVE, ComparedRows, Labels, Times
from .intervals import difference_or_nan, interval_or_nan

BETTER, WORSE, TOO_CLOSE = "better", "worse", "too close to tell"
_POOLED = "within subgroups"
_MOST_PERIODS, _MOST_SUBGROUPS, _BANDS = 12, 20, 5


@dataclass(frozen=True, eq=False)
class Comparison:
    """A comparison of several rankers on the same rows. Printing it gives a table.

    Attributes
    ----------
    records : list of dict
        One dict per ranker and subset of the rows, ready for a data frame.

        - ``scope`` is "all", "period", "subgroup" or "within subgroups". The last
          compares only rows of the same subgroup, and pools the results.
        - ``part`` names the period or subgroup. ``n_rows`` and ``n_positives`` give its
          size.
        - ``ranker`` names the ranker. ``auc`` is its AUC, with a 95% interval from
          ``low`` to ``high``.
        - ``difference`` is the first ranker's AUC minus this one's, with an interval
          from ``difference_low`` to ``difference_high``.
        - ``finds`` is the number of known positives among the ``top`` highest-scored
          rows. These are chosen once, from all rows, and each period or subgroup counts
          those that fall in it. For an event log they are chosen at each cut-off, and
          ``top`` is their total number.
        - ``alerts`` is the share of the overall top rows that are in the subgroup.
        - ``money`` is the share of the positives' total value that lies in the top
          rows. ``money_by_value`` is the same when ranking by probability times value.

        A value is NaN if it does not apply or there are too few labels.
    verdicts : dict of str to str
        For each ranker after the first, whether the first is "better", "worse" or "too
        close to tell".
    summary : str
        The verdicts as sentences.
    compares : str
        What the AUC compares, such as "positive against negative rows".
    """

    records: list[dict[str, Any]]
    verdicts: dict[str, str]
    summary: str
    compares: str

    def tables(self) -> dict[str, list[list[str]]]:
        """Return the records as tables of formatted text.

        Returns
        -------
        dict of str to list
            A table for each heading: a row of column names, followed by the data rows.
        """
        headings = {
            "all": "Overall",
            "period": "By period",
            "subgroup": "By subgroup",
            _POOLED: "Within subgroups, pooled",
        }
        by_scope = {
            h: [r for r in self.records if r["scope"] == s] for s, h in headings.items()
        }
        return {
            heading: self._table(records)
            for heading, records in by_scope.items()
            if records
        }

    def _table(self, records: list[dict[str, Any]]) -> list[list[str]]:
        forms = {
            "": "{part}",
            "Ranker": "{ranker}",
            "Positives": "{n_positives:,} of {n_rows:,}",
            "AUC": "{auc:.3f} ({low:.3f} to {high:.3f})",
            "Lead of the first": "{difference:+.3f} ({difference_low:+.3f} to "
            "{difference_high:+.3f})",
            f"Positives in top {records[0]['top']:,}": "{finds:.0f}",
            "Share of top": "{alerts:.0%}",
            "Money in top": "{money:.0%}",
            "Money, if ranked by expected loss": "{money_by_value:.0%}",
        }

        def cell(form: str, record: dict[str, Any]) -> str:
            text = form.format(**record)
            return "" if ":" in form and "nan" in text else text

        columns = [
            [head, *(cell(form, r) for r in records)] for head, form in forms.items()
        ]
        return [
            list(row) for row in zip(*(c for c in columns if any(c[1:])), strict=True)
        ]

    def __str__(self) -> str:
        lines = [f"AUC of {self.compares}, with 95% intervals."]
        for heading, rows in self.tables().items():
            widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
            lines += [f"{heading}:"]
            lines += [
                "  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows
            ]
        return "\n".join([*lines, self.summary])


def compare_scores(
    scores: Mapping[str, Array],
    labels: Labels,
    judged: Array,
    top: int | None,
    periods: Mapping[str, Array],
    subgroups: Mapping[str, Array],
    stakes: Array | None,
    priorities: Mapping[str, Array],
    cut_offs: Array | None = None,
) -> Comparison:
    """Compare named scores. ``judged`` and each period and subgroup are row masks.

    Given each row's cut-off in an event log, every cut-off has its own ``top`` rows.
    """
    compared, first = labels.compared().part(judged), next(iter(scores.values()))
    is_positive = labels.row_codes == POSITIVE
    if labels.verdicts:
        is_positive[labels.verdicts[1].rows] = True

    lists = [np.flatnonzero(judged)]
    if cut_offs is not None:
        lists = [np.flatnonzero(cut_offs == each) for each in np.unique(cut_offs)]
    lengths = [min(top or max(len(rows) // 20, 1), len(rows)) for rows in lists]
    length = sum(lengths)

    def in_top(order: Array) -> Array:
        listed = np.zeros(len(order))
        for rows, count in zip(lists, lengths, strict=True):
            listed[rows] = _in_top(order[rows], count)
        return listed

    by_score = {name: in_top(values) for name, values in scores.items()}
    by_value = {name: in_top(values) for name, values in priorities.items()}

    def records(
        scope: str, part: str, rows: Array, sides: ComparedRows
    ) -> Iterator[dict[str, Any]]:
        positives = is_positive & rows

        def money(listed: Array | None) -> float:
            if stakes is None or listed is None or scope not in ("all", "period"):
                return np.nan
            lost = stakes * positives
            return float(listed @ lost / (lost.sum() or np.nan))

        for name, values in scores.items():
            auc, low, high = map(float, interval_or_nan(sides, values))
            lead, least, most = (
                [np.nan] * 3
                if name == next(iter(scores))
                else np.clip(difference_or_nan(sides, first, values), -1, 1).tolist()
            )
            listed = by_score[name]
            yield {
                "scope": scope,
                "part": part,
                "ranker": name,
                "n_rows": int(rows.sum()),
                "n_positives": int(positives.sum()),
                "auc": auc,
                "low": low,
                "high": high,
                "difference": lead,
                "difference_low": least,
                "difference_high": most,
                "top": length,
                "finds": np.nan if scope == _POOLED else float(listed @ positives),
                "alerts": float(listed @ rows / length)
                if scope == "subgroup"
                else np.nan,
                "money": money(listed),
                "money_by_value": money(by_value.get(name)),
            }

    found = [*records("all", "", judged, compared)]
    for scope, parts in ("period", periods), ("subgroup", subgroups):
        for part, rows in parts.items():
            if (rows & judged).any():
                found += records(scope, part, rows & judged, compared.part(rows))
    if subgroups:
        strata = np.argmax([*subgroups.values()], axis=0)
        strata += 0 if compared.strata is None else len(subgroups) * compared.strata
        found += records(_POOLED, "", judged, replace(compared, strata=strata))
    overall = found[: len(scores)]
    verdicts = {record["ranker"]: _verdict(record) for record in overall[1:]}
    summary = _summary(overall)
    if not judged.all():
        summary = (
            f"Only {judged.sum():,} rows are compared. The other {np.sum(~judged):,} "
            f"rows are left out, since a model learnt from rows as late. {summary}"
        )
    if len(lists) > 1:
        each = f"{top:,}" if top else "5%"
        summary = (
            f"The top {length:,} rows are the highest {each} at each of the "
            f"{len(lists):,} cut-offs. {summary}"
        )
    return Comparison(found, verdicts, summary, compared.what)


def _in_top(scores: Array, length: int) -> Array:
    """Return 1 for the ``length`` highest scores, and 0 for the others.

    Rows tied at the threshold share the remaining places as fractions.
    """
    edge = np.partition(scores, -length)[-length]
    is_above, is_tied = scores > edge, scores == edge
    return is_above + is_tied * (length - is_above.sum()) / is_tied.sum()


def _verdict(record: dict[str, Any]) -> str:
    is_worse = record["difference_high"] < 0
    return BETTER if record["difference_low"] > 0 else WORSE if is_worse else TOO_CLOSE


def _summary(overall: list[dict[str, Any]]) -> str:
    first, *others = overall
    forms = {
        BETTER: "{0} is better than {1}, by {2:.3f}.",
        WORSE: "{0} is worse than {1}, by {2:.3f}.",
        TOO_CLOSE: "Whether {0} is better than {1} is too close to tell.",
    }
    sentences = [
        forms[_verdict(each)].format(
            first["ranker"], each["ranker"], abs(each["difference"])
        )
        for each in others
    ]
    return " ".join(sentences) or f"{first['ranker']} has an AUC of {first['auc']:.3f}."


def periods_in(times: Times) -> dict[str, Array]:
    """Return a row mask for each period.

    The periods are months for dates and the distinct values for numbers. If that gives
    too many, or all dates are in one month, they are quintiles instead.
    """
    values = times.values

    def shown(value: float) -> str:
        return str(times.shown(value))[:10] if times.are_dates else f"{value:.15g}"

    months = values.astype("M8[s]").astype("M8[M]") if times.are_dates else values
    if times.are_dates and 1 < len(np.unique(months)) <= _MOST_PERIODS:
        return {str(month): months == month for month in np.unique(months)}
    if len(np.unique(values)) <= _MOST_PERIODS and not times.are_dates:
        return {shown(value): values == value for value in np.unique(values)}
    return _bands(values, shown)


def subgroups_of(names: Array, numbers: Array | None) -> dict[str, Array]:
    """Return a row mask for each subgroup.

    There is one subgroup per name, with rare names merged. A numeric column with many
    distinct values is split into quintiles instead.
    """
    distinct, counts = np.unique(names, return_counts=True)
    if numbers is not None and len(distinct) > _MOST_PERIODS:
        is_blank = np.isnan(numbers)
        return _bands(numbers, "{:.4g}".format) | (
            {"(blank)": is_blank} if is_blank.any() else {}
        )
    common = np.sort(distinct[np.argsort(-counts, kind="stable")[:_MOST_SUBGROUPS]])
    found = {name or "(blank)": names == name for name in common.tolist()}
    return found | (
        {"(others)": ~np.isin(names, common)} if len(common) < len(distinct) else {}
    )


def _bands(values: Array, shown: Any) -> dict[str, Array]:
    edges = np.unique(np.nanquantile(values, np.arange(1, _BANDS) / _BANDS))
    bands = np.where(np.isnan(values), -1, edges.searchsorted(values))
    masks, found = (
        [bands == band for band in np.unique(bands[bands >= 0])],
        dict[str, Any](),
    )
    for rows in masks:
        name = f"{shown(values[rows].min())} to {shown(values[rows].max())}"
        found[name] = rows | found.get(name, False)
    return found
