"""AutoAUC against default CatBoost and a searched XGBoost."""

from itertools import chain

from sklearn.metrics import roc_auc_score
from sklearn.model_selection import ParameterSampler

from sklearn_wauc import AutoAUC

from . import common, raw_tables

GRID = {
    "max_depth": [2, 3, 4, 6, 8],
    "eta": [0.03, 0.06, 0.1],
    "min_child_weight": [1, 3, 10],
    "subsample": [0.6, 0.8, 1],
    "colsample_bytree": [0.3, 0.6, 1],
    "lambda": [1, 10, 50],
}


def catboost_scores(train, y, test, seed):
    """Its defaults, with the text columns as categories."""
    from catboost import CatBoostClassifier

    texts = list(train.select_dtypes(exclude="number"))
    train, test = (
        table.fillna(dict.fromkeys(texts, "")).astype(dict.fromkeys(texts, str))
        for table in (train, test)
    )
    model = CatBoostClassifier(
        cat_features=texts,
        random_seed=seed,
        thread_count=1,
        verbose=False,
        allow_writing_files=False,
    )
    return model.fit(*raw_tables.two_classes(train, y)).predict_proba(test)[:, 1]


def boosters(folder, name, seed):
    """XGBoost tries twelve random settings, each stopped early in three folds."""
    import xgboost

    train, test, truth, test_truth = raw_tables.split(folder, name, seed)
    X, X_test = raw_tables.encoded(train, test)
    for setting in "clean", "PU", "semi":
        y = raw_tables.weaken(truth, setting, seed)
        data, tried = xgboost.DMatrix(*raw_tables.two_classes(X, y)), []
        for params in ParameterSampler(GRID, 12, random_state=seed):
            params |= {"objective": "binary:logistic", "nthread": 1, "max_bin": 64}
            folds = {"nfold": 3, "stratified": True, "early_stopping_rounds": 30}
            curve = xgboost.cv(params, data, 1000, metrics="auc", **folds)[
                "test-auc-mean"
            ]
            tried.append((curve.iloc[-1], len(curve), params))
        _, count, best = max(tried, key=lambda attempt: attempt[0])
        scores = {
            "AutoAUC": AutoAUC(n_jobs=1, random_state=seed)
            .fit(train, y)
            .decision_function(test),
            "CatBoost": catboost_scores(train, y, test, seed),
            "XGBoost": xgboost.train(best, data, count).inplace_predict(X_test),
        }
        for method, ranking in scores.items():
            auc = roc_auc_score(test_truth, ranking)
            yield {"Table": name, "Method": f"{method}, {setting}", "auc": auc}


if __name__ == "__main__":
    args = common.command_line(__doc__, splits=1).parse_args()
    names = sorted(chain(*raw_tables.table_names(args.data)))
    cases = [(args.data, name, seed) for name in names for seed in range(args.splits)]
    table = common.mean_table(common.run_trials(boosters, cases), "Table", "Method")
    table.loc["mean"] = table.mean()
    common.print_table(table, digits=4)
