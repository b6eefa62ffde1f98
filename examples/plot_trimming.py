"""
When does trimming help?
========================

Two sets of handwritten digits, one mostly odd and one mostly even, grow more mixed.
Trimming the rows that look mislabelled changes nothing on clean sets, and gains more
as they mix, for as long as the untrimmed fit is good enough to say which rows those
are. This follows figure 4-2 of Xie (2023), on smaller images.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

from sklearn_wauc import WSAUC

X, digit = load_digits(return_X_y=True)
purities, size, repeats = [1.0, 0.9, 0.8, 0.7, 0.65], 480, 2

aucs = np.zeros((2, len(purities), len(purities)))
for seed in range(repeats):
    train, test, y, truth = train_test_split(X, digit % 2, random_state=seed)
    odd, even = train[y == 1], train[y == 0]
    for i, j in np.ndindex(aucs.shape[1:]):
        wrong_a, wrong_b = (
            round(size * (1 - purities[i])),
            round(size * (1 - purities[j])),
        )
        rows = np.r_[
            odd[wrong_a:size],
            even[size : size + wrong_a],
            even[wrong_b:size],
            odd[size : size + wrong_b],
        ]
        for k, (a, b) in enumerate([(0, 0), (wrong_a / size, wrong_b / size)]):
            model = WSAUC(kernel="rbf", n_components=100, random_state=seed)
            model.set_params(trim_positive=a, trim_negative=b)
            model.fit(rows, np.repeat([1, -1], size))
            aucs[k, i, j] += model.score(test, truth) / repeats

whole, trimmed = aucs
print(f"True AUC at the most mixed: {whole[-1, -1]:.3f}, trimmed {trimmed[-1, -1]:.3f}")

figure, (curves, grid) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
curves.plot(purities, whole.diagonal(), "o-", label="untrimmed (AUC)")
curves.plot(purities, trimmed.diagonal(), "o-", label="trimmed (rpAUC)")
curves.fill_between(purities, whole.diagonal(), trimmed.diagonal(), alpha=0.15)
curves.set(xlabel="share of right labels in both sets", ylabel="true test AUC")
curves.invert_xaxis()
curves.legend()
limit = np.abs(trimmed - whole).max()
image = grid.imshow(trimmed - whole, cmap="RdBu", vmin=-limit, vmax=limit)
grid.set_xticks(range(len(purities)), purities)
grid.set_yticks(range(len(purities)), purities)
grid.set(xlabel="right labels among negatives", ylabel="right labels among positives")
figure.colorbar(image, label="AUC gained by trimming")
plt.show()
