"""
Can I rank with no labels at all?
=================================

Four clinics send their scans and say only what share of them proved malignant.
``UmAUC`` uses just the order of those shares.
"""

import matplotlib.pyplot as plt
from sklearn.datasets import load_breast_cancer
from sklearn.metrics import RocCurveDisplay
from sklearn.model_selection import train_test_split

from sklearn_wauc import UmAUC
from sklearn_wauc.datasets import make_sets

X, diagnosis = load_breast_cancer(return_X_y=True)
X, test, malignant, truth = train_test_split(X, diagnosis == 0, random_state=0)
scans, rates, _ = make_sets(X, malignant, priors=[0.1, 0.3, 0.4, 0.7], random_state=0)

model = UmAUC().fit(scans, rates)
print(f"True test AUC {model.score(test, truth):.3f}")

_, (sets, roc) = plt.subplots(1, 2, figsize=(8, 3.8), layout="constrained")
sets.plot(model.sets_, model.set_scores_, "o-")
sets.set(xlabel="a clinic's share of malignant scans", ylabel="its mean score")
RocCurveDisplay.from_predictions(
    truth, model.decision_function(test), name="UmAUC", ax=roc
)
roc.set(xlabel="false-positive rate", ylabel="true-positive rate")
plt.show()
