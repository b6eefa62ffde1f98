"""The published MovieLens-100k protocol. DATA is a file of user, item, rating."""

import pandas as pd
from implicit.cpu.als import AlternatingLeastSquares
from implicit.cpu.bpr import BayesianPersonalizedRanking
from scipy import sparse
from sklearn.model_selection import ParameterGrid

from sklearn_wauc import SFCML
from sklearn_wauc.recommendation import (
    interaction_matrix,
    ranking_metrics,
    split_interactions,
)

from .common import command_line, print_table, run_trials


def read(path):
    table = pd.read_csv(path, sep="\t", header=None, usecols=[0, 1, 2], dtype=str)
    liked = table[pd.to_numeric(table[2], errors="coerce") >= 4]
    liked = liked[liked.groupby(0)[0].transform("size") >= 5]
    rated = table[1][table[2].str[0].str.isdigit()].unique()
    known = {"known_users": liked[0].unique(), "known_items": rated}
    return interaction_matrix(liked[0], liked[1], **known).matrix


def sfcml(train, held, **params):
    model = SFCML(random_state=0, **params).fit(train, X_val=held)
    return model.decision_function(train)


def factorised(cls):
    def scores(train, held, **params):
        model = cls(random_state=0, num_threads=1, **params)
        model.fit(sparse.csr_matrix(train), show_progress=False)
        return model.user_factors @ model.item_factors.T

    return scores


METHODS = {
    "SFCML, published settings": (
        sfcml,
        {"n_components": [256], "n_iter_no_change": [30]},
    ),
    "SFCML, defaults": (sfcml, {}),
    "SFCML, tuned": (
        sfcml,
        {
            "n_components": [256],
            "margin": [1.4, 1.6, 1.8, 2.0],
            "learning_rate": [0.025, 0.05],
        },
    ),
    "ALS, tuned": (
        factorised(AlternatingLeastSquares),
        {
            "factors": [16, 32, 128],
            "regularization": [3, 10, 30, 100],
            "alpha": [1, 3, 10],
        },
    ),
    "BPR, tuned": (
        factorised(BayesianPersonalizedRanking),
        {
            "factors": [16, 64],
            "regularization": [0.01, 0.03, 0.1],
            "learning_rate": [0.003, 0.01, 0.03],
            "iterations": [200],
        },
    ),
    "popularity": (lambda train, held: train.sum(axis=0), {}),
}


def measure(test, scores, train):
    three, five = (
        ranking_metrics(test, scores, seen=train, k=k, min_relevant=k) for k in (3, 5)
    )
    whole = {"MAP": three.map, "MRR": three.mrr, "AUC": three.auc}
    return {"P@3": three.precision, "NDCG@5": five.ndcg} | whole


def trial(X, seed, method):
    train, held, test = split_interactions(X, test_size=(0.2, 0.2), random_state=seed)
    fit, grid = METHODS[method]

    def merit(scores):
        found = ranking_metrics(held, scores, seen=train, min_relevant=3)
        return found.auc + found.map

    best = max(
        (fit(train, held, **params) for params in ParameterGrid(grid)), key=merit
    )
    liked = (X.sum(axis=0) > 0).nonzero()[0]
    narrow = measure(test[:, liked], best[..., liked], train[:, liked])["AUC"]
    yield {"method": method, **measure(test, best, train), "AUC, liked films": narrow}


if __name__ == "__main__":
    options = command_line(__doc__, 3).parse_args()
    X = read(options.data)
    cases = [(X, seed, method) for method in METHODS for seed in range(options.splits)]
    print_table(run_trials(trial, cases).groupby("method", sort=False).mean(), 4)
