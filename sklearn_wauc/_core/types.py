"""Type names shared by the whole package."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
#: A dense array, a CSR array, or anything with ``shape``, ``dtype`` and row indexing.
Matrix: TypeAlias = Any
