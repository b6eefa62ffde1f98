"""The images of the neural reproductions."""

import gzip
from pathlib import Path

import numpy as np

FASHION = Path("/usr/share/datasets/fashion-mnist")  # Debian's dataset-fashion-mnist


def _idx(name, header):
    files = (FASHION / f"{part}-{name}-ubyte.gz" for part in ("train", "t10k"))
    data = b"".join(gzip.decompress(file.read_bytes())[header:] for file in files)
    return np.frombuffer(data, np.uint8)


def read_pixels(folder, name):
    """Bytes as (image, channel, height, width); classes; and which are test images."""
    if name == "fashion":
        X, classes = _idx("images-idx3", 16).reshape(-1, 28, 28), _idx("labels-idx1", 8)
        is_test = np.arange(len(X)) >= 60_000
    else:
        with np.load(Path(folder) / "images" / f"{name}.npz") as file:
            X, classes, is_test = file["X"], file["y"], file.get("is_test")
    if is_test is None:
        is_test = np.random.default_rng(0).permutation(len(X)) < len(X) // 5
    X = X[:, None] if X.ndim == 3 else np.ascontiguousarray(X.transpose(0, 3, 1, 2))
    return X, classes.astype(int), is_test


def long_tailed(classes, rows, first, seed):
    """Rows whose classes 0 to 9 shrink from ``first`` images to a hundredth of that."""
    rows, sizes = np.random.default_rng(seed).permutation(rows), np.logspace(0, -2, 10)
    return np.concatenate(
        [rows[classes[rows] == k][: round(first * s)] for k, s in enumerate(sizes)]
    )
