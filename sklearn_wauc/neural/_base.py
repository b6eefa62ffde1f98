"""The base of the neural estimators: input, held-out rows and early stopping."""

from copy import deepcopy
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from torch import nn

from .._base import (
    BaseRanker,
    check_features,
    midpoint_intercept,
    seeded_generator,
    with_parameters,
)
from .._core.curves import auc
from .._core.data import Features, RowSet, as_counts, hash_rows, join, typical_means
from .._core.linear import has_stalled
from .._core.types import Array, Matrix
from .._labels import Labels, refuse_lazy
from .._utils.sklearn_private import Interval, StrOptions
from .._utils.warn import warn
from ._losses.pairwise import PairwiseAUCLoss
from ._network import Rows, Scorer, build, find_device, scaling, score_rows
from ._pesg import PESG
from ._randomness import IsolatedRandomness
from ._sampler import SetBatchSampler
from ._training import DivergenceError, Objective, Trainer

# Each optimizer's learning rate and weight decay. Set by hand.
_AUTO = {"adam": (0.001, 1.0), "pesg": (0.1, 1e-4), "pesg_adagrad": (0.02, 1e-4)}
_FEWEST_HELD = 5
_FOLLOW = 0.3  # how far a min-max loss's scalars move toward each batch's; set by hand

NETWORK_CONSTRAINTS: dict[str, list[Any]] = {
    "module": [None, callable],
    "scale": ["boolean"],
    "optimizer": [StrOptions(set(_AUTO))],
    "warm_up": [Interval(Integral, 0, None, closed="left")],
    "compositional": ["boolean"],
    "device": [str, torch.device],
}


@with_parameters
class NeuralRanker(BaseRanker):
    """Subclasses implement ``_objectives``, and may change the other hooks."""

    module: Any = None
    scale: bool = True
    optimizer: str = "adam"
    learning_rate: float | str = "auto"
    alpha: float | str = "auto"
    batch_size: int | str = "auto"
    max_iter: int = 100
    warm_up: int = 2
    compositional: bool = False
    early_stopping: bool = True
    validation_fraction: float = 0.1
    n_iter_no_change: int = 10
    tol: float = 1e-4
    device: Any = "cpu"
    random_state: Any = None
    verbose: int = 0

    def _objectives(self, labeled: Labels) -> tuple[Objective, Objective]:
        """The warm-up's objective, and the estimator's own."""
        raise NotImplementedError

    def _targets(self, labeled: Labels) -> tuple[list[int], int]:
        """What the loss calls each set, and the number of heads."""
        return labeled.codes, 1

    def _judge(self, scorer: nn.Module, data: Rows, held: Labels) -> float:
        """The validation AUC."""
        return auc(self._scores_of(scorer, data, held.sets), *held.outer[::-1])

    def _prepare(
        self, objective: Objective, trainer: Trainer, sets: list[RowSet], epoch: int
    ) -> None:
        """Adjust the objective for an epoch after the warm-up, counted from 0."""

    @property
    def _follow(self) -> float:
        """PESG moves a min-max loss's scalars; under Adam they follow the batches."""
        return _FOLLOW if self.optimizer == "adam" else 0.0

    def _plain(self) -> Objective:
        """The square loss on scores squashed into [0, 1]."""
        return Objective(PairwiseAUCLoss(), torch.sigmoid)

    def _features(self, X: Matrix, *, reset: bool, finite: bool = True) -> Features:
        refuse_lazy(X, "X")
        X = X.float() if getattr(X, "dtype", None) is torch.bfloat16 else X
        X = X.detach().cpu().numpy() if isinstance(X, torch.Tensor) else X
        if isinstance(X, list) and X and np.ndim(X[0]) > 1:
            X = np.asarray(X)
        shape = tuple(getattr(X, "shape", ())[1:])
        if not reset and len(shape) > 1 and shape != self.input_shape_:
            raise ValueError(
                f"The rows of X have shape {shape}, but had {self.input_shape_} in "
                "fitting. Pass the same shape."
            )
        X = X.reshape(len(X), -1) if len(shape) > 1 else X
        features = check_features(self, X, reset=reset, keep_bytes=True)
        if reset:
            self.input_shape_: tuple[int, ...] = shape or features.shape[1:]
        return features

    def _scores(self, features: Features) -> Array:
        scores = score_rows(*self._ready(features), np.arange(features.shape[0]))
        return scores + self.intercept_[0]

    def _ready(self, features: Features) -> tuple[nn.Module, Rows]:
        """The model on the device, and in X's precision, and X's rows."""
        data = Rows(features.source, self.input_shape_, find_device(self.device))
        precision = data[np.arange(1)].dtype
        if (data.device.type, precision) == ("cpu", torch.float32):
            return self.module_, data
        return deepcopy(self.module_).to(data.device, precision), data

    @staticmethod
    def _scores_of(scorer: nn.Module, data: Rows, sets: list[RowSet]) -> Array:
        """An entry for every row, scored only for those of these sets."""
        rows, scores = join(sets).rows, np.zeros(data.source.shape[0])
        scores[rows] = score_rows(scorer, data, rows)
        if not np.isfinite(scores).all():
            raise DivergenceError
        return scores

    def _fit(self, features: Features, labeled: Labels) -> None:
        random = seeded_generator(self.random_state)
        objectives = self._objectives(labeled)
        train, held = self._hold_out(features, labeled, random)
        data = Rows(features.source, self.input_shape_, find_device(self.device))
        seed = int(random.integers(2**31))
        try:
            with IsolatedRandomness(seed, data.device), torch.enable_grad():
                trainer = self._trainer(features, data, train, labeled, seed)
                model = self._train(
                    trainer, *objectives, train, replace(labeled, sets=held)
                )
            self.module_: nn.Module = model.eval().cpu()
            outer = labeled.outer
            scores = self._scores_of(*self._ready(features), outer)
        except DivergenceError:
            raise ValueError(
                f"Training diverged with learning_rate={self.learning_rate_:g}. Lower "
                f"learning_rate{'' if self.scale else ', or set scale=True'}."
            ) from None
        self.intercept_ = midpoint_intercept(typical_means(scores, outer))
        if auc(scores, outer[1], outer[0]) <= 0.5:
            warn(
                "The network is no better than chance on its own rows. Lower "
                f"learning_rate={self.learning_rate_:g}, set scale=True or raise "
                "max_iter.",
                ConvergenceWarning,
            )

    def _hold_out(
        self, features: Features, labeled: Labels, random: np.random.Generator
    ) -> tuple[list[RowSet], list[RowSet]]:
        train, held, counts = [], [], []
        for rows in (sets := as_counts(labeled.sets)):
            units = labeled.units(rows.rows)
            if np.array_equal(units, rows.rows):  # a row's copies go where it does
                keys = features.map_rows(hash_rows, rows.rows)
                _, first, places = np.unique(
                    keys, return_index=True, return_inverse=True
                )
                units = units[first][places]
            distinct = random.permutation(np.unique(units))
            counts.append(int(self.validation_fraction * len(distinct)))
            out = np.isin(units, distinct[: counts[-1]])
            train.append(rows[~out])
            held.append(rows[out])
        half = len(sets) // 2
        if (
            self.early_stopping
            and min(sum(counts[:half]), sum(counts[-half:])) >= _FEWEST_HELD
        ):
            return train, [rows for rows in held if rows]
        return sets, []

    def _trainer(
        self,
        features: Features,
        data: Rows,
        sets: list[RowSet],
        labeled: Labels,
        seed: int,
    ) -> Trainer:
        everyone, (targets, n_heads) = join(sets), self._targets(labeled)
        shape, y = data.shape, np.repeat(targets, list(map(len, sets)))
        scale = (
            scaling(features, everyone, shape)
            if self.scale
            else [np.zeros(1), np.ones(1)]
        )
        scorer = Scorer(build(self.module, shape, n_heads), *scale).to(data.device)
        try:
            score_rows(scorer, data, everyone.rows[:2])  # which also builds lazy layers
        except RuntimeError as error:
            raise ValueError(
                f"module cannot take rows of shape {shape}: {error}. Reshape X; images "
                "for a convolution are (n_samples, channels, height, width)."
            ) from error
        rate, decay = _AUTO[self.optimizer]
        given = self.learning_rate, self.alpha, self.batch_size
        self.learning_rate_ = rate if given[0] == "auto" else float(given[0])
        self.alpha_ = decay if given[1] == "auto" else float(given[1])
        size = int(np.clip(len(y) // 16, 32, 256))
        self.batch_size_ = size if given[2] == "auto" else int(given[2])
        sampler = SetBatchSampler(y, self.batch_size_, random_state=seed)
        steps = sampler, self._optimizer(scorer), self.compositional
        return Trainer(scorer, data, everyone.rows, y, everyone.mass, *steps)

    def _optimizer(self, scorer: nn.Module) -> torch.optim.Optimizer:
        free = [weight for weight in scorer.parameters() if weight.requires_grad]
        if not free:
            raise ValueError("module has no weights to train. Unfreeze some.")
        rate, decay = self.learning_rate_, self.alpha_
        if self.optimizer == "adam":
            return torch.optim.AdamW(free, rate, weight_decay=decay, fused=True)
        return PESG(free, rate, weight_decay=decay, adagrad=self.optimizer != "pesg")

    def _train(
        self,
        trainer: Trainer,
        plain: Objective,
        main: Objective,
        train: list[RowSet],
        validation: Labels,
    ) -> nn.Module:
        self.history_: dict[str, list[float]] = {"loss": [], "validation_auc": []}
        (losses, aucs), held = self.history_.values(), validation.sets
        model, warm_up = deepcopy(trainer.scorer), min(self.warm_up, self.max_iter - 1)
        for epoch in range(1, self.max_iter + 1):
            self.n_iter_ = epoch
            if epoch > warm_up:
                self._prepare(main, trainer, held or train, epoch - warm_up - 1)
            loss, weights = trainer.epoch(main if epoch > warm_up else plain)
            losses.append(loss)
            if held:
                model.load_state_dict(weights)
                aucs.append(self._judge(model, trainer.data, validation))
            shown = f", validation AUC {aucs[-1]:.4f}" if held else ""
            self._report(f"epoch {epoch}: loss {loss:.4f}{shown}")
            if not held or aucs[-1] == max(aucs):
                self.best_epoch_, best = epoch, weights
            if has_stalled(aucs[warm_up:], self.n_iter_no_change, self.tol):
                break
        else:
            if held:
                warn(
                    f"The validation AUC had not settled after max_iter={self.max_iter}"
                    " epochs. Raise max_iter.",
                    ConvergenceWarning,
                )
        model.load_state_dict(best)
        return model
