"""How many rows must share a word or a category before a model may keep it."""

_MANY_ROWS = 5
_ROWS_FOR_EACH = 20  # a table of under 100 rows would otherwise have nothing left


def fewest_sharing(n_rows: float) -> float:
    """A count of rows must exceed this."""
    return min(_MANY_ROWS, max(n_rows // _ROWS_FOR_EACH, 1)) - 0.5
