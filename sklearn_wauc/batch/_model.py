"""Applying a fitted model to a table, one chunk at a time."""

import os
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import chain
from os import PathLike
from typing import Any

import numpy as np
import pyarrow as pa
from sklearn.utils.validation import check_is_fitted

from .._base import TABLE_NOTES, bag_scores_of, encoder_of, ranking_scores
from .._core.types import Array
from .._estimators.auto_events import AutoEventAUC
from .._estimators.one_vs_rest import OneVsRestAUC, class_scores, rule_names
from .._files import Chunk, FeatureReader, FileOptions, Table, column_at, kind_of, note
from .._labels import are_codes, last_step, show_values
from .._tables import (
    CATEGORY,
    DATE,
    DROPPED,
    EMPTY,
    IDENTIFIER,
    NUMBER,
    TEXT,
    Faults,
    Schema,
    TableEncoder,
    held_out_scores_of,
    id_to_show,
    name_key,
    schema_of,
    value_key,
    with_settings,
)
from ..metrics import bag_scores
from ..persistence import load_model
from ._classes import find_class
from ._drift import Drift
from ._events import HAS_CASE, EventLog, settings_of, table_of_today, table_to_judge
from ._label_columns import LabelColumns, listed, of_class
from ._python_models import PipelineColumns, is_vectorizer
from ._rules import read_rules


class AppliedModel:
    """A common interface to models from ``fit`` and to models fitted in Python."""

    def __init__(
        self,
        model: Any,
        outcome: str | None = None,
        free_text: str | Sequence[str] = (),
        embedder: Any = None,
        in_sample: bool = True,
    ) -> None:
        """Load or copy the model.

        If ``in_sample`` is false, the training table is recognised and gets its
        held-out scores.
        """
        is_file = isinstance(model, str | PathLike)
        self.name = os.fspath(model) if is_file else "The model"
        self.model = load_model(model) if is_file else deepcopy(model)
        check_is_fitted(self.model)
        #: The model of an event log, or None. It builds the tables that its inner
        #: estimator, ``self.model``, scores.
        self.of_events = self.model if isinstance(self.model, AutoEventAUC) else None
        if self.of_events is not None:
            self.model = self.of_events.estimator_
            setattr(self.model, TABLE_NOTES, _notes_of_events(self.of_events))
        self.ranker = last_step(self.model)
        #: What ``batch.fit`` stored about the table. A model from Python has none.
        self.notes: dict[str, Any] = getattr(self.ranker, TABLE_NOTES, {})
        self.target = LabelColumns(**self.notes.get("target", {}))
        self.ids: list[str] = self.notes.get("ids", [])
        first = getattr(
            self.model, "best_estimator_", getattr(self.model, "estimator_", self.model)
        )
        self._alone = not hasattr(first, "steps")
        first, encoder = first if self._alone else first[0], encoder_of(first)
        self.encoder = encoder if isinstance(encoder, TableEncoder) else None
        self._checks_units = getattr(self.encoder, "check_units", False)
        if self.encoder is not None:  # `Drift` checks units per file, not per chunk
            self.encoder.set_params(check_units=False)
        self._takes_texts = is_vectorizer(first)
        self._inputs = list(getattr(self.model, "feature_names_in_", listed(free_text)))
        if self._takes_texts and len(self._inputs) != 1:
            raise ValueError(
                f"{self.name} reads one column of text. Name it with --free-text."
            )
        if not self._inputs or not any(
            hasattr(self.model, m) for m in ("decision_function", "predict_proba")
        ):
            raise ValueError(
                f"{self.name} holds no ranker of named columns. Fit it on a data "
                "frame, or with 'sklearn-wauc fit'."
            )
        self._pipeline = PipelineColumns(self.model, self._inputs)
        kinds = self.encoder.kinds_ if self.encoder else {}
        #: Each column's kind, as far as the model reveals it.
        self.kinds = kinds or self._pipeline.kinds
        unused = IDENTIFIER, EMPTY, DROPPED
        #: The columns of rule votes, which are optional in a table to score.
        self.rules = rule_names(first)
        self.model_columns = self._inputs
        self._inputs = [name for name in self._inputs if name not in self.rules]
        self.features = [name for name in self._inputs if kinds.get(name) not in unused]
        known = getattr(
            getattr(self.ranker, "estimator_", None), "_training_table_", None
        )
        self._training = (
            None if in_sample else getattr(self.ranker, "_training_table_", known)
        )
        #: Both are set if a scored table is the training table: ``is_training`` if it
        #: got held-out scores, and ``lacks_held_out`` if the model has none.
        self.is_training = self.lacks_held_out = False
        self._has_classes = isinstance(self.model, OneVsRestAUC)
        self.outcome: int | None = None
        guessed = [name for name, kind in kinds.items() if kind == IDENTIFIER]
        guessed = self.notes.get("likely_ids") or guessed
        bags = [name for name in guessed if name == self.target.bag]
        self._likely_ids = bags + id_to_show([n for n in guessed if n not in bags])
        if outcome is not None:
            self._choose_class(outcome)
        if embedder is not None:
            if not isinstance(getattr(encoder, "embedder", None), str | PathLike):
                raise ValueError(
                    f"{self.name} names no embedder. Leave --embedder out."
                )
            encoder.set_params(embedder=embedder)

    def table_in(
        self,
        data: Any,
        events: EventLog | None,
        options: FileOptions,
        keep: list[str] | None,
    ) -> Any:
        """Return the table to score, which is ``data`` itself unless it is a log.

        An event log is converted to today's rows, with the columns in ``keep``. If
        ``keep`` is None, it is converted to labelled rows for evaluation.
        """
        events = events or EventLog()
        if self.of_events is None and events.is_given:
            raise ValueError(
                f"{self.name} was not fitted on an event log, so it takes no --cases, "
                "--entities or --as-of."
            )
        if self.of_events is None:
            return data
        if keep is None:
            return table_to_judge(self.of_events, data, events, options)
        return table_of_today(self.of_events, data, events, options, keep)

    def _choose_class(self, name: str) -> None:
        if not self._has_classes:
            raise ValueError("--class is for a model from 'fit --each'. Leave it out.")
        self.outcome = find_class(self.model, name)
        if self.target.each:
            self.target = of_class(self.target, str(self.model.classes_[self.outcome]))

    @property
    def classes(self) -> list[str]:
        """The classes that each get a score. It is empty if there is only one score."""
        has_several = self._has_classes and self.outcome is None
        return list(map(str, self.model.classes_)) if has_several else []

    def require_one_score(self, purpose: str) -> None:
        if self.classes:
            raise ValueError(
                f"{purpose} needs one ranking. Choose it with --class, from "
                f"{show_values(self.classes, 30)}."
            )

    @property
    def group_columns(self) -> list[str]:
        """The columns, given or detected, that kept rows together in the folds."""
        findings = getattr(self.ranker, "findings_", ())
        found = [each["column"] for each in findings if each["kind"] == "groups"]
        return list(filter(None, [self.notes.get("group"), *found]))

    @property
    def is_of_bags(self) -> bool:
        return hasattr(self.ranker, "bag_decision_function")

    @property
    def named_classes(self) -> list[str]:
        """The negative and the positive class, if the model was fitted on two names.

        It is empty if the labels were codes or booleans.
        """
        classes = np.asarray(getattr(self.ranker, "classes_", [-1, 1]))
        is_plain = len(classes) == 2 and not self._has_classes
        is_coded = classes.dtype.kind == "b" or are_codes(classes)
        return list(map(str, classes)) if is_plain and not is_coded else []

    def require_same_positive(self, target: LabelColumns) -> None:
        """Raise an error if ``--positive`` names the model's negative class."""
        sought = {*map(value_key, target.positive)}
        if (classes := self.named_classes) and value_key(classes[0]) in sought:
            raise ValueError(
                f"{self.name} ranks {classes[1]!r} above {classes[0]!r}: the greater "
                f"of two labels is the positive one. Fit it on y == {classes[0]!r}."
            )

    @property
    def schema(self) -> Schema:
        """The kind and format of each column. It is empty without a `TableEncoder`."""
        return {} if self.encoder is None else schema_of(self.encoder)

    @property
    def headers(self) -> list[list[str]]:
        """The training table's column names, with and without the label column."""
        names = self.notes.get("header", self._inputs)
        labels = {self.target.label, self.target.set} - {None}
        keys = {name_key(name) for name in labels if name}
        return [names, [name for name in names if name_key(name) not in keys]]

    def ids_in(self, names: Sequence[str], given: Sequence[str] = ()) -> list[str]:
        """Return the id columns to write, for a table with the columns ``names``."""
        present = set(map(name_key, names))
        likely = [name for name in self._likely_ids if name_key(name) in present]
        return list(dict.fromkeys(given or self.ids + likely))

    def reading(self, options: FileOptions) -> TableEncoder:
        """Return the cell-parsing settings of training, overridden by any flags."""
        names = "decimal", "day_first", "time_zone", "date_format"
        own = {name: getattr(self.encoder, name, None) for name in names}
        return settings_of(options, TableEncoder().set_params(**own))

    def scored(
        self, table: Table, options: FileOptions
    ) -> Iterator[tuple[Chunk, Any, Array]]:
        """Yield each chunk, its features as an Arrow table, and its scores."""
        parts, held, n_rows = self._scored(table, options), list[Any](), 0
        # Buffer chunks while the file could still be the training table, because that
        # table's scores are replaced by held-out ones.
        while self._training and n_rows <= len(self._training["scores"]):
            if (part := next(parts, None)) is None:
                held = self._held_out(held, table.source)
                break
            held.append(part)
            n_rows += len(part[2])
        yield from chain(held, parts)

    def _held_out(self, parts: list[Any], source: str) -> list[Any]:
        """Return all the scored chunks, with held-out scores for the training table."""
        assert self._training is not None
        chunks, features, scores = zip(*parts, strict=True) if parts else ((), (), ())
        if sum(map(len, scores)) != len(self._training["scores"]):
            return parts
        X = self.as_input(pa.concat_tables(features, promote_options="permissive"))
        if (found := held_out_scores_of(self._training, self.encoder, X)) is None:
            return parts
        if np.isnan(self._training["of_bags"]).all():
            note(
                f"{source} is the training table, so its scores look better than "
                "they will on new rows."
            )
            self.lacks_held_out = True
            return parts
        unit = "bag" if np.isnan(found).all() else "row"
        note(
            f"{source} is the training table, so each {unit} has its held-out "
            "score, from a model that did not see it. For the final model's scores, "
            "pass --in-sample."
        )
        self.is_training = True
        found = found - getattr(self.ranker, "threshold_", 0.0)
        if self.outcome is not None:
            found = found[:, self.outcome]
        found = np.where(np.isnan(found), np.concatenate(scores), found)
        ends = np.cumsum([*map(len, scores)])[:-1]
        return list(zip(chunks, features, np.split(found, ends), strict=True))

    def held_out_scores(self, X: Any) -> Array | None:
        """Return the held-out scores of the training table X, as `scored` would.

        Return ``None`` if the model has none.
        """
        known = self._training
        found = known and held_out_scores_of(known, self.encoder, self.as_input(X))
        if found is None or np.isnan(found).all():
            return None
        found = found - getattr(self.ranker, "threshold_", 0.0)
        return np.where(np.isnan(found), self.decision_function(X), found)

    def _scored(
        self, table: Table, options: FileOptions
    ) -> Iterator[tuple[Chunk, Any, Array]]:
        table.find(self.features)
        if (first := next(table.chunks, None)) is None:
            return
        faults = Faults(
            getattr(self.encoder, "errors", "raise"), lambda name, row: name
        )
        reader = FeatureReader(table, self._schema(table, first), options, faults)
        checks_units = self._checks_units and not options.any_units
        # Skip drift for event logs: counts of past events grow as the log does.
        drift = Drift(
            None if self.of_events else self.encoder,
            faults=faults if checks_units else None,
        )
        chunks = map(self._as_in_training, chain([first], table.chunks))
        rules = [name for name in self.rules if table.has(name)]
        if self.rules and not rules:
            note(f"{table.source} has no rule's column, so no votes are counted.")
        classes = self.model.classes_ if self._has_classes else None
        for chunk, X in reader.chunks(chunks):
            drift.add(X)
            for name, cells in read_rules(table, chunk, rules, classes).items():
                X = X.append_column(name, cells)
            yield chunk, X, self.decision_function(X)
        drift.tell()

    def scored_whole(
        self, table: Table, rows: Chunk, options: FileOptions
    ) -> tuple[Any, Array]:
        """Return the features and scores of ``rows``, which hold the whole table."""
        ((_, X, scores),) = self.scored(replace(table, chunks=iter([rows])), options)
        return X, scores

    def decision_function(self, X: Any) -> Array:
        """Score an Arrow table of features."""
        if not self._has_classes:
            return ranking_scores(self.model, self.as_input(X))
        scores = class_scores(self.model, self.as_input(X))
        return scores if self.outcome is None else scores[:, self.outcome]

    def bag_scores(self, X: Any, bags: Array, scores: Array) -> Array:
        """Return a score for each bag, in order of first appearance.

        ``scores`` are the scores of the rows, from `scored`.
        """
        if self.is_training and not self.is_of_bags:
            return bag_scores(scores, bags)
        if self.is_training:
            assert self._training is not None
            known = self._training.copy()
            known["scores"] = known["of_bags"]
            found = held_out_scores_of(known, self.encoder, self.as_input(X))
            assert found is not None
            return bag_scores(found, bags) - getattr(self.ranker, "threshold_", 0.0)
        return bag_scores_of(self.model, self.as_input(X), bags)

    def as_input(self, X: Any) -> Any:
        """Convert an Arrow table of features to the form that the model accepts."""
        if self.encoder is None:
            frame = self._pipeline.frame(X)
            return frame.iloc[:, 0] if self._takes_texts else frame
        blank, present = pa.nulls(len(X)), set(X.column_names)
        names = self._inputs + [name for name in self.rules if name in present]
        return pa.table({n: X[n] if n in present else blank for n in names})

    def _as_in_training(self, chunk: Chunk) -> Chunk:
        """Cast durations to integer ticks, for older models fitted on those."""
        if not self.notes.get("reads_ticks"):
            return chunk
        columns = [
            column.cast(pa.int64()) if pa.types.is_duration(column.type) else column
            for column in chunk.columns
        ]
        return replace(chunk, columns=columns)

    def _schema(self, table: Table, first: Chunk) -> Schema:
        if self.encoder is not None:
            schema = with_settings(self.schema, self.encoder)
            return {name: schema[name] for name in self.features}
        kinds = dict.fromkeys(self.features, NUMBER) | self._pipeline.kinds
        for name, position in zip(
            self.features, table.find(self.features), strict=True
        ):
            if name not in self._pipeline.kinds and not self._alone:
                # The pipeline does not reveal the kind, so guess it from the first
                # chunk. Repeating its rows keeps the column from looking like an id.
                twice = np.tile(np.arange(len(first.lines)), 2)
                guess = kind_of(column_at(first, position, "x")[twice], len(twice))
                kinds[name] = CATEGORY if guess in (CATEGORY, TEXT, DATE) else NUMBER
        return {name: {"kind": kinds[name]} for name in self.features}


def _notes_of_events(model: AutoEventAUC) -> dict[str, Any]:
    target = {
        "label": HAS_CASE,
        "positive": ["1"],
        "negative": ["-1"],
        "unlabeled": ["0"],
    }
    return {
        "target": target,
        "ids": [model.entity, model.time],
        "group": model.entity,
        "time": model.time,
    }
