"""What other packages use of this one, though users are not offered it."""

from ._encoder import as_table
from ._kinds import CATEGORY, DATE, EMPTY, IDENTIFIER, MIXED, NUMBER, TEXT
from ._numbers import CURRENCY, number_pattern, parse_number
from ._parts import category_codes
from ._columns import column_of, from_arrow
from ._spelling import (
    MISSING,
    MISSING_NUMBER,
    find_columns,
    folded,
    name_key,
    value_key,
)
