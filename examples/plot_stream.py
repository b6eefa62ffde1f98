"""
Can it keep up with a drifting stream?
======================================

A simulated stream of CI builds, with rare failures and many unknown outcomes. Halfway
through, the cause of the failures changes. Each build is scored before it is learned
from, and only the model that forgets recovers quickly.
"""

import matplotlib.pyplot as plt
import numpy as np

from sklearn_wauc import SOLA
from sklearn_wauc.datasets import hide_labels
from sklearn_wauc.metrics import weak_auc_score
from sklearn_wauc.model_selection import prequential_auc

n, window = 20_000, 2000
rng = np.random.default_rng(0)
sizes = rng.standard_normal((n, 5))
risk = np.where(np.arange(n) < n // 2, sizes[:, 0], sizes[:, 1])
failed = risk + 0.7 * rng.standard_normal(n) > 1.8
X = sizes * [200, 5, 1, 30, 2] + [1000, 20, 5, 100, 10]  # no scaling is needed
y = hide_labels(failed, keep=0.6, random_state=0)

models = {
    "SOLA": SOLA(),
    "SOLA, half_life=1000": SOLA(half_life=1000),
}
starts = np.arange(window, n, window)
for name, model in models.items():
    auc, scores = prequential_auc(
        model, X, y, batch_size=100, warm_up=500, return_scores=True
    )
    print(f"{name}: prequential AUC {auc:.3f}")
    curve = [
        weak_auc_score(failed[i : i + window], scores[i : i + window]) for i in starts
    ]
    plt.plot(starts + window / 2, curve, "o-", label=name)
plt.axvline(n / 2, color="gray", linestyle="--")
plt.xlabel("builds seen")
plt.ylabel(f"true AUC of {window} builds")
plt.legend()
plt.show()
