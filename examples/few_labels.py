"""
Ranking tumours with 90% of the labels hidden
=============================================

``SAMULT`` is tuned on the few labels that are left, then compared with logistic
regression on test rows whose true labels neither has seen. One split of so small
a data set is noisy, so ten are averaged.
"""

import numpy as np
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sklearn_wauc import SAMULT, encode_labels
from sklearn_wauc.datasets import hide_labels

X, target = load_breast_cancer(return_X_y=True)
y = encode_labels(target, positive=0, negative=1)  # 0 is malignant

samult = GridSearchCV(
    make_pipeline(StandardScaler(), SAMULT()),
    {"samult__alpha": ["auto", 10, 1, 0.1], "samult__supervised_weight": [0.9, 0.5]},
)
logistic = make_pipeline(StandardScaler(), LogisticRegression())
tuned_logistic = GridSearchCV(
    logistic, {"logisticregression__C": [1, 0.1, 0.01, 10]}, scoring="roc_auc"
)

results = []
splits = StratifiedShuffleSplit(10, test_size=0.3, random_state=0).split(X, y)
for seed, (train, test) in enumerate(splits):
    weak = hide_labels(y[train], keep=0.1, random_state=seed)
    known = weak != 0
    models = (
        samult.fit(X[train], weak),
        logistic.fit(X[train][known], weak[known]),
        tuned_logistic.fit(X[train][known], weak[known]),
    )
    results.append(
        [roc_auc_score(y[test], m.decision_function(X[test])) for m in models]
    )

print(f"Breast cancer: {known.sum()} labelled and {(~known).sum()} unlabeled rows")
print("True test AUC, mean and standard deviation of 10 splits")
names = "SAMULT, tuned", "logistic regression", "logistic regression, tuned"
for name, aucs in zip(names, np.transpose(results), strict=True):
    print(f"  {name:<28}{aucs.mean():.4f} +/- {aucs.std():.4f}")
