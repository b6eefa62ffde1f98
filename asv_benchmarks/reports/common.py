"""Reading data sets, splitting them and printing tables."""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler


def command_line(doc, splits):
    parser = argparse.ArgumentParser(description=doc)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("--splits", type=int, default=splits, help="random repeats")
    return parser


def read_table(path):
    """A CSV file with a header and numeric columns, the last of them the label."""
    table = pd.read_csv(path).to_numpy(dtype=float)
    return table[:, :-1], table[:, -1].astype(int)


def read_folder(folder):
    paths = sorted(Path(folder).glob("*.csv*"))
    if not paths:
        raise SystemExit(f"No .csv or .csv.gz files in {folder}.")
    return {path.name.split(".csv")[0]: read_table(path) for path in paths}


def standardised_split(X, y, seed, test_size=0.3, most_rows=None):
    """Stratified (X_train, X_test, y_train, y_test), scaled on the training rows."""
    if most_rows and len(y) > most_rows:
        X, _, y, _ = train_test_split(
            X, y, train_size=most_rows, stratify=y, random_state=seed
        )
    X, test, y, truth = train_test_split(
        X, y, test_size=test_size, stratify=y, random_state=seed
    )
    scaler = StandardScaler().fit(X)
    return scaler.transform(X), scaler.transform(test), y, truth


def run_trials(trial, cases, n_jobs=-1):
    """Gather the records that ``trial(*case)`` returns into one data frame."""

    def quietly(case):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.simplefilter("ignore", FutureWarning)
            warnings.filterwarnings("ignore", module="cleanlab")
            return list(trial(*case))

    found = Parallel(n_jobs, verbose=1)(delayed(quietly)(case) for case in cases)
    return pd.DataFrame([record for records in found for record in records])


def mean_table(records, rows, columns, values="auc"):
    return records.pivot_table(values, rows, columns, sort=False)


def print_table(frame, digits=3):
    """Print a reStructuredText table."""

    def text(value):
        if isinstance(value, str):
            return value
        return "n/a" if np.isnan(value) else f"{value:.{digits}f}"

    cells = [[frame.index.name or "..", *map(str, frame.columns)]]
    cells += [[str(name), *map(text, row)] for name, row in frame.iterrows()]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    rule = ["=" * width for width in widths]
    for line in rule, cells[0], rule, *cells[1:], rule:
        print("  ".join(map(str.ljust, line, widths)).rstrip())
    print()


def read_images(folder, name):
    """Pixels in [0, 1], a row per image; the classes; and which are test images."""
    with np.load(Path(folder) / "images" / f"{name}.npz") as file:
        X = file["X"].reshape(len(file["y"]), -1).astype(np.float32) / 255
        return X, file["y"].astype(int), file.get("is_test")


def read_adult(folder):
    table = pd.read_csv(Path(folder) / "raw" / "adult.csv.gz")
    y = np.where(table.pop("income") == ">50K", 1, -1)
    return pd.get_dummies(table).to_numpy(dtype=float), y


def beside(ours, published):
    """Cells of the form "ours (published)"."""
    return ours.map("{:.3f}".format) + published.map(" ({:.3f})".format)
