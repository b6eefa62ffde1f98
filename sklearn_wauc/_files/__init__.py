"""Reading and writing the user's files. It needs the extra ``cli``."""

from .columns import FeatureReader, column_at, kind_of
from .fingerprints import counts_rows, digest, fingerprints, identifying
from .fingerprints import is_frame_index, is_position
from .messages import note
from .non_rows import without_totals
from .options import FileOptions
from .reading import open_table
from .table import Chunk, Table, as_text, is_text
from .writing import refuse_overwriting, writer_for
