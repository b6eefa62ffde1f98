"""Binary problems that played no part in choosing WSAUC's rules."""

import numpy as np
from sklearn import datasets

from . import common

BUILDS = "dropwizard", "gradle", "singularity", "vraptor4", "rails"


def pooled(X, side, channels, block):
    shape = -1, side // block, block, side // block, block, channels
    return X.reshape(shape).mean(axis=(2, 4)).reshape(len(X), -1)


def with_stray_value(X, seed):
    """One value typed with three zeros too many."""
    X, rng = X.copy(), np.random.default_rng(seed)
    row = rng.integers(len(X))
    X[row, rng.choice(np.flatnonzero(X[row]))] *= 1000
    return X


def load(folder):
    """Map each name to (X, y)."""
    digits, digit = datasets.load_digits(return_X_y=True)
    wine, grower = datasets.load_wine(return_X_y=True)
    iris, species = datasets.load_iris(return_X_y=True)
    patients, progress = datasets.load_diabetes(return_X_y=True, scaled=False)
    mnist, numeral, _ = common.read_images(folder, "mnist")
    cifar, thing, _ = common.read_images(folder, "cifar10")
    adult, income = common.read_adult(folder)
    similar = np.isin(numeral, [4, 9])
    problems = {
        "digits: odd": (digits, digit % 2 == 1),
        "digits: eight": (digits, digit == 8),
        "wine: second grower": (wine, grower == 1),
        "iris: versicolor": (iris, species == 1),
        "iris: virginica": (iris, species == 2),
        "diabetes": (patients, progress > np.median(progress)),
        "adult": (adult, income > 0),
        "adult: 6 amounts": (adult[:, :6], income > 0),
        "MNIST: 4 or 9": (pooled(mnist[similar], 28, 1, 2), numeral[similar] == 9),
        "CIFAR-10: vehicles": (pooled(cifar, 32, 3, 4), np.isin(thing, [0, 1, 8, 9])),
    }
    for name in BUILDS:
        X, y = common.read_table(folder / "ci_builds" / f"{name}.csv.gz")
        problems[f"builds: {name}"] = X[y != 0], y[y != 0] > 0
    for seed, name in enumerate(
        ["wine: second grower", "diabetes", "adult: 6 amounts"]
    ):
        X, y = problems[name]
        problems[f"{name}, stray value"] = with_stray_value(X[:2000], seed), y[:2000]
    return {
        name: (X.astype(float), np.where(y, 1, -1)) for name, (X, y) in problems.items()
    }
