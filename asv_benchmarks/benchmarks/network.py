"""The network that the neural benchmarks and reproductions share."""

import torch
from torch import nn


def small_network(shape, n_outputs):
    """The network of chapter 4 of Xie (2023), whose last three sizes are our guess."""
    side = shape[1] // 4
    layers = nn.Sequential(
        nn.Conv2d(shape[0], 8, 3, padding=1),
        nn.MaxPool2d(2),
        nn.ReLU(),
        nn.Conv2d(8, 16, 3, padding=1),
        nn.MaxPool2d(2),
        nn.ReLU(),
        nn.AvgPool2d(2, 1),
        nn.Flatten(),
        nn.Linear(16 * (side - 1) ** 2, 64),
        nn.ReLU(),
        nn.Linear(64, n_outputs),
    )
    return layers.to(memory_format=torch.channels_last)
