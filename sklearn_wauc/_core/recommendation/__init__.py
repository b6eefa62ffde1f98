"""SFCML's loss and solver, and ranks within a catalogue."""

from .catalogue_ranks import (
    best_unseen,
    items_of,
    mean_metrics,
    rankable_users,
    user_blocks,
)
from .embedding import Embedding, place_users
from .interactions import unit_rows
