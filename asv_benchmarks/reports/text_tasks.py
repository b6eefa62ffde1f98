"""The tasks on texts, and the peers that do them."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold, train_test_split
from sklearn.pipeline import make_union

DESIGN = ["banking77", "cfpb_complaints", "screening_depression", "thai_sentiment"]
SET_ASIDE = ["german_news", "trec_questions"]
ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
NOT_ENGLISH = "german_news", "thai_sentiment"
SETTINGS = "10 positives", "100 labels", "all labels"


@cache
def read(folder, name):
    """At most 4,000 rows."""
    table = pd.read_csv(Path(folder, "texts", f"{name}.csv.gz"), keep_default_na=False)
    return table.sample(min(len(table), 4000), random_state=0, ignore_index=True)


def classes_of(folder, name):
    """The commonest class and the third, or of two classes the rarer."""
    by_size = read(folder, name)["label"].value_counts().index
    return [by_size[1]] if len(by_size) == 2 else [by_size[0], by_size[2]]


def split(folder, name, positive, setting, seed):
    """(training rows, their label codes, test rows, their truth): 55% train."""
    truth = (read(folder, name)["label"] == positive).to_numpy()
    train, test = train_test_split(
        np.arange(len(truth)), train_size=0.55, stratify=truth, random_state=seed
    )
    y = np.where(truth[train], 1, -1)
    positives, negatives = np.flatnonzero(y > 0), np.flatnonzero(y < 0)
    n_positives = max(round(100 * truth.mean()), 5)
    known = {
        "10 positives": positives[:10],
        "100 labels": np.r_[positives[:n_positives], negatives[: 100 - n_positives]],
        "all labels": np.arange(len(y)),
    }[setting]
    return train, y * np.isin(np.arange(len(y)), known), test, truth[test]


def tfidf():
    """Words and their pairs, and runs of two to five characters."""
    options = {"sublinear_tf": True, "min_df": 2}
    return make_union(
        TfidfVectorizer(ngram_range=(1, 2), **options),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), **options),
    )


def logistic(X, y, is_tuned=True):
    """With balanced classes, and tuned if there are negatives. Else C is 3."""
    model = LogisticRegression(C=3, class_weight="balanced", solver="liblinear")
    model.set_params(dual=X.shape[1] > X.shape[0], max_iter=2000, random_state=0)
    if y.min() == 0:
        return model.fit(X, y)
    if not is_tuned:
        return model.fit(X[y != 0], y[y != 0])
    folds = StratifiedKFold(4, shuffle=True, random_state=0)
    search = GridSearchCV(model, {"C": [3, 0.3, 30]}, scoring="roc_auc", cv=folds)
    return search.fit(X[y != 0], y[y != 0])
