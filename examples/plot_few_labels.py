"""
How many labels do I need?
==========================

``WSAUC``, untuned, and a tuned logistic regression learn to rank tumours from ever
fewer labels, a fifth of them wrong. Both are tested on true labels that neither saw.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedShuffleSplit
from sklearn.preprocessing import StandardScaler

from sklearn_wauc import WSAUC, encode_labels
from sklearn_wauc.datasets import flip_labels, hide_labels

X, diagnosis = load_breast_cancer(return_X_y=True)
truth = encode_labels(diagnosis, positive=0, negative=1)  # 0 is malignant
logistic = LogisticRegression(max_iter=1000)
C = np.array([0.001, 0.03, 1])
grid = {"alpha": 1 / C} if hasattr(logistic, "alpha") else {"C": C}  # alpha from 1.10
tuned = GridSearchCV(logistic, grid, scoring="roc_auc", cv=3)

shares, n_splits = [0.1, 0.2, 0.5, 1], 6
aucs = np.zeros((3, len(shares)))
splits = StratifiedShuffleSplit(n_splits, test_size=0.3, random_state=0).split(X, truth)
for seed, (train, test) in enumerate(splits):
    scaled = StandardScaler().fit(X[train]).transform(X)
    noisy = flip_labels(truth[train], rate=0.2, random_state=seed)
    for k, share in enumerate(shares):
        y = hide_labels(noisy, keep=share, random_state=100 + seed)
        known = scaled[train][y != 0], y[y != 0]
        models = WSAUC().fit(scaled[train], y), tuned.fit(*known), logistic.fit(*known)
        for curve, model in zip(aucs, models, strict=True):
            scores = model.decision_function(scaled[test])
            curve[k] += roc_auc_score(truth[test], scores) / n_splits

_, ax = plt.subplots(figsize=(6.4, 3.8), layout="constrained")
names = "WSAUC, untuned", "logistic regression, tuned", "logistic regression"
for name, curve in zip(names, aucs, strict=True):
    print(f"{name:<28}true AUC {curve.round(3)}")
    ax.plot(np.multiply(shares, len(train)), curve, "o-", label=name)
ax.set(xlabel="labels, a fifth of them wrong", ylabel="true test AUC")
ax.legend()
plt.show()
