"""A fit's own random numbers, which disturb neither the caller nor another fit."""

import threading
from collections.abc import Callable
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

_TAKE_A_GENERATOR = frozenset(
    [
        "bernoulli",
        "bernoulli_",
        "cauchy_",
        "exponential_",
        "geometric_",
        "kaiming_uniform_",
        "log_normal_",
        "multinomial",
        "normal",
        "normal_",
        "poisson",
        "rand",
        "randint",
        "randn",
        "random_",
        "randperm",
        "uniform_",
    ]
)
_USE_THE_GLOBAL_ONE = frozenset(
    [
        "alpha_dropout",
        "dropout",
        "dropout1d",
        "dropout2d",
        "dropout3d",
        "feature_alpha_dropout",
        "fractional_max_pool2d",
        "fractional_max_pool3d",
        "gru",
        "gumbel_softmax",
        "lstm",
        "multi_head_attention_forward",
        "rand_like",
        "randint_like",
        "randn_like",
        "rnn_relu",
        "rnn_tanh",
        "rrelu",
        "scaled_dot_product_attention",
    ]
)
_BORROWING = threading.RLock()


class IsolatedRandomness(TorchFunctionMode):
    """Within this thread, torch draws from a generator of its own.

    The few functions that take no generator borrow the global one for their call.
    """

    def __init__(self, seed: int, device: torch.device) -> None:
        super().__init__()
        devices = {torch.device("cpu"), device}
        self._generators = {
            d.type: torch.Generator(d).manual_seed(seed) for d in devices
        }

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        name, kwargs = getattr(func, "__name__", ""), kwargs or {}
        if name not in _TAKE_A_GENERATOR and name not in _USE_THE_GLOBAL_ONE:
            return func(*args, **kwargs)
        tensors = [v for v in (*args, *kwargs.values()) if isinstance(v, torch.Tensor)]
        device = (
            tensors[0].device
            if tensors
            else torch.device(kwargs.get("device") or "cpu")
        )
        generator = self._generators.get(device.type)
        if generator is None or kwargs.get("generator") is not None:
            return func(*args, **kwargs)
        if name in _TAKE_A_GENERATOR:
            return func(*args, **kwargs | {"generator": generator})
        if name == "dropout" and "training" in kwargs:
            return _dropout(generator, *args, **kwargs)
        module: Any = torch if device.type == "cpu" else torch.get_device_module(device)
        where = () if device.type == "cpu" else (device,)
        with _BORROWING:
            before = module.get_rng_state(*where)
            module.set_rng_state(generator.get_state(), *where)
            try:
                return func(*args, **kwargs)
            finally:
                generator.set_state(module.get_rng_state(*where))
                module.set_rng_state(before, *where)


def _dropout(
    generator: torch.Generator, x: torch.Tensor, p: float, training: bool, inplace: bool
) -> torch.Tensor:
    if not (training and p):
        return x
    kept = torch.empty_like(x).bernoulli_(1 - p, generator=generator)
    return x * kept.div_(1 - p or 1)
