"""SFCML's loss and solver, and ranks within a catalogue."""

from .catalogue_ranks import best_unseen, items_of, mean_metrics, rankable_users
from .catalogue_ranks import user_blocks
from .embedding import Embedding, place_users
from .interactions import unit_rows
