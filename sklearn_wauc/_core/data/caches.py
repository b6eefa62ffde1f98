"""Work that is done once for quick scoring, and is no part of a saved model."""

from typing import Any


class HasCaches:
    """Its private attributes are cached properties, which copies and files omit."""

    def __getstate__(self) -> dict[str, Any]:
        return _public(vars(self))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(_public(state))


def _public(state: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in state.items() if not name.startswith("_")}
