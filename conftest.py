"""torch is large, so the tests that need it run only where it is installed."""

from importlib.util import find_spec

NEURAL = ["sklearn_wauc/neural", "tests/neural", "doc/neural.rst"]
collect_ignore = [] if find_spec("torch") else NEURAL
