"""
Which row made the bag positive?
================================

Each bag holds eight handwritten digits, and its one label says whether any is a 3.
``MultiInstanceAUC`` learns to rank single digits from that, and points at the culprit.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

from sklearn_wauc import MultiInstanceAUC
from sklearn_wauc.datasets import make_bags

images, digit = load_digits(return_X_y=True)
train, test, *is_three = train_test_split(images, digit == 3, random_state=0)
options = {"bag_size": 8, "witness_share": 1 / 8, "random_state": 0}
X, y, _ = make_bags(train, is_three[0], n_bags=120, **options)
X_test, y_test, truth = make_bags(test, is_three[1], n_bags=40, **options)

model = MultiInstanceAUC(
    kernel="rbf", trim_positive=0.8, n_components=300, random_state=0
)
print(f"AUC of new bags {model.fit(X, y).score(X_test, y_test):.3f}")
rows = model.deciding_rows(X_test, y_test)
rows = rows[y_test[rows, 0] == 1]
print(
    f"The deciding row is a 3 in {np.mean(truth[rows] == 1):.0%} of the positive bags"
)

figure, grid = plt.subplots(4, 8, figsize=(6.4, 3.6), layout="constrained")
for axes, chosen in zip(grid, rows, strict=False):
    members = np.flatnonzero(y_test[:, 1] == y_test[chosen, 1])
    for ax, row in zip(axes, members, strict=True):
        ax.imshow(X_test[row].reshape(8, 8), cmap="Reds" if row == chosen else "Greys")
        ax.set_axis_off()
figure.suptitle("Four positive bags, each with its highest-scored digit in red")
plt.show()
