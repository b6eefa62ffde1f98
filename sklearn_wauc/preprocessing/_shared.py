"""What other packages use of this one, though users are not offered it."""

from ._columns import Column, Reading, duration_text
from ._encoder import EMBEDDERS, encode_few, layout_of, read_for, schema_of
from ._faults import Faults
from ._frames import as_table, column_of, from_series, names_of, rows_of, with_text
from ._frames import with_columns
from ._identifiers import is_id_name
from ._kinds import guess_kind, has_pattern
from ._matching import matched, note_columns
from ._numbers import POINT, parse_number, unmarked
from ._parts import CategoryIndex
from ._reader import learn_schema, read_cells, read_dates, respelt
from ._reader import ReadTable, truth_of
from ._schema import CATEGORY, CHOICES, DATE, DROPPED, EMPTY, IDENTIFIER, MIXED, NUMBER
from ._schema import TEXT, VECTOR, ColumnFormat, Schema, Spelling, Votes, with_settings
from ._spelling import MISSING, find_columns, folded
from ._spelling import loose_key, name_key, value_key
from ._text import only_ngrams, words_in
from ._votes import NO_VOTES, VOTES, find_rules, present_rules, read_votes, votes_in
from ._votes import warn_if_minus_one_abstains
from ._columns import from_objects
from ._numbers import COMMA
from ._parts import Part
