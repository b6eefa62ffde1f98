"""
What should each user see next?
===============================

Simulated users choose items by taste and by fame. ``SFCML`` is compared with showing
everyone the most popular items, on choices that were held out.
"""

import matplotlib.pyplot as plt
import numpy as np

from sklearn_wauc import SFCML
from sklearn_wauc.recommendation import (
    interaction_matrix,
    ranking_metrics,
    split_interactions,
)

random = np.random.default_rng(0)
appeal = random.normal(size=(600, 4)) @ random.normal(size=(4, 300))
appeal += random.normal(size=300) + random.gumbel(size=appeal.shape)
users, items = np.nonzero(appeal > np.quantile(appeal, 0.93))

data = interaction_matrix(users, [f"film {k}" for k in items])
train, test = split_interactions(data.matrix, random_state=0)
model = SFCML(random_state=0).fit(train)
print(
    "For the first user:",
    *data.item_ids(model.recommend(train[[0]], k=3))[0],
    sep="\n  ",
)

lengths = [1, 5, 10, 20, 50]
_, ax = plt.subplots(figsize=(6.4, 3.8), layout="constrained")
rankings = {"SFCML": model.decision_function(train), "popularity": train.sum(axis=0)}
for name, scores in rankings.items():
    found = [ranking_metrics(test, scores, seen=train, k=k) for k in lengths]
    print(f"{name}: AUC {found[0].auc:.3f}")
    ax.plot(lengths, [result.recall for result in found], "o-", label=name)
ax.set(xlabel="items shown", ylabel="share of held-out choices among them")
ax.legend()
plt.show()
