"""Encoders of model formats 1 to 3."""

from typing import Any

import numpy as np

from .._tables import (
    CATEGORY,
    COMMA,
    DATE,
    MIXED,
    NUMBER,
    Part,
    Schema,
    TableEncoder,
    from_objects,
    read_cells,
    respelt,
    with_settings,
)


class Format1TableEncoder(TableEncoder):
    """The command line's own encoder. It becomes a `TableEncoder` as it is loaded."""

    def __setstate__(self, old: dict[str, Any]) -> None:
        numbers, categories = list(old["numbers"]), list(old["texts"])
        TableEncoder.__init__(self, numbers=numbers, categories=categories)
        object.__setattr__(self, "__class__", TableEncoder)
        if "medians_" not in old:
            return
        kinds = dict.fromkeys(numbers, NUMBER) | dict.fromkeys(categories, CATEGORY)
        self.kinds_, self.n_features_in_ = kinds, len(kinds)
        self.feature_names_in_ = np.array(list(kinds), dtype=object)
        self.reasons_ = dict.fromkeys(kinds, "the command line found it so")
        self._schema_ = {name: {"kind": kind} for name, kind in kinds.items()}
        scalings = zip(
            numbers, old["medians_"], old["means_"], old["scales_"], strict=True
        )
        self._parts_ = [
            {"feature": "value", "columns": [name], "fill": f, "centre": c, "scale": s}
            for name, f, c, s in scalings
        ]
        for name, has_gaps in zip(numbers, old["flagged_"], strict=True):
            self._parts_ += [{"feature": "gap", "columns": [name]}] * int(has_gaps)
        for name, keys in zip(categories, old["categories_"], strict=True):
            part = {"feature": "category", "columns": [name]}
            self._parts_.append(part | {"keys": np.array(keys, dtype=str)})
        self.__setstate__(self.__getstate__())  # which prepares it for encoding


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
    return with_settings(schema, TableEncoder(day_first=day_first)), parts


def upgrade_format_3(state: dict[str, Any]) -> None:
    """The settings that were added, and what the schema did not yet say."""
    state |= {"time_zone": None, "errors": "raise", "check_units": True}
    with_gaps = {
        p["columns"][0] for p in state.get("_parts_", ()) if p["feature"] == "gap"
    }
    for name, known in state.get("_schema_", {}).items():
        typical = known.pop("typical", np.nan)
        if typical > 0 and not known.get("unit"):
            known |= {"is_percent": True, "largest": 10 * typical}
        if known["kind"] == DATE:
            known |= {
                "has_words": name in with_gaps,
                "is_zoned": known.get("is_local") or None,
            }
