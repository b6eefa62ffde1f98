"""Opening the encoder that the command line stored in files of format 1."""

from typing import Any

import numpy as np

from ._assembly import Assembler
from ._encoder import TableEncoder
from ._schema import CATEGORY, NUMBER


class Format1TableEncoder(TableEncoder):
    """Becomes a `TableEncoder` with the same output as it is loaded."""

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
        self._assembler_ = Assembler(self._parts_)
