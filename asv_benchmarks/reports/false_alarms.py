"""What the default checks find on every table, and how often they catch a made leak.

No table here has a known leak, so each finding is to be read and judged.
"""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets

from sklearn_wauc import AutoAUC, AutoBagAUC, OneVsRestAUC, encode_bags

from . import common, raw_tables
from .record import read

FOLDERS = (
    "tabular tables large anomalies timed ci_builds mil bags outcomes texts votes "
    "more/bags more/outcomes more/texts more/timed more/votes"
)
TOYS = "iris", "wine", "breast_cancer", "digits"
_ROWS = 4000


def table_and_labels(source):
    if source in TOYS:
        return getattr(datasets, f"load_{source}")(return_X_y=True, as_frame=True)
    table = read(source)
    if "bag" not in table:
        table = table.sample(min(len(table), _ROWS), random_state=0)
    table, labels = table[:_ROWS], table.filter(regex="^label")[:_ROWS]
    return table.drop(columns=[*labels, "split"], errors="ignore"), labels.squeeze()


def findings(X, y):
    """Only a linear member is fitted, as the checks do not depend on the members."""
    model = AutoAUC(members=["linear"], n_jobs=1)
    rules = [name for name in X if name.startswith("rule_")]
    model.set_params(rules=rules or None)
    if "bag" in X:
        model, y = AutoBagAUC(members=["linear"], n_jobs=1), encode_bags(y, X["bag"])
        X = X.drop(columns="bag")
    elif y.ndim > 1:
        model, y = OneVsRestAUC(model), y.iloc[:, :4]
    elif not {*y} <= {-1, 0, 1}:
        common_ones = y.value_counts().index[:3]
        y = y.astype(str).where(y.isin(common_ones), "the rest")
        model, X = OneVsRestAUC(model.set_params(rules=None)), X.drop(columns=rules)
    try:
        with warnings.catch_warnings(action="ignore"):
            return model.fit(X, y).findings_
    except ValueError as error:
        return [{"kind": "refused", "column": str(error)[:60], "value": np.nan}]


def on_a_table(source):
    name = source if source in TOYS else f"{source.parent.name}/{source.name[:-7]}"
    yield {"Table": name, "kind": "none"}
    for found in findings(*table_and_labels(source)):
        yield {"Table": name} | {k: found[k] for k in ("kind", "column", "value")}


def with_a_leak(folder, name):
    train, _, truth, _ = raw_tables.split(folder, name, 0, 2000)
    rng, is_high = np.random.default_rng(0), truth > 0
    amounts, draws = rng.gamma(2, 300, len(truth)), rng.random(len(truth))
    leaks = {
        "amount or zero": amounts * is_high,
        "filled for 70%": np.where(is_high & (draws < 0.7), amounts, np.nan),
        "word, 3% wrong": np.where(is_high ^ (draws < 0.03), "closed", "open"),
        "four words": np.array([*"abcd"])[2 * is_high + (draws < 0.5)],
        "label plus noise": is_high + rng.normal(0, 0.2, len(truth)),
    }
    for leak, values in leaks.items():
        found = findings(train.assign(later=values), pd.Series(truth, train.index))
        is_caught = any((f["kind"], f["column"]) == ("leak", "later") for f in found)
        yield {"Leak": leak, "caught": is_caught}


if __name__ == "__main__":
    folder = common.command_line(__doc__, splits=1).parse_args().data
    paths = [p for name in FOLDERS.split() for p in Path(folder, name).glob("*.csv.gz")]
    records = common.run_trials(
        on_a_table, [[each] for each in [*TOYS, *sorted(paths)]]
    )
    print(f"{records['Table'].nunique()} tables")
    print(records[records["kind"] != "none"].round(2).to_string(index=False))
    names = [name for part in raw_tables.table_names(folder) for name in part]
    caught = common.run_trials(with_a_leak, [(folder, name) for name in names])
    common.print_table(caught.groupby("Leak").mean(), digits=2)
