"""Run once for each new format version. The files of earlier ones never change."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from oracles import make_problem
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

import sklearn_wauc as wauc
from sklearn_wauc.cli import main
from sklearn_wauc.losses import get_loss
from sklearn_wauc.persistence import load_model, save_model
from sklearn_wauc.persistence._archive import FORMAT_VERSION

FOLDER = Path(__file__).parent / "model_files"


def every_kind():
    """Unfitted models that between them hold every type that a file may."""
    exported = [getattr(wauc, name) for name in wauc.__all__]
    classes = [
        c for c in exported if isinstance(c, type) and issubclass(c, BaseEstimator)
    ]
    return {cls.__name__: cls() for cls in classes} | {
        "kernel": wauc.WSAUC(kernel="rbf", n_components=8, loss=get_loss("logistic")),
        "rows": wauc.SOLA(algorithm="saddle"),
    }


if __name__ == "__main__":
    folder = FOLDER / f"format_{FORMAT_VERSION}"
    folder.mkdir(parents=True)
    X, y = make_problem(0, n=60, d=3, shift=3)
    table = pd.DataFrame((X.round(1) + 1).clip(0), columns=list("abc"))
    X = table.to_numpy()
    table.assign(id=range(60), kind=["x", "y", ""] * 20, y=y).to_csv(
        folder / "rows.csv", index=False
    )
    labels = ["--label", "y", "--positive", "1", "--negative", "-1", "--unlabeled", "0"]
    main(["fit", str(folder / "rows.csv"), *labels, "--out", str(folder / "fit.wauc")])
    table = pd.read_csv(folder / "rows.csv")
    scores = {"fit": load_model(folder / "fit.wauc").decision_function(table[:5])}
    models = {name: model.fit(X, y) for name, model in every_kind().items()}
    # A pipeline is only a way to keep them all in one small file.
    save_model(Pipeline(list(models.items())), folder / "estimators.wauc")
    scores |= {name: model.decision_function(X[:5]) for name, model in models.items()}
    (folder / "scores.json").write_text(json.dumps(scores, default=np.ndarray.tolist))
