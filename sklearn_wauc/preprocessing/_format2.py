"""Opening an encoder that was saved before it had a schema, in files of format 2."""

from typing import Any

import numpy as np

from ._columns import from_objects
from ._numbers import COMMA
from ._parts import Part
from ._reader import read_cells, respelt
from ._schema import MIXED, Schema, with_settings


def schema_of_format_2(
    habits: Schema, parts: list[Part], day_first: Any
) -> tuple[Schema, list[Part]]:
    """A point was stored for want of evidence too, and numbers as they were spelt."""
    schema = {
        name: known | {"mark": COMMA if known.get("mark") == COMMA else None}
        for name, known in habits.items()
    }
    parts = [dict(part) for part in parts]
    for part in parts:
        known = schema[part["columns"][0]]
        if known["kind"] == MIXED and len(part.get("keys", ())):
            column = from_objects(part["keys"].tolist(), "")
            keys, places = respelt(column, read_cells(column, known).values, repr).keys
            part["keys"] = np.array(keys, dtype=str)[places]
    return with_settings(schema, None, day_first), parts
