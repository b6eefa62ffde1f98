"""AutoAUC on text, on wrong labels, with skrub's encoder, and against boosters."""

from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import ParameterSampler, cross_val_predict

from sklearn_wauc import WSAUC, AutoAUC

from . import common, raw_tables

GRID = {
    "max_depth": [2, 3, 4, 6, 8],
    "eta": [0.03, 0.06, 0.1],
    "min_child_weight": [1, 3, 10],
    "subsample": [0.6, 0.8, 1],
    "colsample_bytree": [0.3, 0.6, 1],
    "lambda": [1, 10, 50],
}


def text(folder, name, seed):
    table = pd.read_csv(Path(folder, "weak", f"{name}.csv.gz"), keep_default_na=False)
    train, test = table[table["split"] == "train"], table[table["split"] != "train"]
    votes, voted = train["weak"].to_numpy(), (train["weak"] != 0).to_numpy()
    model = AutoAUC(random_state=seed).fit(train[["text"]], votes)
    scores = {"AutoAUC": model.decision_function(test[["text"]])}
    characters = {"analyzer": "char_wb", "ngram_range": (2, 5), "min_df": 2}
    for unit, options in {"words": {}, "characters": characters}.items():
        tfidf = TfidfVectorizer(sublinear_tf=True, **options)
        X, X_test = tfidf.fit_transform(train["text"]), tfidf.transform(test["text"])
        logistic = LogisticRegression().fit(X[voted], votes[voted])
        scores[f"logistic, {unit}"] = logistic.decision_function(X_test)
        scores[f"WSAUC, {unit}"] = WSAUC().fit(X, votes).decision_function(X_test)
    for method, ranking in scores.items():
        yield {
            "Table": name,
            "Method": method,
            "auc": roc_auc_score(test["label"], ranking),
        }


def suspicion(folder, name, seed):
    """The share of flipped labels among as many suspects as there are flips."""
    from cleanlab.rank import get_label_quality_scores

    train, test, truth, _ = raw_tables.split(folder, name, seed)
    y = raw_tables.weaken(truth, "noisy", seed)
    X, classes = raw_tables.encoded(train, test[:1])[0], (y > 0).astype(int)
    forest = RandomForestClassifier(min_samples_leaf=5, random_state=seed)
    chances = cross_val_predict(forest, X, classes, cv=4, method="predict_proba")
    suspects = {"AutoAUC": AutoAUC(random_state=seed).fit(train, y).suspicion_}
    suspects["cleanlab"] = -get_label_quality_scores(classes, chances)
    for method, doubts in suspects.items():
        top = np.argsort(-doubts)[: np.sum(y != truth)]
        yield {"Table": name, "Method": method, "auc": np.mean((y != truth)[top])}


def encoders(folder, name, seed):
    from skrub import TableVectorizer

    train, test, y, truth = raw_tables.split(folder, name, seed)
    for method, encoder in {"TableEncoder": "auto", "skrub": TableVectorizer()}.items():
        model = AutoAUC(encoder=encoder, random_state=seed).fit(train, y)
        yield {"Table": name, "Method": method, "auc": model.score(test, truth)}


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
    trials = {
        function.__name__: function
        for function in (text, suspicion, encoders, boosters)
    }
    parser = common.command_line(__doc__, splits=3)
    parser.add_argument("comparison", choices=trials)
    args = parser.parse_args()
    names = sorted(chain(*raw_tables.table_names(args.data)))
    if args.comparison == "text":
        names = ["youtube_spam_rules", "sms_spam_rules"]
    cases = [(args.data, name, seed) for name in names for seed in range(args.splits)]
    records = common.run_trials(trials[args.comparison], cases)
    table = common.mean_table(records, "Table", "Method")
    table.loc["mean"] = table.mean()
    common.print_table(table, digits=4)
