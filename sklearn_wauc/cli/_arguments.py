"""The commands and their flags. Nothing slow is imported, so help is instant."""

import argparse
from typing import Any, NoReturn

from .. import __version__

METHODS = (
    "AutoAUC",
    "BoostedAUC",
    "WSAUC",
    "SAMULT",
    "SAMULTCV",
    "SAMPURA",
    "PNUAUC",
    "PartialAUC",
    "AdversarialAUC",
    "CalibratedRanker",
    "SOLA",
    "OAM",
    "OnePassAUC",
    "SPAM",
    "MultiInstanceAUC",
    "UmAUC",
    "AutoBagAUC",
    "AutoSetAUC",
)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation would stop working when a flag is added.
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"sklearn-wauc: error: {message}. See '{self.prog} --help'.\n")


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1")
    return int(text)


def _method(text: str) -> str:
    plain = text.casefold().replace("-", "").replace("_", "")
    return next((name for name in METHODS if name.casefold() == plain), text)


def _repeated(group: Any, flag: str, metavar: str, help: str) -> None:
    group.add_argument(flag, metavar=metavar, action="append", default=[], help=help)


def _add_data(command: argparse.ArgumentParser, are_several: bool) -> None:
    command.add_argument(
        "data",
        metavar="DATA",
        nargs="+" if are_several else None,
        help="CSV, TSV, their gzip forms, Parquet or xlsx; - for standard input",
    )
    group = command.add_argument_group("reading (needed only if a message asks)")
    group.add_argument("--encoding", help="of a text file, such as cp1250")
    group.add_argument(
        "--decimal", choices=["point", "comma"], help="the numbers' decimal mark"
    )
    group.add_argument(
        "--time-zone", metavar="NAME", help="of times that name none: Europe/Zurich"
    )
    group.add_argument(
        "--any-units",
        action="store_true",
        help="go on, though the units seem to differ",
    )
    group.add_argument("--sheet", metavar="NAME", help="of a workbook")
    group.add_argument(
        "--no-header",
        action="store_true",
        help="the first row is data; the columns are 'column 1', 'column 2' and so on",
    )
    order = group.add_mutually_exclusive_group()
    for flag, month, value in (
        ("--day-first", "April", True),
        ("--month-first", "March", False),
    ):
        text = f"03/04/2020 is in {month}"
        order.add_argument(
            flag, dest="day_first", action="store_const", const=value, help=text
        )


def _add_model(command: argparse.ArgumentParser) -> None:
    command.add_argument("model", metavar="MODEL", help="a model file")
    _add_log(command)
    group = command.add_argument_group("for some models")
    group.add_argument(
        "--class", dest="outcome", metavar="NAME", help="one of those of 'fit --each'"
    )
    _repeated(group, "--free-text", "COLUMN", "for a Python pipeline of bare texts")
    group.add_argument(
        "--embedder", metavar="NAME", help="where the model's embedder is now"
    )


def _add_log(command: argparse.ArgumentParser) -> Any:
    group = command.add_argument_group("an event log")
    group.add_argument(
        "--cases", metavar="FILE", help="the entity and time of each case"
    )
    group.add_argument("--entities", metavar="FILE", help="a row for each entity")
    group.add_argument(
        "--as-of", metavar="DATE", help="today (default: the last event's time)"
    )
    return group


def _add_log_settings(group: Any) -> None:
    group.add_argument(
        "--entity", metavar="COLUMN", help="whose event it is; --time says when"
    )
    for flag, text in {
        "--horizon": "how far ahead a case counts, such as 90d",
        "--every": "the time between cut-offs (default: half the horizon)",
        "--quiet": "do not rank an entity that has had no event for so long",
    }.items():
        group.add_argument(flag, metavar="SPAN", help=text)
    for flag, text in {
        "--until-case": "do not rank an entity after its first case",
        "--earlier-cases": "learn from an entity's earlier cases too",
    }.items():
        group.add_argument(
            flag, action="store_true", help=f"{text}; scoring then needs --cases"
        )


def _add_report(group: Any) -> None:
    group.add_argument("--report", metavar="FILE.html", help="write a one-page report")


def _share_or_auto(text: str) -> float | str:
    return text if text == "auto" else float(text)


def _add_prior(group: Any, purpose: str, kind: Any = float) -> None:
    text = f"the share of positives among unlabeled rows, {purpose}"
    group.add_argument("--unlabeled-prior", type=kind, metavar="SHARE", help=text)


def _add_value(group: Any, purpose: str) -> None:
    group.add_argument(
        "--value", metavar="COLUMN", help=f"the money at stake: {purpose}"
    )


def _add_in_sample(group: Any) -> None:
    text = "on the table of training, use the model's own scores and not held-out ones"
    group.add_argument("--in-sample", action="store_true", help=text)


def _add_labels(group: Any) -> None:
    group.add_argument("--label", metavar="COLUMN", help="the column of labels")
    _repeated(group, "--positive", "VALUE", "a label to rank high; repeat for several")
    _repeated(group, "--negative", "VALUE", "a label to rank low, if there is one")
    for kind in "positives", "negatives":
        text = f"in place of --label: the ids of the known {kind}"
        group.add_argument(f"--{kind}", metavar="FILE", help=text)


def _add_origins(command: argparse.ArgumentParser) -> Any:
    group = command.add_argument_group("how the labels arose")
    group.add_argument(
        "--flagged",
        metavar="COLUMN",
        help="yes for rows that an earlier rule singled out, or the name of what did",
    )
    group.add_argument(
        "--reviewed", metavar="COLUMN", help="yes for rows labelled in a review"
    )
    return group


def _add_other_meanings(group: Any) -> None:
    _repeated(group, "--unlabeled", "VALUE", "a label that says nothing, like a blank")
    group.add_argument(
        "--negative-rest", action="store_true", help="all other labels rank low"
    )


def _add_other_labels(command: argparse.ArgumentParser) -> None:
    _add_other_meanings(group := command.add_argument_group("other kinds of label"))
    group.add_argument(
        "--each", action="store_true", help="in place of --positive: rank every class"
    )
    group.add_argument(
        "--bag", metavar="COLUMN", help="bag ids, if the labels are those of bags"
    )
    group.add_argument(
        "--set",
        metavar="COLUMN",
        help="in place of labels: numbers that rise with each set's share of positives",
    )
    _repeated(group, "--order", "NAME", "named sets, from the lowest share up")


def _add_fit(command: argparse.ArgumentParser, first: Any) -> None:
    _add_labels(first)
    first.add_argument(
        "--out", metavar="MODEL", required=True, help="the model file to write"
    )
    _add_report(first)
    group = command.add_argument_group("the table's own rows as a ranked list")
    group.add_argument(
        "--candidates", metavar="FILE", help="write them, by held-out scores"
    )
    group.add_argument(
        "--rank-intervals",
        type=_count,
        nargs="?",
        const=20,
        metavar="N",
        help="add each row's range of ranks over N refits (default 20)",
    )
    group.add_argument(
        "--top",
        type=_count,
        default=100,
        metavar="K",
        help="and its chance of being in the top K",
    )
    group.add_argument(
        "--novelty",
        action="store_true",
        help="with no labels: rank by how unusual a row is",
    )
    group = _add_origins(command)
    group.add_argument(
        "--time",
        metavar="COLUMN",
        help="when each row arose, so that the printed AUC is a forecast",
    )
    group.add_argument(
        "--known-at", metavar="COLUMN", help="with --time: when each label became known"
    )
    _repeated(
        group, "--rule", "COLUMN", "a rule of thumb's votes: 1, -1, and 0 or blank"
    )
    group.add_argument(
        "--group", metavar="COLUMN", help="rows with one value stay in one fold"
    )
    group.add_argument(
        "--no-group", action="store_true", help="do not look for such a column"
    )
    group.add_argument(
        "--no-time", action="store_true", help="do not forecast along any date"
    )
    group.add_argument(
        "--finds",
        action=argparse.BooleanOptionalAction,
        help="with --each: whether one place can have several kinds (default: guess)",
    )
    _repeated(group, "--verdicts", "FILE", "a worklist from 'review', filled in")
    _repeated(group, "--append", "FILE", "more rows, which need no label column")
    _add_log_settings(_add_log(command))
    _add_other_labels(command)
    group = command.add_argument_group("columns", "Repeat a flag for several columns.")
    _repeated(group, "--id", "COLUMN", "not a feature; 'score' writes it out")
    _repeated(group, "--drop", "COLUMN", "not a feature")
    _repeated(group, "--text", "COLUMN", "categories, whatever it looks like")
    _repeated(group, "--number", "COLUMN", "numbers, whatever it looks like")
    _repeated(group, "--date", "COLUMN", "dates or times, whatever it looks like")
    _repeated(group, "--free-text", "COLUMN", "sentences, whatever it looks like")
    _repeated(
        group, "--date-format", "[COLUMN=]FORMAT", "how dates are written: %%d%%m%%Y"
    )
    group = command.add_argument_group("model")
    group.add_argument(
        "--method",
        type=_method,
        choices=METHODS,
        metavar="NAME",
        help=f"{', '.join(METHODS)}. By default AutoAUC, AutoBagAUC for --bag and "
        "AutoSetAUC for --set",
    )
    _repeated(group, "--param", "NAME=VALUE", "one of its parameters: max_fpr=0.1")
    _repeated(group, "--increasing", "COLUMN", "the score never falls as this rises")
    _repeated(group, "--decreasing", "COLUMN", "the score never rises as this rises")
    group.add_argument(
        "--embedder",
        metavar="NAME",
        help="a sentence-transformers model or its folder, to read free text with",
    )
    group.add_argument("--seed", type=int, default=0, help="of the random draws")
    group.add_argument(
        "--folds",
        type=_count,
        metavar="K",
        help="folds of the cross-validation (default 4 for the Auto methods, else 5); "
        "1 prints no AUC",
    )


def _add_output(command: argparse.ArgumentParser, first: Any) -> Any:
    first.add_argument(
        "--out",
        metavar="FILE",
        default="-",
        help=".csv, .tsv, either with .gz, .parquet or .xlsx (default: CSV on "
        "standard output)",
    )
    first.add_argument(
        "--reasons",
        type=_count,
        metavar="K",
        help="write the K columns that raised each row most",
    )
    group = command.add_argument_group("what is written")
    _repeated(group, "--id", "COLUMN", "write this, not the model's id columns")
    _repeated(group, "--keep", "COLUMN", "write this column too")
    group.add_argument(
        "--background",
        metavar="FILE",
        help="typical rows for the reasons, if a model from Python keeps none",
    )
    group.add_argument(
        "--verbatim",
        action="store_true",
        help="in CSV and TSV, put no apostrophe before text that looks like a formula",
    )
    return group


def _add_score(command: argparse.ArgumentParser, first: Any) -> None:
    first.add_argument(
        "--top", type=_count, metavar="K", help="only the K highest, highest first"
    )
    group = _add_output(command, first)
    group.add_argument(
        "--bag", metavar="COLUMN", help="write a line for each bag, not for each row"
    )
    group.add_argument(
        "--probability", action="store_true", help="write each row's probability too"
    )
    group.add_argument(
        "--percentile",
        action="store_true",
        help="write each row's place among the training rows, 0 to 100",
    )
    _add_value(group, "rank by probability times this, and write the expected loss")
    _add_prior(group, "for --probability or --value; or auto", _share_or_auto)
    _add_in_sample(group)
    _add_model(command)


def _add_evaluate(command: argparse.ArgumentParser, first: Any) -> None:
    _add_report(first)
    first.add_argument("--json", action="store_true", help="print JSON")
    first.add_argument(
        "--plot",
        metavar="FILE",
        help="draw the ROC curve, or the comparison, to a .png, .svg or .pdf",
    )
    group = command.add_argument_group("comparing")
    _repeated(
        group,
        "--against",
        "MODEL|COLUMN",
        "another model's file, or a column to rank by",
    )
    group.add_argument("--by", metavar="COLUMN", help="give figures for its subgroups")
    group.add_argument("--time", metavar="COLUMN", help="give figures by period")
    _add_value(group, "give the share that is caught")
    group.add_argument(
        "--top",
        type=_count,
        metavar="K",
        help="the rows that get checked (default 5%%)",
    )
    usual = "By default, as they were given to 'fit'."
    _add_labels(group := command.add_argument_group("labels", usual))
    _add_prior(group, "to estimate the true AUC")
    _add_in_sample(first)
    _add_origins(command).add_argument(
        "--group", metavar="COLUMN", help="rows with one value count as one"
    )
    _add_other_labels(command)
    _add_model(command)


def _add_review(command: argparse.ArgumentParser, first: Any) -> None:
    first.add_argument(
        "--count",
        type=_count,
        default=50,
        metavar="N",
        help="rows to check (default 50)",
    )
    first.add_argument(
        "--goal",
        type=str.casefold,
        choices=["find", "learn", "measure"],
        default="find",
        help="the most positives now (the default), the best next model, or an audit",
    )
    group = _add_output(command, first)
    _repeated(
        group,
        "--verdicts",
        "FILE",
        "an earlier worklist, whose checked rows are skipped",
    )
    group.add_argument(
        "--skip-for",
        metavar="SPAN",
        help="how long a cleared id is skipped (default 90d)",
    )
    group.add_argument(
        "--time", metavar="COLUMN", help="for that, if 'fit' had no --time"
    )
    _add_value(group, "choose by probability times this")
    _add_prior(group, "for --value; or auto", _share_or_auto)
    group.add_argument(
        "--reviewers",
        type=_count,
        metavar="N",
        help="write a file for each, with a small overlap",
    )
    group.add_argument(
        "--show-score",
        action="store_true",
        help="write the score and three reasons for an audit too",
    )
    group.add_argument("--seed", type=int, default=0, help="of the random draws")
    usual = "Rows with a label are skipped. By default, as they were given to 'fit'."
    _add_labels(group := command.add_argument_group("labels", usual))
    _add_other_meanings(group)
    group.add_argument(
        "--no-label", action="store_true", help="the table has no labels"
    )
    _add_in_sample(first)
    _add_model(command)


def _add_audit(command: argparse.ArgumentParser, first: Any) -> None:
    first.add_argument(
        "--depth",
        type=_count,
        action="append",
        metavar="K",
        help="give precision and recall of the top K",
    )
    first.add_argument("--json", action="store_true", help="print JSON")
    _add_report(first)


#: Each command's flags, its summary, and a first run.
_COMMANDS = {
    "fit": (
        _add_fit,
        "train a model, cross-validate it and save it",
        "DATA --label COLUMN --positive VALUE --out MODEL",
    ),
    "score": (
        _add_score,
        "score rows: the higher, the more likely positive",
        "MODEL DATA",
    ),
    "evaluate": (_add_evaluate, "measure a model's AUC on labelled rows", "MODEL DATA"),
    "review": (
        _add_review,
        "write the next unlabeled rows to check, with reasons",
        "MODEL DATA",
    ),
    "audit": (
        _add_audit,
        "from checked worklists, estimate what remains and how far reviewers agree",
        "DATA",
    ),
}


def parser() -> argparse.ArgumentParser:
    """The parser of every command."""
    top = _Parser(
        prog="sklearn-wauc",
        description="Rank the rows of a table from few, positive-only, noisy or "
        "grouped labels, or from rules of thumb.",
    )
    top.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = top.add_subparsers(dest="command", required=True)
    for name, (add_flags, summary, first_run) in _COMMANDS.items():
        usage = f"%(prog)s {first_run} [flags]"
        command = commands.add_parser(
            name, help=summary, description=summary, usage=usage
        )
        add_flags(command, command.add_argument_group("for a first run"))
        _add_data(command, name == "audit")
    summary = "compare AutoAUC with tree models on a raw table with weakened labels"
    commands.add_parser("demo", help=summary, description=summary)
    return top
