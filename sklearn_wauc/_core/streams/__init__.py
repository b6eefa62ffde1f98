"""Learners that see each row once, in memory that does not grow."""

from .base import OnlineLearner, Settings
from .feed import Chunk, Feed
from .history import History, faded
from .pairwise import OnePass, Reservoirs
from .saddle import BlockSola, RowSola, Spam
