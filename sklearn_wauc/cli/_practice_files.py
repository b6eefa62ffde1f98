"""The made-up files that the manual's commands read."""

from pathlib import Path
from typing import Any

import numpy as np

from .. import datasets


def save_practice_files(folder: Path) -> list[str]:
    """Write the files and return their names. No file is ever replaced."""
    tables = _claims() | _log()
    for name in tables:
        if (folder / name).exists():
            raise ValueError(f"{folder / name} exists. Give --save an empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        table.to_csv(folder / name, index=False)
    return list(tables)


def _with_outcome(table: Any, labels: Any) -> Any:
    return table.assign(outcome=np.array(["ok", "", "fraud"])[labels + 1])


def _claims() -> dict[str, Any]:
    """One table of claims under each kind of label, and claims month by month."""
    table, truth = datasets.make_claims(2000, as_frame=True, random_state=0)
    some = datasets.hide_labels(truth, keep=0.3, random_state=0)
    found, flagged = datasets.label_by_rule(
        table, truth, keep_flagged=(0.8, 0), keep_unflagged=(0.05, 0), random_state=0
    )
    votes = {"young": table["age"] < 30, "flood": -1 * (table["cause"] == "flood")}
    new = datasets.make_claims(1000, as_frame=True, random_state=1)
    year = _with_outcome(*datasets.make_claims(6000, as_frame=True, random_state=2))
    year = year.sort_values("claimed_on", kind="stable")
    year["claim_id"] = [f"D-{number:07}" for number in range(len(year))]
    month = year["claimed_on"].str[5:7].astype(int)
    to_review = _with_outcome(table, truth).merge(year[month.isin([5, 6])], how="outer")
    return {
        "claims.csv": _with_outcome(table, some),
        "new.csv": _with_outcome(*new),
        "unlabeled.csv": table,
        "known.csv": table.loc[some > 0, ["claim_id"]],
        "alerts.csv": _with_outcome(table, found).assign(alert=flagged),
        "votes.csv": table.assign(**votes),
        "past.csv": year[month < 5],
        "may.csv": year[month == 5].drop(columns="outcome"),
        "june.csv": year[month == 6].drop(columns="outcome"),
        "july.csv": year[month == 7],
        "answers.csv": to_review[["claim_id", "outcome"]],
    }


def _log() -> dict[str, Any]:
    tables = datasets.make_event_log(1200, random_state=0)
    return dict(zip(["log.csv", "cases.csv", "accounts.csv"], tables, strict=True))
