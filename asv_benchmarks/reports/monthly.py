"""Month after month: verdicts on the top of an open period, percentiles, and money.

DATA has the folders events, timed and tables.
"""

import warnings

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from sklearn_wauc import AutoAUC, AutoBagAUC, AutoSetAUC, datasets, encode_bags
from sklearn_wauc.events import HistoryEncoder
from sklearn_wauc.inspection import compare
from sklearn_wauc.review import plan_review

from . import event_logs
from .common import command_line

N_VERDICTS = 60
TIMED = "bank_calls", "electricity", "food_inspections", "hotel_bookings"
MONEY = {
    "home_equity_default": "LOAN",
    "hotel_cancellation": "adr * (stays_in_weekend_nights + stays_in_week_nights)",
    "taiwan_card_default": "BILL_AMT1",
}


def timed_table(folder, name):
    """The table, its labels and times, and the masks of the past and the open rows."""
    if name in event_logs.HORIZONS:
        events, _, rows, entities = event_logs.read_log(folder / "events" / name)
        encoder = HistoryEncoder(horizon=f"{event_logs.HORIZONS[name]}d")
        is_seen = rows["split"] == "train"
        encoder.fit(rows[is_seen], events=events, entities=entities)
        X = encoder.transform(rows, events=events, entities=entities)
        is_open = rows["time"] == rows["time"][is_seen].max()
        return X, rows["label"].to_numpy(), rows["time"], is_seen, is_open
    X = pd.read_csv(folder / "timed" / f"{name}.csv.gz")
    X = X.drop(columns="entity", errors="ignore").sample(
        min(len(X), 8000), random_state=0
    )
    X = X.sort_values("time", ignore_index=True)
    truth, time, place = X.pop("label").to_numpy(), X.pop("time"), X.index / len(X)
    return X, truth, time, place < 0.7, (place >= 0.6) & (place < 0.7)


def verdicts(folder, name, seed):
    """The change in the later rows' AUC from verdicts on the open period's top."""
    X, truth, time, is_seen, is_open = timed_table(folder, name)
    y, is_seen = np.where(is_open, 0, truth), np.asarray(is_seen)
    model = AutoAUC(random_state=seed)

    def later_auc(**marks):
        model.fit(X[is_seen], y[is_seen], time=time[is_seen], groups=False, **marks)
        model.encoder_.set_params(check_units=False)
        return roc_auc_score(truth[~is_seen], model.decision_function(X[~is_seen]))

    before = later_auc()
    scores = np.where(is_open, model.decision_function(X), -np.inf)
    is_checked = scores >= np.sort(scores)[-N_VERDICTS]
    y[is_checked] = truth[is_checked]
    return {
        "before": before,
        "change": later_auc(reviewed=is_checked[is_seen]) - before,
    }


def halves(folder, name, seed):
    X = pd.read_csv(folder / "tables" / f"{name}.csv.gz").sample(
        frac=1, random_state=seed
    )
    truth, count = X.pop("label").to_numpy(), min(4000, len(X) // 2)
    return X[:count], truth[:count], X[count:], truth[count:]


def percentiles(folder, name, seed):
    """The share of new rows above 95, for each kind of label."""
    X, truth, new, _ = halves(folder, name, seed)
    rng, count = np.random.default_rng(seed), len(truth)
    known = np.where((truth > 0) & (rng.random(count) < 0.3), 1, 0)
    models = {
        kind: AutoAUC(random_state=seed).fit(X, y)
        for kind, y in {
            "clean": truth,
            "noisy": datasets.flip_labels(truth, rate=0.1, random_state=seed),
            "PU": known,
            "semi": np.where(np.arange(count) < 200, truth, 0),
        }.items()
    }
    rows = plan_review(models["PU"].held_out_scores_, known, 200).rows
    is_checked = np.isin(np.arange(count), rows)
    models["verdicts"] = AutoAUC(random_state=seed).fit(
        X, np.where(is_checked, truth, known), reviewed=is_checked
    )
    bags = np.arange(count) // 3
    y = encode_bags(np.bincount(bags, truth > 0)[bags] > 0, bags)
    models["bags"] = AutoBagAUC(random_state=seed).fit(X, y, time=False)
    sets = rng.binomial(4, np.where(truth > 0, 0.65, 0.4))
    models["sets"] = AutoSetAUC(random_state=seed).fit(X, sets)
    return {kind: np.mean(m.percentile(new) > 95) for kind, m in models.items()}


def money(folder, name, seed):
    """The share of the positives' money in the top twentieth."""
    X, truth, new, new_truth = halves(folder, name, seed)
    model = AutoAUC(random_state=seed).fit(X, truth)
    found = compare(model, new, new_truth, value=new.eval(MONEY[name])).records[0]
    return {"by risk": found["money"], "by value": found["money_by_value"]}


WORK = {
    "verdicts": (verdicts, [*event_logs.HORIZONS, *TIMED]),
    "percentiles": (
        percentiles,
        [*MONEY, "bank_marketing", "job_change", "pulsar_htru2"],
    ),
    "money": (money, MONEY),
}

if __name__ == "__main__":
    parser = command_line(__doc__, splits=3)
    parser.add_argument("work", choices=WORK)
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    trial, names = WORK[given.work]
    trials = [
        {"data": name} | trial(given.data, name, seed)
        for name in names
        for seed in range(given.splits)
    ]
    means = pd.DataFrame(trials).groupby("data", sort=False).mean()
    print(pd.concat([means, means.mean().to_frame("mean").T]).round(4).to_string())
