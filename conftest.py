"""Settings for the tests and the examples in the docs."""

import gc
import os
from importlib.util import find_spec

# The tests run side by side on small data, where BLAS's own threads only spin.
os.environ.setdefault("OMP_NUM_THREADS", "1")

# torch is large, so the tests that need it run only where it is installed.
NEURAL = ["sklearn_wauc/neural", "tests/neural", "doc/neural.rst"]
collect_ignore = [] if find_spec("torch") else NEURAL


def pytest_collection_finish():
    # Otherwise every full collection of garbage walks all of torch, Dask and pytest.
    gc.freeze()
