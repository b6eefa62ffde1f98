"""
What if only the top matters, or the rows are tampered with?
============================================================

Left: a tenth of the negatives are decoys that top the best single column, and
``PartialAUC`` learns to look past them. Right: on handwritten digits, logistic
regression's ranking falls apart under small changes to the pixels.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_curve
from sklearn.model_selection import train_test_split

from sklearn_wauc import WSAUC, AdversarialAUC, PartialAUC
from sklearn_wauc.metrics import partial_auc_score, robust_auc_score

figure, (top, attack) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")

rng = np.random.default_rng(0)
y = rng.choice([1, -1], 20_000)
X = rng.normal(size=(len(y), 2)) + np.outer(y > 0, [3, 1.5])
X[(y < 0) & (rng.random(len(y)) < 0.1), 0] += 5
X, test, y, truth = train_test_split(X, y, test_size=0.5, random_state=0)
for model in LogisticRegression(), WSAUC(), PartialAUC(max_fpr=0.05):
    name, scores = type(model).__name__, model.fit(X, y).decision_function(test)
    print(f"{name}: partial AUC {partial_auc_score(truth, scores, max_fpr=0.05):.3f}")
    top.plot(*roc_curve(truth, scores)[:2], label=name)
top.axvspan(0, 0.05, color="gray", alpha=0.15)
top.set(xlim=(0, 0.2), xlabel="false-positive rate", ylabel="true-positive rate")
top.legend()

X, digit = load_digits(return_X_y=True)
X, test, y, truth = train_test_split(X / 16, digit % 2 == 1, random_state=0)
epsilons = [0, 0.025, 0.05, 0.1, 0.15]
for name, models in {
    "LogisticRegression": [LogisticRegression().fit(X, y)] * len(epsilons),
    "AdversarialAUC": [AdversarialAUC(epsilon=e).fit(X, y) for e in epsilons],
}.items():
    pairs = list(zip(models, epsilons, strict=True))
    worst = [robust_auc_score(m, test, truth, epsilon=e) for m, e in pairs]
    clean = [robust_auc_score(m, test, truth, epsilon=0) for m in models]
    (line,) = attack.plot(epsilons, worst, "o-", label=f"{name}, attacked")
    attack.plot(epsilons, clean, ":", color=line.get_color(), label=f"{name}, clean")
attack.set(xlabel="largest change to a pixel in [0, 1]", ylabel="test AUC")
attack.legend()
plt.show()
