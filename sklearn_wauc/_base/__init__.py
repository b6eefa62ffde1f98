"""The estimators' base classes, and the checks on X and on parameters."""

from .bags import BagRanker
from .docstrings import shared_docs
from .estimator import BaseRanker, BinaryRanker, Estimator
from .kernels import Kernel, KernelRanker
from .learning import LearningRanker
from .ordered_sets import NO_ORDER, SetRanker
from .parameters import AUTO, CONSTRAINTS, COUNT, POSITIVE_NUMBER, SHARE, TRIM
from .partial import BoxRanker
from .streams import StreamRanker
from .validation import check_features, check_finite, random_generator, seeded_generator
