"""Add files to the current format's folder. A stored file never changes.

    python tests/make_model_files.py models.wauc parts.pickle parts.joblib

A file's stem names one of RECIPES, and its suffix says how it is written. A model file
whose name starts with "fit" comes from the command line instead. Beside each file goes
a record of what its contents compute.

Run this with the versions in .ci/lowest.txt, because later ones open what those write.
"""

import json
import pickle
import sys
from importlib import import_module
from inspect import ismodule
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import numpy as np
import pandas as pd
import skops.io
from sklearn.base import BaseEstimator
from tables import make_table

import sklearn_wauc as wauc
from sklearn_wauc import metrics, model_selection
from sklearn_wauc.cli import main
from sklearn_wauc.losses import Loss, get_loss
from sklearn_wauc.persistence import load_model
from sklearn_wauc.persistence._archive import FORMAT_VERSION, pack

FOLDER = Path(__file__).parent / "model_files"
ROWS = FOLDER / "format_1" / "rows.csv"
TABLE = pd.read_csv(ROWS)
X, y = TABLE[list("abc")].to_numpy(), TABLE["y"].to_numpy()
BAGS = wauc.encode_bags(y > 0, 10 * (y + 1) + np.arange(len(y)) % 4)
VOTED = np.c_[X, np.sign(X[:, 0].round())]
LOSSES = "square", "exponential", "unhinged", "hinge", "ramp", "logistic", "sigmoid"
# A user's list, as written for release 0.1.0.
TRUSTED = [
    "sklearn_wauc._bag_labels.encode_bags",
    "sklearn_wauc._bag_labels.stack_bags",
    "sklearn_wauc._labels.encode_labels",
    "sklearn_wauc.datasets._weaken.hide_labels",
    "sklearn_wauc.metrics._robust.robust_auc_score",
]


def every_kind():
    """An unfitted model of every class, and of every kind of state."""
    exported = [getattr(wauc, name) for name in wauc.__all__]
    classes = [
        c for c in exported if isinstance(c, type) and issubclass(c, BaseEstimator)
    ]
    classes.remove(wauc.AutoEventAUC)  # it takes a log, and has tests of its own
    return {cls.__name__: cls() for cls in classes} | {
        "kernel": wauc.WSAUC(kernel="rbf", n_components=8, loss=get_loss("logistic")),
        "rows": wauc.SOLA(algorithm="saddle"),
    }


def models():
    fitted = {name: model.fit(X, y) for name, model in every_kind().items()}
    fitted["bags"] = wauc.MultiInstanceAUC(kernel="poly", n_components=8).fit(X, BAGS)
    with TemporaryDirectory() as folder:
        fit_on_the_command_line(f"{folder}/fit.wauc")
        return fitted | {"table": load_model(f"{folder}/fit.wauc")}


def streams():
    """Models that have seen two chunks of a stream."""
    found = {k: m for k, m in every_kind().items() if hasattr(m, "partial_fit")}
    found["forgetting"] = wauc.SAMULT(half_life=20)
    found["full buffers"] = wauc.OAM(buffer_size=4, random_state=0)
    for model in found.values():
        model.partial_fit(X[:25], y[:25]).partial_fit(X[25:45], y[25:45])
    return found


def parts():
    """What parameters and searches hold."""
    scorer = metrics.make_auc_scorer
    return {name: get_loss(name) for name in LOSSES} | {
        "weak scorer": scorer(),
        "bag scorer": scorer(metrics.bag_auc_score),
        "partial scorer": scorer(metrics.partial_auc_score, max_fpr=0.5),
        "reversed scorer": scorer(metrics.reversed_partial_auc_score),
        "set scorer": scorer(metrics.set_auc_score),
        "bag folds": model_selection.BagKFold(2),
        "set folds": model_selection.SetKFold(2, shuffle=True, random_state=0),
        "refit": model_selection.one_standard_error,
        "scored": wauc.SAMULT().fit(X[:12], y[:12]),
    }


def untrusted():
    """Functions of ours that a model file holds only if they are in ``trusted``."""
    found = [wauc.encode_bags, wauc.stack_bags, wauc.encode_labels]
    found += [wauc.datasets.hide_labels, metrics.robust_auc_score]
    return {function.__name__: function for function in found}


def references(*modules):
    """Every public class and function, which a pickle can refer to."""
    public = [name for name in wauc.__all__ if ismodule(getattr(wauc, name))]
    modules = modules or ("", *(f".{name}" for name in public), ".distributed")
    found = (import_module(f"sklearn_wauc{name}") for name in modules)
    items = {f"{m.__name__}.{n}": getattr(m, n) for m in found for n in m.__all__}
    return {name: item for name, item in items.items() if callable(item)}


def networks():
    """These need torch, and only pickles can hold them."""
    import torch

    from sklearn_wauc import neural

    found = references(".neural")
    for name, cls in references(".neural").items():
        if name.endswith("Loss"):
            found[cls.__name__] = cls(3) if cls is neural.UmAUCLoss else cls()
        elif cls.__name__.startswith("Neural"):
            module = torch.nn.Linear(3, 2 if cls is neural.NeuralUmAUC else 1)
            found[cls.__name__] = cls(module=module, max_iter=3).fit(X, y)
    return found | {"sampler": neural.SetBatchSampler(y, 30, random_state=0)}


def blends():
    """Every member of AutoAUC, and every part of an encoded table."""
    table, labels = make_table(40)
    members = [
        "linear",
        "additive",
        "kernel",
        "forest",
        "boosted",
        "wide",
        wauc.SAMULT(),
    ]
    return {
        "raw table": wauc.AutoAUC(members=members, cv=2).fit(table, labels),
        "precision scorer": metrics.make_auc_scorer(
            metrics.weak_average_precision_score
        ),
        "scored": wauc.SAMULT().fit(X[:12], y[:12]),
        "boosted": wauc.BoostedAUC(n_estimators=5).fit(X, y),
    }


def large():
    """The booster of large tables, with a native and a rated category."""
    table, labels = make_table(200)
    table["branch_id"] = np.arange(200) % 12
    encoder = wauc.preprocessing.TableEncoder(categories=["branch_id"], drop=["note"])
    model = wauc.AutoAUC(members=["histogram"], encoder=encoder, cv=2)
    return {"raw table": model.fit(table, labels).set_params(members="auto")}


def trees():
    """Every kind of tree."""
    table, labels = make_table(1200)
    model = wauc.AutoAUC(encoder=wauc.preprocessing.TableEncoder(drop=["note"]), cv=2)
    return {"raw table": model.fit(table[:600], labels[:600])}


def with_vectors(table):
    rows = np.arange(len(table))
    vectors = list(np.cos(np.outer(rows, np.arange(10))))
    return table.assign(vector=vectors, weight=[f"{k},5 kg" for k in rows])


def texts():
    """The members of text, a column of vectors, and each entry of a schema."""
    table, labels = make_table(40)
    model = wauc.AutoAUC(members=["ngrams", "vectors", "linear"], cv=2)
    return {"text table": model.fit(with_vectors(table), labels)}


def groups():
    """Blends of bags and of sets, with every member of a bag's score."""
    rates = (y + 2) / 4
    calibrated = wauc.CalibratedRanker(wauc.AutoSetAUC(members=["linear"]), cv=2)
    shuffled = wauc.encode_bags(y > 0, 10 * (y + 1) + np.arange(len(y)) % 7)
    return {
        "blended bags": wauc.AutoBagAUC(members=["linear", "kernel"]).fit(X, shuffled),
        "sets": wauc.AutoSetAUC(members=["linear", "additive"]).fit(X, rates),
        "calibrated sets": calibrated.fit(X, rates),
    }


def outcomes_and_rules():
    """Votes beside labels, and classes that compete."""
    ruled = wauc.AutoAUC(rules=[3], members=["linear"], cv=2)
    return {
        "rules": ruled.fit(VOTED, y),
        "classes": wauc.OneVsRestAUC(wauc.AutoAUC(cv=2)).fit(X[:30], y[:30] + 1),
    }


def directions():
    """A kernel with a line beside it, for the columns that have a direction."""
    model = wauc.AutoAUC(members=["kernel", "forest"], monotonic_cst=[1, 0, -1], cv=2)
    return {"monotonic": model.fit(X, y)}


def bags_with_members():
    """Release 0.2.0's model with a parameter that is gone, as it is saved again."""
    return load_model(FOLDER / "format_3" / "bags_with_members.wauc")


def records():
    """Classes of results that a user's own object may hold."""
    return {"Interval": metrics.Interval, "Report": wauc.inspection.Report}


def summaries():
    """What probabilities and reasons need."""
    return {"raw table": wauc.AutoAUC(members=["linear"], cv=2).fit(*make_table(40))}


def event_log():
    rng = np.random.default_rng(0)
    owners, days = rng.integers(60, size=900), rng.integers(100, size=900)
    log = [
        {
            "entity": f"e{k}",
            "time": int(day),
            "amount": int(k % 7),
            "kind": "ab"[day % 2],
        }
        for k, day in zip(owners, days, strict=True)
    ]
    return log, [row for row in log[:300] if row["amount"] > 4]


def events():
    log, cases = event_log()
    model = wauc.AutoEventAUC(wauc.AutoAUC(members=["linear"]), horizon=10)
    encoder = wauc.events.HistoryEncoder(horizon=10).fit(log, events=log)
    return {
        "events": model.fit(
            log, [{"entity": c["entity"], "time": c["time"]} for c in cases]
        ),
        "history": encoder,
    }


def novelty():
    return {"novelty": wauc.AutoAUC(members=["novelty"]).fit(X)}


RECIPES = {
    recipe.__name__: recipe
    for recipe in (
        models,
        streams,
        parts,
        untrusted,
        references,
        networks,
        blends,
        groups,
        large,
        texts,
        outcomes_and_rules,
        directions,
        records,
        summaries,
        events,
        novelty,
        bags_with_members,
        trees,
    )
}


def fit_on_the_command_line(out):
    labels = ["--label", "y", "--positive", "1", "--negative", "-1", "--unlabeled", "0"]
    assert main(["fit", str(ROWS), *labels, "--out", str(out)]) == 0


def outcome(name, item, contents):
    """What one stored item computes. A stream also goes on learning."""
    if hasattr(item, "__name__"):
        return item.__name__
    if name in ("events", "history"):
        log = event_log()[0]
        if name == "events":
            return item.decision_function(log, at=log[:5])
        return [*item.transform(log[:1], events=log)[0].values()]
    if hasattr(item, "decision_function"):
        rows = TABLE if name == "table" else X
        rows = make_table(5, seed=1)[0] if name == "raw table" else rows
        rows = with_vectors(make_table(5, seed=1)[0]) if name == "text table" else rows
        rows = VOTED if name == "rules" else rows
        scores = [item.decision_function(rows[:5])]
        if name == "blended bags":
            scores.append(item.bag_decision_function(X[:10], np.arange(10) // 2))
        if name.endswith("sets"):
            scores.append(item.predict_proba(X[:5])[:, 1])
        if hasattr(item, "partial_fit"):
            scores.append(item.partial_fit(X, y).decision_function(X[:5]))
        return scores
    if isinstance(item, Loss):
        return item.risk(X[:30, 0], X[30:, 0]).value
    labels = BAGS if name.startswith("bag") else y
    if name.endswith("folds"):
        return next(item.split(X, labels))[1]
    if name.endswith("scorer"):
        labels = labels if name.startswith(("bag", "set")) else y > 0
        return item(contents["scored"], X[::-1], labels)
    if name.endswith("Loss"):
        import torch

        scores, codes = torch.tensor(X[:, :2]).float(), torch.tensor(y)
        arguments = (scores, codes + 1) if "Um" in name else (scores[:, 0], codes)
        return item(*arguments).item()
    return next(iter(item))


def outcomes(path):
    """Open a stored file, and compute with all that it holds."""
    if path.suffix == ".wauc":
        contents = load_model(path, trusted=TRUSTED if path.stem == "untrusted" else ())
    elif path.suffix == ".joblib":
        contents = joblib.load(path)
    else:
        contents = pickle.loads(path.read_bytes())
    if not isinstance(contents, dict):
        contents = {"table": contents}
    return {name: outcome(name, item, contents) for name, item in contents.items()}


def names_in(path):
    """The classes and functions that a model file or a pickle names."""
    if path.suffix != ".pickle":
        return {*skops.io.get_untrusted_types(file=path)}
    names = set()

    class Recorder(pickle.Unpickler):
        def find_class(self, module, name):
            names.add(f"{module}.{name}")
            return super().find_class(module, name)

    with path.open("rb") as stream:
        Recorder(stream).load()
    return names


def record_of(path):
    return path.with_name(f"{path.name}.json")


def add(path):
    if path.exists():
        raise FileExistsError(f"{path} is stored already. Choose a new name.")
    if path.stem.startswith("fit"):
        fit_on_the_command_line(path)
    elif path.suffix == ".wauc":
        path.write_bytes(pack(RECIPES[path.stem](), TRUSTED))
    elif path.suffix == ".joblib":
        joblib.dump(RECIPES[path.stem](), path)
    else:
        path.write_bytes(pickle.dumps(RECIPES[path.stem](), protocol=4))
    record = json.dumps(outcomes(path), default=lambda array: array.tolist())
    record_of(path).write_text(record + "\n")


if __name__ == "__main__":
    folder = FOLDER / f"format_{FORMAT_VERSION}"
    folder.mkdir(exist_ok=True)
    for name in sys.argv[1:]:
        add(folder / name)
