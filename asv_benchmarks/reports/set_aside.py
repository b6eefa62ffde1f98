"""Binary problems outside those on which WSAUC's rules were chosen.

The "seen" ones exposed one fault, which was then fixed. The "unseen" ones steered
nothing; if they ever do, move them to "seen" and add new ones.
"""

import numpy as np
import pandas as pd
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


def seen(folder):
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
    return finished(problems, ["wine: second grower", "diabetes", "adult: 6 amounts"])


def unseen(folder):
    from sksurv import datasets as survival

    digits, digit = datasets.load_digits(return_X_y=True)
    wine, grower = datasets.load_wine(return_X_y=True)
    patients, progress = datasets.load_diabetes(return_X_y=True, scaled=False)
    mnist, numeral, _ = common.read_images(folder, "mnist")
    cifar, thing, _ = common.read_images(folder, "cifar10")
    census = pd.read_csv(folder / "raw" / "adult.csv.gz")
    amounts, pair = census.select_dtypes("number"), np.isin(numeral, [3, 5])
    problems = {
        "digits: under five": (digits, digit < 5),
        "digits: nine": (digits, digit == 9),
        "wine: first grower, 3 columns": (wine[:, 1:4], grower == 0),
        "diabetes: worst quarter": (patients, progress > np.quantile(progress, 0.75)),
        "diabetes: sex": (np.delete(patients, 1, axis=1), patients[:, 1] == 2),
        "adult: sex, 6 amounts": (amounts, census["sex"] == "Male"),
        "adult: married, 6 amounts": (
            amounts,
            census["marital_status"].str.startswith("Married"),
        ),
        "MNIST: 3 or 5": (pooled(mnist[pair], 28, 1, 4), numeral[pair] == 5),
        "CIFAR-10: frogs": (pooled(cifar, 32, 3, 8), thing == 6),
    }
    for name in "flchain", "gbsg2", "whas500":
        table, outcome = getattr(survival, f"load_{name}")()
        # flchain's "chapter" is the cause of death, which gives the label away.
        table = pd.get_dummies(table.drop(columns="chapter", errors="ignore"))
        problems[f"{name}: event"] = (
            table.fillna(table.median()),
            outcome[outcome.dtype.names[0]],
        )
    return finished(problems, ["gbsg2: event", "whas500: event"])


def finished(problems, spoiled):
    """Map each name to (X, y), adding a spoiled copy of some."""
    problems = {
        name: (np.asarray(X, dtype=float), np.where(y, 1, -1))
        for name, (X, y) in problems.items()
    }
    for seed, name in enumerate(spoiled):
        X, y = problems[name]
        problems[f"{name}, stray value"] = with_stray_value(X[:2000], seed), y[:2000]
    return problems
