"""Drawing how one column moves the scores."""

from typing import Any

import numpy as np

from .._tables import DATE, NUMBER

_LONGEST_LABEL = 22


def draw_effect(ax: Any, effect: dict[str, Any]) -> None:
    """A line over numbers or dates, with a dashed one for gaps; or bars for words."""
    values, effects = list(effect["values"]), np.asarray(effect["effects"])
    if effect["kind"] in (NUMBER, DATE):
        if values and values[-1] is None:
            ax.axhline(effects[-1], linestyle="--", color="C1", label="blank")
            ax.legend(frameon=False)
            values, effects = values[:-1], effects[:-1]
        ax.plot(values, effects, marker="o", markersize=3)
        ax.axhline(0, color="grey", linewidth=0.5)
        ax.set_ylabel("Effect on the score")
        if effect["kind"] == DATE:
            from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

            ax.xaxis.set_major_locator(ticks := AutoDateLocator(minticks=2, maxticks=6))
            ax.xaxis.set_major_formatter(ConciseDateFormatter(ticks))
        return
    order = np.argsort(effects)
    labels = ["(blank)" if v is None else v[:_LONGEST_LABEL] for v in values]
    ax.barh(np.arange(len(order)), effects[order])
    ax.set_yticks(np.arange(len(order)), [labels[k] for k in order], parse_math=False)
    ax.axvline(0, color="grey", linewidth=0.5)
    ax.set_xlabel("Effect on the score")
