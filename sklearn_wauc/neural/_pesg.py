"""PESG: stochastic descent and ascent in stages, each pulled toward its start."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor


class PESG(torch.optim.Optimizer):
    """Proximal primal-dual stochastic gradients, for any min-max loss.

    It knows nothing of the loss. A parameter group with ``maximize=True`` ascends,
    and one with ``bounds=(low, high)`` is clipped after each step; our losses'
    ``parameter_groups()`` say both. Call `new_stage` every few epochs.

    Parameters
    ----------
    params : iterable of tensors or of parameter groups
        What to optimise.
    lr : float, default=0.1
        The first stage's step.
    pull : float, default=0.002
        The strength of the pull toward the stage's start.
    weight_decay : float, default=0
        The strength of the pull toward zero.
    adagrad : bool, default=False
        Whether to take AdaGrad's dual-averaging steps: each coordinate's summed
        gradient in the stage, over the root of its summed squares.
    eps : float, default=1e-6
        Added to that root.

    References
    ----------
    M. Liu, Z. Yuan, Y. Ying and T. Yang, "Stochastic AUC Maximization with Deep
    Neural Networks", ICLR 2020.

    Examples
    --------
    >>> import torch
    >>> from sklearn_wauc.neural import PESG, AUCMarginLoss
    >>> net, loss = torch.nn.Linear(1, 1), AUCMarginLoss()
    >>> optimizer = PESG([{"params": net.parameters()}, *loss.parameter_groups()])
    >>> X = torch.tensor([[0.0], [1.0]])
    >>> for _ in range(200):
    ...     optimizer.zero_grad()
    ...     loss(net(X), [-1, 1]).backward()
    ...     optimizer.step()
    >>> bool(net.weight > 0.9)
    True
    """

    def __init__(
        self,
        params: Iterable[Any],
        lr: float = 0.1,
        *,
        pull: float = 0.002,
        weight_decay: float = 0.0,
        adagrad: bool = False,
        eps: float = 1e-6,
    ) -> None:
        numbers = {"lr": lr, "pull": pull, "weight_decay": weight_decay, "eps": eps}
        for name, value in numbers.items():
            if not 0 <= value < float("inf"):
                raise ValueError(f"{name} must be a number from 0; got {value!r}.")
        plain = {"adagrad": adagrad, "maximize": False, "bounds": (None, None)}
        super().__init__(params, numbers | plain)

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Take one step; `closure`, if given, recomputes and returns the loss."""
        with torch.enable_grad():
            loss = None if closure is None else closure()
        with torch.no_grad():
            for group in self.param_groups:
                for point in group["params"]:
                    if point.grad is not None:
                        self._move(point, point.grad, group)
        return loss

    @torch.no_grad()
    def new_stage(self, decay: float = 0.5) -> None:
        """Restart from the stage's mean iterate, with the step times `decay`."""
        for group in self.param_groups:
            group["lr"] *= decay
            for point in group["params"]:
                if state := self.state.pop(point, None):
                    point.copy_(state["mean"])

    def _move(self, point: Tensor, gradient: Tensor, group: dict[str, Any]) -> None:
        state, rate, pull = self.state[point], group["lr"], group["pull"]
        if not state:
            state.update(count=0, start=point.clone(), mean=point.clone())
        sign, decay = -1 if group["maximize"] else 1, group["weight_decay"]
        if group["adagrad"]:
            slope = sign * gradient + (pull + decay) * point - pull * state["start"]
            total = state["total"] = state.get("total", 0) + slope
            squares = state["squares"] = state.get("squares", 0) + slope.square()
            scale = squares.sqrt().add_(group["eps"])
            torch.addcdiv(state["start"], total, scale, value=-rate, out=point)
        else:
            point.mul_(1 - rate * (pull + decay))
            point.add_(state["start"], alpha=rate * pull)
            point.add_(gradient, alpha=-sign * rate)
        if any(bound is not None for bound in group["bounds"]):
            point.clamp_(*group["bounds"])
        state["count"] += 1
        state["mean"].lerp_(point, 1 / state["count"])
