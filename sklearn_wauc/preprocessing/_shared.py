"""What other packages use of this one, though users are not offered it."""

from ._columns import Column, column_of, from_arrow, names_of
from ._dates import find_order
from ._encoder import as_table
from ._kinds import CATEGORY, DATE, DROPPED, EMPTY, IDENTIFIER, MIXED, NUMBER, TEXT
from ._kinds import guess_kind
from ._numbers import CURRENCY, number_pattern, parse_number
from ._parts import category_codes
from ._reader import read_values
from ._spelling import MISSING, MISSING_NUMBER, TRUTHS, find_columns, folded
from ._spelling import loose_key, name_key, value_key
