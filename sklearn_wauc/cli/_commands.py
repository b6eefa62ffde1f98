"""The commands. Each passes its flags to ``sklearn_wauc.batch``, and prints."""

import json
import re
import textwrap
from argparse import Namespace
from dataclasses import fields
from math import isnan
from pathlib import Path
from typing import Any

import numpy as np

from .. import batch
from ..persistence import save_model
from ._figures import (
    agreement_json,
    agreement_line,
    audit_lines,
    class_lines,
    fit_lines,
)
from ._messages import SAID, say
from ._methods import estimator_for


def fit(flags: Namespace) -> None:
    if flags.out == "-":
        raise ValueError("--out needs the name of a file for the model alone.")
    outputs = [*filter(None, (flags.out, flags.report, flags.candidates))]
    if len({Path(name).resolve() for name in outputs}) < len(outputs):
        raise ValueError("--out, --report and --candidates each need a file alone.")
    inputs = *_inputs(flags), *flags.append
    batch.check_output(flags.out, *inputs)
    _check_output(flags, "report", [".html", ".htm"], *inputs)
    if flags.rank_intervals and not flags.candidates:
        raise ValueError(
            "--rank-intervals adds columns to --candidates FILE. Give both."
        )
    if flags.candidates and (flags.each or flags.bag or flags.set or flags.entity):
        raise ValueError(
            "--candidates is for one outcome of a table's rows, so not for --each, "
            "--bag, --set or an event log. Use 'score'."
        )
    if flags.rank_intervals and flags.novelty:
        raise ValueError("--rank-intervals needs labels. Leave it out with --novelty.")
    if flags.candidates:
        batch.check_output(flags.candidates, *inputs, flags.out)
    result = batch.fit(
        flags.data,
        _record(batch.LabelColumns, flags),
        _record(batch.ColumnRoles, flags),
        events=_record(batch.EventLog, flags),
        estimator=estimator_for(flags),
        options=_record(batch.FileOptions, flags),
        **_some(flags, "verdicts append embedder folds"),
    )
    batch.check_output(flags.out)  # again, since fitting takes a while
    save_model(result.model, flags.out)
    if flags.report:
        result.report(SAID.get()).save(flags.report)
    ranker = result.model[-1] if hasattr(result.model, "steps") else result.model
    print(*fit_lines(result, ranker, flags.folds != 1), sep="\n")
    print(f"Saved {type(ranker).__name__} to {flags.out}")
    if flags.candidates:
        listed = result.candidates(n_resamples=flags.rank_intervals, top=flags.top)
        batch.write(listed, flags.candidates)
        print(f"Wrote {len(listed):,} ranked rows to {flags.candidates}")


def score(flags: Namespace) -> None:
    batch.check_output(flags.out, *_inputs(flags))
    wanted = _some(
        flags,
        "top reasons bag probability percentile value unlabeled_prior id keep "
        "background in_sample",
    )
    tables = batch.score(flags.model, flags.data, **wanted, **_of_model(flags))
    batch.write(tables, flags.out, verbatim=flags.verbatim)


def evaluate(flags: Namespace) -> None:
    _check_output(flags, "plot", [".png", ".svg", ".pdf"], *_inputs(flags))
    _check_output(flags, "report", [".html", ".htm"], *_inputs(flags))
    result = batch.evaluate(
        flags.model,
        flags.data,
        _record(batch.LabelColumns, flags),
        **_some(flags, "unlabeled_prior flagged reviewed group in_sample"),
        **_some(flags, "against by time value top"),
        **_of_model(flags),
    )
    if flags.plot:
        result.save_plot(flags.plot)
    if flags.report:
        result.report(SAID.get()).save(flags.report)
    found = result.evaluation
    if flags.json:
        print(json.dumps(_as_json(result)))
    elif result.comparison:
        print(
            *result.description,
            textwrap.fill(found.basis, 88),
            result.comparison,
            sep="\n",
        )
    elif result.classes:
        heading = f"AUC of {found.compares}, with its 95% interval:"
        print(*result.description, heading, *class_lines(result), sep="\n")
    else:
        line = "AUC of {}: {:.4f} (95% interval {:.4f} to {:.4f})".format
        print(*result.description, line(found.compares, *found.auc), sep="\n")
        print(textwrap.fill(found.basis, 88))


def _as_json(result: batch.Result) -> dict[str, Any]:
    def figure(auc: Any) -> dict[str, float]:
        return {"auc": auc.estimate, "low": auc.low, "high": auc.high}

    found = result.evaluation
    shared: dict[str, Any] = {"confidence": 0.95, "rows": result.n_rows}
    if comparison := result.comparison:
        records = [
            {key: None if value != value else value for key, value in record.items()}
            for record in comparison.records
        ]
        shared["comparison"] = vars(comparison) | {"records": records}
    if not result.classes:
        return (
            figure(found.auc)
            | shared
            | {"compares": found.compares, "sets": result.sizes}
        )
    classes = {
        c["class"]: figure(c["auc"]) for c in result.classes if not isnan(c["auc"].low)
    }
    return {"auc": found.auc.estimate, **shared, "classes": classes}


def review(flags: Namespace) -> None:
    inputs = _inputs(flags)
    paths = _of_each_reviewer(flags.out, flags.reviewers or 1)
    for path in paths:
        batch.check_output(path, *inputs, is_worklist=True)
    worklist = batch.review(
        flags.model,
        flags.data,
        flags.count,
        labels=_record(batch.LabelColumns, flags),
        random_state=flags.seed,
        **_some(flags, "goal verdicts no_label reasons show_score id keep background"),
        **_some(flags, "in_sample time skip_for value unlabeled_prior reviewers"),
        **_of_model(flags),
    )
    for number, path in enumerate(paths, 1):
        own = (
            worklist
            if len(paths) == 1
            else worklist.filter(np.asarray(worklist["reviewer"]) == number)
        )
        batch.write(own, path, verbatim=flags.verbatim)
    if len(paths) > 1:
        say(
            "note",
            f"wrote {', '.join(paths)}. Give them all to 'audit', to see how far they "
            "agree.",
        )
    uses = ["'audit'"] * (flags.goal == "measure")
    uses += ["'fit --verdicts'"]
    say(
        "note",
        f"{len(worklist):,} rows to check. Write yes (positive) or no under 'verdict', "
        f"keep 'ticket' as it is, and give the file to {' or '.join(uses)}.",
    )


def _of_each_reviewer(path: str, count: int) -> list[str]:
    """Return a file name for each reviewer, such as list-1.csv.gz and list-2.csv.gz."""
    if path == "-" or count == 1:
        return [path]
    stem, ending = re.split(r"(?=(?:\.\w+)?(?:\.gz)?$)", path, maxsplit=1)
    return [f"{stem}-{number}{ending}" for number in range(1, count + 1)]


def audit(flags: Namespace) -> None:
    _check_output(flags, "report", [".html", ".htm"], *flags.data)
    batch.check_output("-", *flags.data)
    options = _record(batch.FileOptions, flags)
    # Standard input can be read only once.
    agreed = None if "-" in flags.data else batch.agreement(flags.data, options=options)
    try:
        result = batch.audit(flags.data, options=options)
    except ValueError as error:
        if agreed is None or flags.report:
            raise
        say("note", error)
        print(
            json.dumps(agreement_json(agreed)) if flags.json else agreement_line(agreed)
        )
        return
    figures = result.figures(flags.depth)
    if flags.report:
        batch.audit_report(result, flags.depth, SAID.get()).save(flags.report)
    if not flags.json:
        print(
            *audit_lines(result, figures),
            *([agreement_line(agreed)] if agreed else []),
            sep="\n",
        )
        return
    found: dict[str, Any] = {
        figure["name"]: {
            k: None if isnan(v) else v for k, v in figure["interval"]._asdict().items()
        }
        for figure in figures
    }
    counts = {
        "unlabeled": result.n_unlabeled,
        "checked": result.n_checked,
        "found": result.n_found,
    }
    found |= agreement_json(agreed) if agreed else {}
    print(json.dumps(found | counts | {"confidence": result.confidence}))


def _inputs(flags: Namespace) -> list[str]:
    """Return the input files, which no output may overwrite."""
    names = "data", "model", "background", "cases", "entities", "positives", "negatives"
    given = [getattr(flags, name, None) for name in names]
    return [
        *filter(None, given),
        *getattr(flags, "verdicts", ()),
        *getattr(flags, "against", ()),
    ]


def _some(flags: Namespace, names: str) -> dict[str, Any]:
    return {name: getattr(flags, name) for name in names.split()}


def _record(kind: Any, flags: Namespace) -> Any:
    """Build the dataclass ``kind`` from the flags that have the names of its fields.

    A field keeps its default if the command has no such flag.
    """
    names = [field.name for field in fields(kind) if hasattr(flags, field.name)]
    return kind(**{name: getattr(flags, name) for name in names})


def _of_model(flags: Namespace) -> dict[str, Any]:
    return _some(flags, "outcome free_text embedder") | {
        "options": _record(batch.FileOptions, flags),
        "events": _record(batch.EventLog, flags),
    }


def _check_output(
    flags: Namespace, flag: str, endings: list[str], *inputs: str
) -> None:
    if (path := getattr(flags, flag)) is None:
        return
    if Path(path).suffix.lower() not in endings:
        raise ValueError(f"--{flag} needs a name that ends in {' or '.join(endings)}.")
    batch.check_output(path, *inputs)
