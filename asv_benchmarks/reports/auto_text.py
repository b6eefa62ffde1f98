"""AutoAUC on texts, against TF-IDF and embeddings with logistic regression."""

from time import perf_counter

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegressionCV
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline

from sklearn_wauc import AutoAUC
from sklearn_wauc.preprocessing import TableEncoder

from . import common, text_tasks
from .text_tasks import DESIGN, SET_ASIDE, logistic, read, tfidf


def embedder_for(name):
    is_english = name not in text_tasks.NOT_ENGLISH
    return text_tasks.ENGLISH if is_english else text_tasks.MULTILINGUAL


def embeddings(table, embedder):
    """The model's own vectors of unit length, through the package's cache."""
    from sklearn_wauc._tables import read_for

    encoder = TableEncoder(embedder=embedder, texts=["text"]).fit(table[:50])
    return read_for(encoder, table).values["text"]


def ranking(folder, name, positive, seed):
    table, embedder = read(folder, name)[["text"]], embedder_for(name)
    vectors, X = np.nan_to_num(embeddings(table, embedder)), None
    for setting in text_tasks.SETTINGS:
        train, y, test, truth = text_tasks.split(folder, name, positive, setting, seed)
        if X is None:  # the split is the same in each setting
            X = tfidf().fit(table["text"][train]).transform(table["text"])
        record = {"Set": name, "Labels": setting}
        for method, given, columns in (
            ("default", None, X),
            ("embedder", embedder, vectors),
        ):
            model = AutoAUC(embedder=given, n_jobs=1, random_state=seed)
            ours = model.fit(table.iloc[train], y).decision_function(table.iloc[test])
            theirs = logistic(columns[train], y).decision_function(columns[test])
            record[method] = roc_auc_score(truth, ours) - roc_auc_score(truth, theirs)
        yield record


def screening(folder, seed):
    """The rows read to find 95% of the positives, from five, in rounds of 50."""
    table = read(folder, "screening_depression")
    truth, texts = (table["label"] == "included").to_numpy(), table[["text"]]
    X = tfidf().fit_transform(table["text"])

    def ours(embedder):
        def scores(y, reviewed):
            model = AutoAUC(embedder=embedder, n_jobs=1, random_state=seed)
            return model.fit(texts, y, reviewed=reviewed).decision_function(texts)

        return scores

    def peer(y, reviewed):
        return logistic(X, y, is_tuned=False).decision_function(X)

    def against_all(y, reviewed):
        return peer(y.clip(0), reviewed)

    methods = {"TF-IDF, read rows": peer, "TF-IDF, all rows": against_all}
    methods |= {"AutoAUC": ours(None), "embedder": ours(text_tasks.ENGLISH)}
    for method, scores in methods.items():
        y, reviewed = np.zeros(len(truth), dtype=int), np.zeros(len(truth), dtype=bool)
        y[np.random.default_rng(seed).choice(np.flatnonzero(truth), 5, False)] = 1
        order = []
        while np.sum(y > 0) < 0.95 * truth.sum():
            rows = np.argsort(-np.where(y, -np.inf, scores(y, reviewed)))[:50]
            y[rows], reviewed[rows] = np.where(truth[rows], 1, -1), True
            order += rows.tolist()
        found = 5 + truth[order].cumsum()
        yield {"Method": method, "read": 1 + np.argmax(found >= 0.95 * truth.sum())}


def seconds(work):
    start = perf_counter()
    work()
    return perf_counter() - start


def times(folder):
    """10,000 texts of 500 characters, each joined from two real ones."""
    table, random = read(folder, "screening_depression"), np.random.default_rng(0)
    first, second = (table.sample(10_000, replace=True, random_state=k) for k in (0, 1))
    texts = first["text"].str[:250].to_numpy() + second["text"].str[-250:].to_numpy()
    X, y = pd.DataFrame({"text": texts}), (first["label"] == "included").to_numpy()
    y = y ^ (random.random(len(y)) < 0.05)
    peer = make_pipeline(tfidf(), LogisticRegressionCV())
    ours, theirs = (
        seconds(lambda: AutoAUC().fit(X, y)),
        seconds(lambda: peer.fit(texts, y)),
    )
    print(f"Default: {ours:.1f} s against {theirs:.1f} s, {ours / theirs:.2f}x")

    from sentence_transformers import SentenceTransformer

    X, y = X[:2000].assign(text=lambda t: t["text"] + f" {perf_counter()}"), y[:2000]
    once = seconds(
        lambda: SentenceTransformer(text_tasks.ENGLISH).encode(list(X["text"]))
    )
    plain = seconds(lambda: AutoAUC().fit(X, y))
    both = seconds(lambda: AutoAUC(embedder=text_tasks.ENGLISH).fit(X, y))
    print(f"Embedder, 2,000 new texts: {both:.1f} s, {both / (once + plain):.2f}x")


if __name__ == "__main__":
    parser = common.command_line(__doc__, splits=3)
    parser.add_argument("measure", choices=["ranking", "screening", "times"])
    parser.add_argument("--design", action="store_true", help="only the design sets")
    args = parser.parse_args()
    if args.measure == "times":
        times(args.data)
    elif args.measure == "screening":
        cases = [(args.data, seed) for seed in range(args.splits)]
        records = common.run_trials(screening, cases)
        common.print_table(records.groupby("Method", sort=False).mean(), digits=0)
    else:
        groups = {"design": DESIGN} | ({} if args.design else {"set aside": SET_ASIDE})
        groups["all"] = [name for names in groups.values() for name in names]
        cases = [
            (args.data, name, positive, seed)
            for seed in range(args.splits)
            for name in groups["all"]
            for positive in text_tasks.classes_of(args.data, name)
        ]
        records = common.run_trials(ranking, cases)
        leads = common.mean_table(records, "Set", "Labels", ["default", "embedder"])
        leads.columns = [", ".join(names) for names in leads.columns]
        for group, names in groups.items():
            leads.loc[group] = leads.loc[names].mean()
        common.print_table(leads, digits=4)
