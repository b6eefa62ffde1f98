"""A saved model, applied to the chunks of a table."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from os import PathLike
from typing import Any

import numpy as np
import pyarrow as pa

from ..._base import bag_scores_of, encoder_of, ranking_scores
from ..._core.types import Array
from ..._estimators.one_vs_rest import OneVsRestAUC, class_scores, rule_names
from ..._labels import last_step, show_values
from ..._tables import (
    CATEGORY,
    DATE,
    DROPPED,
    EMPTY,
    IDENTIFIER,
    NUMBER,
    TEXT,
    Schema,
    TableEncoder,
    name_key,
    schema_of,
)
from ...persistence._archive import read
from .._files.columns import FeatureReader, column_at, kind_of
from .._files.table import Chunk, Table
from .._fitting.classes import find_class
from .._fitting.rules import read_rules
from .._fitting.targets import Target, has_column
from .._messages import say
from .drift import Drift
from .python_models import PipelineColumns, is_vectorizer


class SavedModel:
    """A file from ``fit``, or from Python if the model was fitted on a data frame."""

    @classmethod
    def open(cls, options: Namespace) -> "SavedModel":
        saved = cls(*read(options.model), options.model, options.free_text)
        if options.embedder is not None:
            if not isinstance(getattr(saved.encoder, "embedder", None), str | PathLike):
                raise ValueError(
                    f"{options.model} names no embedder. Leave --embedder out."
                )
            saved.encoder.set_params(embedder=options.embedder)  # type: ignore[union-attr]
        if options.outcome is not None:
            saved._choose_class(options.outcome)
        return saved

    def __init__(
        self, model: Any, known: Any, path: str = "", free_text: Sequence[str] = ()
    ) -> None:
        self.model = model
        #: What ``fit`` noted of the table. Files of earlier releases lack most of it.
        self.known: dict[str, Any] = known or {
            "target": {},
            "ids": [],
            "likely_ids": [],
        }
        self.target, self.ranker = Target(**self.known["target"]), last_step(self.model)
        self.ids: list[str] = self.known["ids"]
        first = getattr(
            self.model, "best_estimator_", getattr(self.model, "estimator_", self.model)
        )
        self._alone = not hasattr(first, "steps")
        first, encoder = first if self._alone else first[0], encoder_of(first)
        self.encoder = encoder if isinstance(encoder, TableEncoder) else None
        self._takes_texts = is_vectorizer(first)
        self._inputs = list(getattr(self.model, "feature_names_in_", free_text))
        if self._takes_texts and len(self._inputs) != 1:
            raise ValueError(
                f"{path} reads one column of text. Name it with --free-text."
            )
        if not self._inputs or not any(
            hasattr(self.model, m) for m in ("decision_function", "predict_proba")
        ):
            raise ValueError(
                f"{path} holds no ranker of named columns. Fit it on a data frame, or "
                "with 'sklearn-wauc fit'."
            )
        self._pipeline = PipelineColumns(self.model, self._inputs)
        kinds = self.encoder.kinds_ if self.encoder else {}
        #: Of the columns, as far as the model tells.
        self.kinds = kinds or self._pipeline.kinds
        unused = IDENTIFIER, EMPTY, DROPPED
        #: The columns of votes, which a table need not have.
        self.rules = rule_names(first)
        self._inputs = [name for name in self._inputs if name not in self.rules]
        self.features = [name for name in self._inputs if kinds.get(name) not in unused]
        self._has_classes = isinstance(self.model, OneVsRestAUC)
        self.outcome: int | None = None
        guessed = [name for name, kind in kinds.items() if kind == IDENTIFIER]
        self._likely_ids: list[str] = self.known["likely_ids"] or guessed

    def _choose_class(self, name: str) -> None:
        if not self._has_classes:
            raise ValueError("--class is for a model from 'fit --each'. Leave it out.")
        self.outcome = find_class(self.model, name)
        if self.target.each:
            self.target = self.target.of_class(str(self.model.classes_[self.outcome]))

    @property
    def classes(self) -> list[str]:
        """Those that each get a score, unless there is just one score."""
        has_several = self._has_classes and self.outcome is None
        return list(map(str, self.model.classes_)) if has_several else []

    def require_one_score(self, purpose: str) -> None:
        if self.classes:
            raise ValueError(
                f"{purpose} needs one ranking. Choose it with --class, from "
                f"{show_values(self.classes, 30)}."
            )

    @property
    def schema(self) -> Schema:
        """Empty for a pipeline that has no encoder of ours."""
        return {} if self.encoder is None else schema_of(self.encoder)

    @property
    def headers(self) -> list[list[str]]:
        """The training table's names, with and without those of the labels."""
        names = self.known.get("header", self._inputs)
        labels = {self.target.label, self.target.set} - {None}
        keys = {name_key(name) for name in labels if name}
        return [names, [name for name in names if name_key(name) not in keys]]

    def ids_in(self, names: Sequence[str], given: Sequence[str]) -> list[str]:
        """The id columns to write, for a table with these names."""
        present = set(map(name_key, names))
        likely = [name for name in self._likely_ids if name_key(name) in present]
        return list(dict.fromkeys(given or self.ids + likely))

    def scored(
        self, table: Table, options: Namespace
    ) -> Iterator[tuple[Chunk, Any, Array]]:
        """Each chunk, with its features as an Arrow table and its scores."""
        table.find(self.features)
        if (first := next(table.chunks, None)) is None:
            return
        reader = FeatureReader(table, self._schema(table, first), options)
        drift = Drift(self.encoder, self.known.get("profile"))
        chunks = map(self._as_in_training, chain([first], table.chunks))
        rules = [name for name in self.rules if has_column(table, name)]
        if self.rules and not rules:
            say(
                "note", f"{table.source} has no rule's column, so no votes are counted."
            )
        classes = self.model.classes_ if self._has_classes else None
        for chunk, X in reader.chunks(chunks):
            drift.add(X)
            for name, cells in read_rules(table, chunk, rules, classes).items():
                X = X.append_column(name, cells)
            yield chunk, X, self.decision_function(X)
        drift.tell()

    def decision_function(self, X: Any) -> Array:
        """The scores of an Arrow table of the features."""
        if not self._has_classes:
            return ranking_scores(self.model, self.as_input(X))
        scores = class_scores(self.model, self.as_input(X))
        return scores if self.outcome is None else scores[:, self.outcome]

    def bag_scores(self, X: Any, bags: Array) -> Array:
        """The scores of its rows' bags, in the order in which those first appear."""
        return bag_scores_of(self.model, self.as_input(X), bags)

    def as_input(self, X: Any) -> Any:
        """An Arrow table of the features, in the form that the model takes."""
        if self.encoder is None:
            frame = self._pipeline.frame(X)
            return frame.iloc[:, 0] if self._takes_texts else frame
        blank, present = pa.nulls(len(X)), set(X.column_names)
        names = self._inputs + [name for name in self.rules if name in present]
        return pa.table({n: X[n] if n in present else blank for n in names})

    def _as_in_training(self, chunk: Chunk) -> Chunk:
        """An earlier release's ``fit`` took a duration as Parquet's count of ticks."""
        if not self.known.get("reads_ticks"):
            return chunk
        columns = [
            column.cast(pa.int64()) if pa.types.is_duration(column.type) else column
            for column in chunk.columns
        ]
        return replace(chunk, columns=columns)

    def _schema(self, table: Table, first: Chunk) -> Schema:
        if self.encoder is not None:
            return {name: self.schema[name] for name in self.features}
        kinds = dict.fromkeys(self.features, NUMBER) | self._pipeline.kinds
        for name, position in zip(
            self.features, table.find(self.features), strict=True
        ):
            if name not in self._pipeline.kinds and not self._alone:
                # The pipeline does not say, so go by the first rows. Doubled, they
                # cannot look like identifiers.
                twice = np.tile(np.arange(len(first.lines)), 2)
                guess = kind_of(column_at(first, position, "x")[twice], len(twice))
                kinds[name] = CATEGORY if guess in (CATEGORY, TEXT, DATE) else NUMBER
        return {name: {"kind": kinds[name]} for name in self.features}
