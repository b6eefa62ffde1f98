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
        raise argparse.ArgumentTypeError(f"{text!r} must be a whole number, 1 or more")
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
        help="the file to read: CSV or TSV (plain or gzipped), Parquet or Excel "
        "(.xlsx). Give - to read standard input",
    )
    group = command.add_argument_group(
        "reading the file (needed only if a message asks for one)"
    )
    group.add_argument(
        "--encoding", help="the character encoding of a CSV or TSV file, such as cp1250"
    )
    group.add_argument(
        "--decimal",
        choices=["point", "comma"],
        help="whether numbers are written as 1.5 (point) or as 1,5 (comma)",
    )
    group.add_argument(
        "--time-zone",
        metavar="NAME",
        help="the time zone for times that are written without one, such as "
        "Europe/Zurich",
    )
    group.add_argument(
        "--any-units",
        action="store_true",
        help="continue even if a column seems to be in other units than in training, "
        "such as cents instead of euros",
    )
    group.add_argument(
        "--sheet", metavar="NAME", help="the sheet to read from an Excel file"
    )
    group.add_argument(
        "--no-header",
        action="store_true",
        help="the file has no row of column names; 'fit' then calls the columns "
        "'column 1', 'column 2' and so on",
    )
    order = group.add_mutually_exclusive_group()
    for flag, month, value in (
        ("--day-first", "April", True),
        ("--month-first", "March", False),
    ):
        text = f"read a date such as 03/04/2020 as a day in {month}"
        order.add_argument(
            flag, dest="day_first", action="store_const", const=value, help=text
        )


def _add_model(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "model", metavar="MODEL", help="the model file that 'fit' saved"
    )
    _add_log(command)
    group = command.add_argument_group("for some models")
    group.add_argument(
        "--class",
        dest="outcome",
        metavar="NAME",
        help="the class to rank by, if the model was trained with 'fit --each'",
    )
    _repeated(
        group,
        "--free-text",
        "COLUMN",
        "the column of text to read, if the model was trained in Python on texts alone",
    )
    group.add_argument(
        "--embedder",
        metavar="NAME",
        help="the new folder or name of the language model given to 'fit --embedder', "
        "if it has moved",
    )


def _add_log(command: argparse.ArgumentParser) -> Any:
    group = command.add_argument_group(
        "an event log",
        "Use these if DATA has a row for each event, such as a payment, and you "
        "want to rank the entities behind the events, such as customers.",
    )
    group.add_argument(
        "--cases",
        metavar="FILE",
        help="a table of the known cases, such as confirmed frauds, with the entity "
        "and time of each",
    )
    group.add_argument(
        "--entities",
        metavar="FILE",
        help="a table with one row of fixed details for each entity, such as a "
        "customer's region",
    )
    group.add_argument(
        "--as-of",
        metavar="DATE",
        help="the date to treat as today, such as 2024-06-30 (default: the time of "
        "the last event)",
    )
    return group


def _add_log_settings(group: Any) -> None:
    group.add_argument(
        "--entity",
        metavar="COLUMN",
        help="the column that says whose event it is, such as the customer id. Name "
        "the column of times with --time",
    )
    for flag, text in {
        "--horizon": (
            "how far ahead to predict: 90d ranks entities by their risk of a case in "
            "the next 90 days"
        ),
        "--every": (
            "the time between the past dates (cut-offs) at which the log is turned "
            "into training rows, such as 30d (default: half the horizon, or less in "
            "a short log)"
        ),
        "--quiet": "do not rank an entity with no event for this long, such as 180d",
    }.items():
        group.add_argument(flag, metavar="SPAN", help=text)
    for flag, text in {
        "--until-case": "do not rank an entity after its first case",
        "--earlier-cases": "use an entity's earlier cases to predict its later ones",
    }.items():
        group.add_argument(
            flag, action="store_true", help=f"{text}; scoring then needs --cases"
        )


def _add_report(group: Any) -> None:
    group.add_argument(
        "--report",
        metavar="FILE.html",
        help="write a one-page report that opens in a web browser",
    )


def _add_json(group: Any) -> None:
    group.add_argument(
        "--json",
        action="store_true",
        help="print the results as JSON, for other programs to read",
    )


def _add_seed(group: Any) -> None:
    group.add_argument(
        "--seed",
        type=int,
        default=0,
        help="a whole number that fixes the random choices, so that a run can be "
        "repeated (default 0)",
    )


def _share_or_auto(text: str) -> float | str:
    return text if text == "auto" else float(text)


def _add_prior(group: Any, purpose: str, kind: Any = float) -> None:
    text = f"the share of unlabeled rows that are positive, such as 0.02. {purpose}"
    group.add_argument("--unlabeled-prior", type=kind, metavar="SHARE", help=text)


def _add_value(group: Any, purpose: str) -> None:
    group.add_argument(
        "--value", metavar="COLUMN", help=f"the column of the money at stake; {purpose}"
    )


def _add_in_sample(group: Any) -> None:
    text = (
        "if DATA is the training table, use the final model's scores, which look "
        "too good. By default each row then gets its score from a model that was "
        "trained without it"
    )
    group.add_argument("--in-sample", action="store_true", help=text)


def _add_labels(group: Any) -> None:
    group.add_argument(
        "--label",
        metavar="COLUMN",
        help="the column that holds the known outcomes (labels). A blank cell means "
        "unknown",
    )
    _repeated(
        group,
        "--positive",
        "VALUE",
        "the label that you are looking for, such as fraud. Repeat the flag for "
        "several",
    )
    _repeated(
        group,
        "--negative",
        "VALUE",
        "the label of rows known not to be positive, such as ok, if you have "
        "any. Repeat the flag for several",
    )
    for kind in "positives", "negatives":
        text = f"a file that lists the ids of the known {kind}, instead of --label"
        group.add_argument(f"--{kind}", metavar="FILE", help=text)


def _add_origins(command: argparse.ArgumentParser) -> Any:
    group = command.add_argument_group("how the labels arose")
    group.add_argument(
        "--flagged",
        metavar="COLUMN",
        help="the column that shows which rows an earlier rule or alert picked out "
        "for checking. It holds yes or the rule's name, and no or a blank for "
        "other rows",
    )
    group.add_argument(
        "--reviewed",
        metavar="COLUMN",
        help="the column that holds yes for rows that were labelled because a score "
        "picked them for review",
    )
    return group


def _add_other_meanings(group: Any) -> None:
    _repeated(
        group,
        "--unlabeled",
        "VALUE",
        "a label that means unknown, as a blank does, such as pending",
    )
    group.add_argument(
        "--negative-rest",
        action="store_true",
        help="treat every label that you did not name as negative; blanks stay unknown",
    )


def _add_other_labels(command: argparse.ArgumentParser) -> None:
    _add_other_meanings(group := command.add_argument_group("other kinds of label"))
    group.add_argument(
        "--each",
        action="store_true",
        help="rank the rows for every class in the label column, instead of for one "
        "--positive",
    )
    group.add_argument(
        "--bag",
        metavar="COLUMN",
        help="the column that joins rows into bags, if a label applies to a whole bag "
        "and not to one row, such as an invoice with several lines",
    )
    group.add_argument(
        "--set",
        metavar="COLUMN",
        help="instead of labels, a column that sorts rows into sets, where a higher "
        "number means a higher share of positives, such as a risk grade",
    )
    _repeated(
        group,
        "--order",
        "NAME",
        "if the sets have names, list them from the lowest share of positives to "
        "the highest: --order low --order high",
    )


def _add_fit(command: argparse.ArgumentParser, first: Any) -> None:
    _add_labels(first)
    first.add_argument(
        "--out",
        metavar="MODEL",
        required=True,
        help="the file to save the model in, such as claims.wauc",
    )
    _add_report(first)
    first.add_argument(
        "--novelty",
        action="store_true",
        help="rank the rows by how unusual they are, if you have no labels",
    )
    group = command.add_argument_group("the table's own rows as a ranked list")
    group.add_argument(
        "--candidates",
        metavar="FILE",
        help="write the training rows to this file, most likely positive first. Each "
        "row is scored by a model that was trained without it",
    )
    group.add_argument(
        "--rank-intervals",
        type=_count,
        nargs="?",
        const=20,
        metavar="N",
        help="with --candidates, train N more times and add the range of each row's "
        "rank, to show how certain it is (N is 20 if left out)",
    )
    group.add_argument(
        "--top",
        type=_count,
        default=100,
        metavar="K",
        help="with --rank-intervals, also add each row's chance of being in the top K "
        "(default 100)",
    )
    group = _add_origins(command)
    group.add_argument(
        "--time",
        metavar="COLUMN",
        help="the column with each row's date or time. The AUC is then measured by "
        "training on earlier rows and testing on later ones",
    )
    group.add_argument(
        "--known-at",
        metavar="COLUMN",
        help="with --time, the column that says when each label became known",
    )
    _repeated(
        group,
        "--rule",
        "COLUMN",
        "a column with the votes of a rule of thumb: 1 for positive, -1 for "
        "negative, and 0 or a blank for no opinion. Repeat the flag for several",
    )
    group.add_argument(
        "--group",
        metavar="COLUMN",
        help="the column that links related rows, such as a customer id. Such rows "
        "are never split between training and testing",
    )
    group.add_argument(
        "--no-group",
        action="store_true",
        help="do not look for a --group column automatically",
    )
    group.add_argument(
        "--no-time",
        action="store_true",
        help="do not look for a --time column automatically",
    )
    group.add_argument(
        "--finds",
        action=argparse.BooleanOptionalAction,
        help="with --each, whether each row is a find, such as a sighting of a "
        "species, so that one place can have several classes (default: guessed "
        "from the data)",
    )
    _repeated(
        group,
        "--verdicts",
        "FILE",
        "also learn from this worklist from 'review', with its verdicts filled "
        "in. Repeat the flag for several",
    )
    _repeated(
        group,
        "--append",
        "FILE",
        "another file of training rows, such as last month's. If it has no label "
        "column, its rows are unlabeled",
    )
    _add_log_settings(_add_log(command))
    _add_other_labels(command)
    group = command.add_argument_group(
        "columns",
        "Each column's type is guessed; these flags correct the guess. Repeat a "
        "flag for several columns.",
    )
    _repeated(
        group,
        "--id",
        "COLUMN",
        "a column that identifies rows. The model does not learn from it, and "
        "'score' writes it out",
    )
    _repeated(group, "--drop", "COLUMN", "do not learn from this column")
    _repeated(
        group,
        "--text",
        "COLUMN",
        "read this column as categories, even if it holds numbers such as postcodes",
    )
    _repeated(group, "--number", "COLUMN", "read this column as numbers")
    _repeated(group, "--date", "COLUMN", "read this column as dates or times")
    _repeated(
        group,
        "--free-text",
        "COLUMN",
        "read this column as sentences, and learn from their words",
    )
    _repeated(
        group,
        "--date-format",
        "[COLUMN=]FORMAT",
        "how dates are written, such as %%d.%%m.%%Y for 31.01.2020. Put COLUMN= "
        "in front to apply it to one column only",
    )
    group = command.add_argument_group("model")
    group.add_argument(
        "--method",
        type=_method,
        choices=METHODS,
        metavar="NAME",
        help=f"the learning method: {', '.join(METHODS)}. The default is AutoAUC, or "
        "AutoBagAUC with --bag and AutoSetAUC with --set",
    )
    _repeated(
        group,
        "--param",
        "NAME=VALUE",
        "set a parameter of the method, such as max_fpr=0.1. Repeat the flag for "
        "several",
    )
    _repeated(
        group,
        "--increasing",
        "COLUMN",
        "make sure that a higher value in this column never lowers the score",
    )
    _repeated(
        group,
        "--decreasing",
        "COLUMN",
        "make sure that a higher value in this column never raises the score",
    )
    group.add_argument(
        "--embedder",
        metavar="NAME",
        help="the name or folder of a sentence-transformers language model, to read "
        "free text by its meaning",
    )
    _add_seed(group)
    group.add_argument(
        "--folds",
        type=_count,
        metavar="K",
        help="measure the AUC by splitting the rows into K parts, and testing on each "
        "part after training on the others (default 4 for the Auto methods, "
        "otherwise 5). With 1, no AUC is printed",
    )


def _add_output(command: argparse.ArgumentParser, first: Any) -> Any:
    first.add_argument(
        "--out",
        metavar="FILE",
        default="-",
        help="the file to write. Its ending sets the format: .csv, .tsv, .csv.gz, "
        ".tsv.gz, .parquet or .xlsx (default: print CSV to standard output)",
    )
    first.add_argument(
        "--reasons",
        type=_count,
        metavar="K",
        help="for each row, name the K columns that raised its score most",
    )
    group = command.add_argument_group("what is written")
    _repeated(
        group,
        "--id",
        "COLUMN",
        "identify rows by this column, instead of by the id columns from 'fit'",
    )
    _repeated(
        group,
        "--keep",
        "COLUMN",
        "copy this column to the output too. Repeat the flag for several",
    )
    group.add_argument(
        "--background",
        metavar="FILE",
        help="a file of typical rows, such as the training table, that the reasons "
        "compare each row with. Only some models trained in Python need it",
    )
    group.add_argument(
        "--verbatim",
        action="store_true",
        help="write text to CSV and TSV unchanged. By default, text that a "
        "spreadsheet would run as a formula gets an apostrophe in front",
    )
    return group


def _add_score(command: argparse.ArgumentParser, first: Any) -> None:
    first.add_argument(
        "--top",
        type=_count,
        metavar="K",
        help="write only the K rows with the highest scores, highest first",
    )
    group = _add_output(command, first)
    group.add_argument(
        "--bag",
        metavar="COLUMN",
        help="write one line for each bag of rows that share a value in this column, "
        "such as an invoice number",
    )
    group.add_argument(
        "--probability",
        action="store_true",
        help="also write each row's probability of being positive",
    )
    group.add_argument(
        "--percentile",
        action="store_true",
        help="also write each score's percentile, from 0 to 100: 99 means higher than "
        "99%% of the training rows",
    )
    _add_value(
        group, "rank the rows by probability times amount, and write that expected loss"
    )
    _add_prior(
        group,
        "It is used for --probability and --value. Give auto to have it estimated",
        _share_or_auto,
    )
    _add_in_sample(group)
    _add_model(command)


def _add_evaluate(command: argparse.ArgumentParser, first: Any) -> None:
    _add_report(first)
    _add_json(first)
    first.add_argument(
        "--plot",
        metavar="FILE",
        help="save a chart of the ROC curve, or of the comparison, as a .png, .svg or "
        ".pdf file",
    )
    group = command.add_argument_group("comparing")
    _repeated(
        group,
        "--against",
        "MODEL|COLUMN",
        "compare with another model file, or with ranking by a column, such as "
        "an existing risk score. Repeat the flag for several",
    )
    group.add_argument(
        "--by",
        metavar="COLUMN",
        help="also show the results for each value of this column, such as each region",
    )
    group.add_argument(
        "--time",
        metavar="COLUMN",
        help="also show the results by period, using the dates in this column",
    )
    _add_value(group, "show what share of it the top rows catch")
    group.add_argument(
        "--top",
        type=_count,
        metavar="K",
        help="how many of the top rows you would check, such as 200 (default: 5%% of "
        "the rows)",
    )
    usual = "Labels are read as they were in 'fit', unless you change that here."
    _add_labels(group := command.add_argument_group("labels", usual))
    _add_prior(
        group,
        "It is used to estimate what the AUC would be if every row had its true label",
    )
    _add_in_sample(first)
    _add_origins(command).add_argument(
        "--group",
        metavar="COLUMN",
        help="the column that links related rows, such as a customer id. The 95%% "
        "interval then counts each group as one observation",
    )
    _add_other_labels(command)
    _add_model(command)


def _add_review(command: argparse.ArgumentParser, first: Any) -> None:
    first.add_argument(
        "--count",
        type=_count,
        default=50,
        metavar="N",
        help="how many rows to list for checking (default 50)",
    )
    first.add_argument(
        "--goal",
        type=str.casefold,
        choices=["find", "learn", "measure"],
        default="find",
        help="how to choose the rows: 'find' takes the most likely positives (the "
        "default), 'learn' takes rows that will improve the next model, and "
        "'measure' draws a random sample for 'audit'",
    )
    _add_output(command, first)
    group = command.add_argument_group("which rows are listed")
    _repeated(
        group,
        "--verdicts",
        "FILE",
        "skip the rows that were checked in this earlier worklist. Repeat the "
        "flag for several",
    )
    group.add_argument(
        "--skip-for",
        metavar="SPAN",
        help="how long to skip an id after a negative verdict, such as 30d for 30 "
        "days (default 90d)",
    )
    group.add_argument(
        "--time",
        metavar="COLUMN",
        help="the column of dates for --skip-for (default: the one given to 'fit "
        "--time')",
    )
    _add_value(group, "choose the rows with the highest probability times amount")
    _add_prior(
        group, "It is used for --value. Give auto to have it estimated", _share_or_auto
    )
    group.add_argument(
        "--reviewers",
        type=_count,
        metavar="N",
        help="split the worklist into N files, one for each reviewer. A few rows go "
        "to two reviewers, so that 'audit' can measure how far they agree",
    )
    group.add_argument(
        "--show-score",
        action="store_true",
        help="with --goal measure, show the score and three reasons. They are hidden "
        "by default so that they cannot sway the verdicts",
    )
    _add_seed(group)
    usual = (
        "Rows that already have a label are skipped. Labels are read as they "
        "were in 'fit', unless you change that here."
    )
    _add_labels(group := command.add_argument_group("labels", usual))
    _add_other_meanings(group)
    group.add_argument(
        "--no-label",
        action="store_true",
        help="treat every row as unlabeled, even if a column looks like labels",
    )
    _add_in_sample(first)
    _add_model(command)


def _add_audit(command: argparse.ArgumentParser, first: Any) -> None:
    first.add_argument(
        "--depth",
        type=_count,
        action="append",
        metavar="K",
        help="estimate what share of the top K rows are positive (precision), and "
        "what share of the hidden positives they hold (recall). Repeat the flag "
        "for several (default: 50, 200 and 1000)",
    )
    _add_json(first)
    _add_report(first)


#: For each command: the function that adds its flags, its summary, and the minimal
#: arguments for its usage line.
_COMMANDS = {
    "fit": (
        _add_fit,
        "train a model, measure how well it ranks, and save it",
        "DATA --label COLUMN --positive VALUE --out MODEL",
    ),
    "score": (
        _add_score,
        "give each row a score: the higher, the more likely it is positive",
        "MODEL DATA",
    ),
    "evaluate": (
        _add_evaluate,
        "measure how well a model ranks labelled rows, as an AUC (0.5 is chance, "
        "1 is perfect)",
        "MODEL DATA",
    ),
    "review": (
        _add_review,
        "write a worklist of the unlabeled rows to check next, with reasons",
        "MODEL DATA",
    ),
    "audit": (
        _add_audit,
        "from checked worklists, estimate how many positives the unlabeled rows "
        "hold and how far the reviewers agree",
        "DATA",
    ),
}


def parser() -> argparse.ArgumentParser:
    """Build the argument parser, with a subparser for each command."""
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
    summary = "rank made-up insurance claims from a few known frauds, with reasons"
    commands.add_parser("demo", help=summary, description=summary).add_argument(
        "--save",
        metavar="FOLDER",
        help="instead, write the made-up files that the manual's examples use",
    )
    return top
