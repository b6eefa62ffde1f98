"""
Do weak labels lead to the supervised model?
============================================

With 10% of the labels, and even with only the positives among those, ``SAMULT``
approaches the model fitted on every label as rows are added. This follows figure 2-1
of Xie (2023), on synthetic data.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.metrics.pairwise import cosine_similarity

from sklearn_wauc import SAMULT
from sklearn_wauc.datasets import hide_labels, make_gaussian_ranking

sizes, repeats = [200, 500, 1000, 2000, 5000, 16_000], 10
settings = {"10% of labels": 0.1, "10% of positive labels only": (0.1, 0)}

results, ceiling = np.zeros((len(settings), len(sizes), 2)), 0.0
for seed in range(repeats):
    X, y = make_gaussian_ranking(20_000, 20, positive_share=0.3, random_state=seed)
    test, truth = X[16_000:], y[16_000:]
    supervised = SAMULT().fit(X[:16_000], y[:16_000])
    ceiling += supervised.score(test, truth) / repeats
    for i, keep in enumerate(settings.values()):
        for j, n in enumerate(sizes):
            model = SAMULT().fit(
                X[:n], hide_labels(y[:n], keep=keep, random_state=seed)
            )
            cosine = cosine_similarity(model.coef_, supervised.coef_).item()
            results[i, j] += np.divide([model.score(test, truth), cosine], repeats)

print(f"True AUC with every label {ceiling:.3f}, with 10% {results[0, -1, 0]:.3f}")

figure, axes = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
panels = ("true test AUC", ceiling), ("cosine with the supervised weights", 1)
for k, (ax, (label, limit)) in enumerate(zip(axes, panels, strict=True)):
    for name, curve in zip(settings, results, strict=True):
        ax.semilogx(sizes, curve[:, k], "o-", label=name)
    ax.axhline(limit, color="gray", linestyle="--", label="every label, all rows")
    ax.set(xlabel="training rows", ylabel=label)
axes[0].legend()
plt.show()
