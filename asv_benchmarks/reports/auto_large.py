"""AutoAUC against one early-stopped LightGBM on whole large tables."""

import warnings
from pathlib import Path
from time import process_time

import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import ParameterSampler, train_test_split

from sklearn_wauc import AutoAUC
from sklearn_wauc.metrics import weak_auc_score

from . import common, raw_tables

DESIGN, SET_ASIDE = ["flights", "diamonds", "lectures", "adult"], ["wages", "ijcnn1"]
FOLDERS = {"adult": "raw", "ijcnn1": "tabular"}
GRID = {
    "num_leaves": [15, 31, 63, 127, 255],
    "learning_rate": [0.03, 0.05, 0.1],
    "min_data_in_leaf": [5, 20, 100],
    "feature_fraction": [0.4, 0.7, 1],
    "lambda_l2": [0, 3, 30],
    "cat_smooth": [10, 50],
}


def read(folder, name):
    path = Path(folder, FOLDERS.get(name, "large"), f"{name}.csv.gz")
    table = pd.read_csv(path, keep_default_na=False, na_values=[""], low_memory=False)
    return table, 2 * table.pop(table.columns[-1]).isin([1, ">50K"]).to_numpy() - 1


def split(folder, name, seed, n_rows=None):
    """(train, test, training truth, test truth): 70% of the rows train, or n_rows."""
    table, truth = read(folder, name)
    n_test = n_rows and min(len(truth) - n_rows, 50_000)
    return train_test_split(
        table,
        truth,
        train_size=n_rows or 0.7,
        test_size=n_test,
        stratify=truth,
        random_state=seed,
    )


def for_lightgbm(table, dropped):
    """Dates as seconds, and other text as categories."""
    table = table.drop(columns=dropped)
    for name in table.select_dtypes(exclude="number"):
        dates = pd.to_datetime(table[name], format="ISO8601", errors="coerce", utc=True)
        is_date = dates.notna().all()
        table[name] = (
            dates.astype("int64") if is_date else table[name].astype("category")
        )
    return table


def lightgbm_fit(train, y, seed, dropped, changes):
    """63 leaves at a rate of 0.05, with native categories, stopped on a tenth."""
    import lightgbm

    start = process_time()
    rows, stop, y, y_stop = train_test_split(
        for_lightgbm(train, dropped),
        y > 0,
        test_size=0.1,
        stratify=y,
        random_state=seed,
    )
    settings = {"objective": "binary", "num_leaves": 63, "learning_rate": 0.05}
    settings |= {"metric": "auc", "verbose": -1, "num_threads": 1, "seed": seed}
    data, stopping = (
        lightgbm.Dataset(rows, y),
        lightgbm.early_stopping(50, verbose=False),
    )
    valid = [data.create_valid(stop, y_stop)]
    model = lightgbm.train(settings | changes, data, 5000, valid, callbacks=[stopping])
    return model.best_score["valid_0"]["auc"], process_time() - start, model, dropped


def peer_of(train, y, seed, n_trials=0):
    """Its scorer and seconds. It may leave out huge categories, which it overfits."""
    kinds = for_lightgbm(train, []).select_dtypes("category")
    huge = [name for name in kinds if kinds[name].nunique() > 1000]
    fits = [
        lightgbm_fit(train, y, seed, dropped, {})
        for dropped in ([[], huge] if huge else [[]])
    ]
    _, seconds, model, dropped = best = max(fits, key=lambda fit: fit[0])
    for changes in ParameterSampler(GRID, n_trials, random_state=seed):
        tried = lightgbm_fit(train, y, seed, dropped, changes)
        _, _, model, _ = best = max(best, tried, key=lambda fit: fit[0])
    return lambda new: model.predict(for_lightgbm(new, dropped), num_threads=1), seconds


def trial(folder, name, setting, seed, n_trials=0, n_rows=None):
    train, test, truth, test_truth = split(folder, name, seed, n_rows)
    y = raw_tables.weaken(truth, setting, seed)
    start = process_time()
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        ours = AutoAUC(n_jobs=1, random_state=seed).fit(train, y)
    seconds = process_time() - start
    peer, their_seconds = peer_of(train, y, seed, n_trials)
    auc = roc_auc_score(test_truth, ours.decision_function(test))
    is_tested = pd.notna(ours.held_out_scores_)
    own_auc = weak_auc_score(y[is_tested], ours.held_out_scores_[is_tested])
    yield {
        "Table": name,
        "Labels": setting,
        "rows": len(y),
        "lead": auc - roc_auc_score(test_truth, peer(test)),
        "over its best member": own_auc - pd.Series(ours.member_aucs_).max(),
        "our seconds": seconds,
        "their seconds": their_seconds,
    }


if __name__ == "__main__":
    parser = common.command_line(__doc__, splits=3)
    parser.add_argument("--trials", type=int, default=0, help="a search for the peer")
    args = parser.parse_args()
    cases = [
        (args.data, name, setting, seed, args.trials)
        for name in DESIGN + SET_ASIDE
        for setting in (["clean"] if args.trials else ["clean", "noisy", "PU"])
        for seed in range(args.splits)
    ]
    records = common.run_trials(trial, cases)
    leads = common.mean_table(records, "Table", "Labels", "lead")
    seconds = records.groupby("Table")[["our seconds", "their seconds"]].sum()
    for group, names in {
        "design": DESIGN,
        "set aside": SET_ASIDE,
        "all": DESIGN + SET_ASIDE,
    }.items():
        leads.loc[group], seconds.loc[group] = (
            leads.loc[names].mean(),
            seconds.loc[names].sum(),
        )
    leads["time ratio"] = seconds["our seconds"] / seconds["their seconds"]
    leads["our seconds"] = seconds["our seconds"]
    common.print_table(leads, digits=4)
    worst = records["over its best member"].min()
    print(f"The blend's held-out AUC less its best member's, at worst: {worst:.4f}")
