"""
How good is it, and where do I cut?
===================================

With only some positives labelled, and the share of positives among the rest known,
one can still draw the true ROC curve and hold false alarms to 5%.
"""

import matplotlib.pyplot as plt
from sklearn.model_selection import train_test_split

from sklearn_wauc import SAMULT, CalibratedRanker, plotting
from sklearn_wauc.datasets import hide_labels, make_gaussian_ranking
from sklearn_wauc.metrics import auc_interval

X, truth = make_gaussian_ranking(6000, 20, positive_share=0.4, auc=0.95, random_state=0)
y, prior = hide_labels(truth, keep=(0.25, 0), random_state=0), 1 / 3
X, test, y, y_test, _, truth = train_test_split(
    X, y, truth, test_size=0.5, random_state=0
)

model = CalibratedRanker(unlabeled_prior=prior, rule="fpr", target=0.05).fit(X, y)
scores = model.decision_function(test)
found = auc_interval(y_test, scores, unlabeled_prior=prior)
print("Estimated true AUC {:.3f} ({:.3f} to {:.3f})".format(*found))
print(f"True false-positive rate {(scores[truth < 0] > 0).mean():.3f}")

_, (roc, sets, path) = plt.subplots(1, 3, figsize=(14, 4.2), layout="constrained")
plotting.WeakRocDisplay.from_predictions(
    y_test, scores, unlabeled_prior=prior, max_fpr=0.1, name="WSAUC", ax=roc
)
plotting.ScoreDistributionDisplay.from_estimator(model.estimator_, X, y, ax=sets)
plotting.RegularizationPathDisplay.from_estimator(SAMULT(), X, y, ax=path)
plt.show()
