"""The command's options."""

import csv
import re
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from pathlib import Path

import howmanyk

_FILE = "CSV or other text, Excel, Parquet, JSON Lines or .npy; a folder or pattern; or - for standard input"
_TYPES = (
    "what a column is: number, category, text, date, hour, weekday, month or degrees; or its levels in order, as S,M,L"
)


def parse(words: list[str]) -> Namespace:
    parsers = {"assign": _assign_parser, "elbow": _elbow_parser, "compile": _compile_parser}
    name = words[0] if words and words[0] in parsers else None
    options = parsers[name]().parse_args(words[1:]) if name else _estimate_parser().parse_args(words)
    options.command, options.words = name or "estimate", words
    return options


def _span(text: str) -> range:
    match = re.fullmatch(r"(\d+)(?:(?::|-|\.\.)(\d+))?", text.replace(" ", ""))
    if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]):
        raise ArgumentTypeError(f"write one number or a span from low to high, such as 4 or 3:6; got {text!r}")
    return range(int(match[1]), int(match[2] or match[1]) + 1)


def _column_type(text: str) -> tuple[str, str | list[str]]:
    name, _, kind = text.rpartition("=")
    if not name or not kind:
        raise ArgumentTypeError(f"write a column's name and its type, such as zone=category; got {text!r}")
    return name, next(csv.reader([kind], skipinitialspace=True)) if "," in kind else kind


def _size(text: str) -> float:
    try:
        number = float(text.strip().removesuffix("%").replace(",", "." if "%" in text or text[:2] == "0," else ""))
    except ValueError:
        raise ArgumentTypeError(f"write a share such as 5%, or a number of rows; got {text!r}") from None
    if "%" in text and number > 50:
        raise ArgumentTypeError(f"two segments cannot each hold {text}")
    return number / 100 if "%" in text else number


def _path(text: str) -> Path:
    try:
        return Path(text).expanduser()
    except RuntimeError:  # no such user, so the name itself starts with ~
        return Path(text).absolute()


def _estimate_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="howmanyk",
        description="Say how many clusters a table has.",
        epilog="See also: howmanyk assign, to label new rows; howmanyk elbow, for a bare curve; howmanyk compile.",
    )
    _add_table(parser)
    add = parser.add_argument
    add("--save", type=_path, metavar="MODEL.json", help="write the model, to label new rows with howmanyk assign")
    add("--report", type=_path, metavar="OUT.html", help="write a report that works offline")
    add("--title", metavar="TEXT", help="the report's title (default: the name of the file)")
    add("--plot", type=_path, metavar="OUT.png", help="draw a one-page overview, as PNG, SVG or PDF")
    add("--k", type=_span, metavar="LOW:HIGH", help="the numbers of clusters to choose from; both ends included")
    add("--segments", action="store_true", help="give two usable groups or more, even with no natural clusters")
    add(
        "--min-size",
        type=_size,
        metavar="SIZE",
        help="the least share of the rows in a segment, as 5%%; or their number",
    )
    add("--describe", action="append", metavar="A,B", help="outcomes to show by cluster, and not to cluster on")
    add("--rules", action="store_true", help="also print a few thresholds for each cluster, and their SQL")
    add("--names", metavar="A,B", help="names for the clusters, from 0 on")
    add("--like", type=_path, metavar="MODEL.json", help="keep the numbers and names of this earlier model")
    add("--method", default="auto", metavar="NAME", help="a classic method, such as silhouette or gap; or all")
    add("--columns", action="append", metavar="A,B", help="use these columns only")
    add("--exclude", action="append", metavar="A,B", help="neither use nor show these columns")
    add("--types", type=_column_type, action="append", metavar="NAME=TYPE", help=_TYPES)
    add("--scale", default="auto", help="auto (the default), none, standard, robust or counts")
    add("--metric", default="auto", help="auto (the default), euclidean, cosine, precomputed, manhattan, jaccard, ...")
    add("--seed", type=int, default=0, help="the seed of the random choices (default 0)")
    add("--version", action="version", version=f"howmanyk {howmanyk.__version__}")
    return parser


def _assign_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="howmanyk assign", description="Label new rows with a saved model, and name any drift."
    )
    parser.add_argument("model", type=_path, help="a file from --save")
    _add_table(parser)
    return parser


def _elbow_parser() -> ArgumentParser:
    parser = ArgumentParser(prog="howmanyk elbow", description="Say whether a curve has a dependable elbow.")
    add = parser.add_argument
    add("curve", nargs="+", help="the SSE at each k in turn; or a table of SSE, or of k and SSE")
    add("--start", type=int, default=1, metavar="K", help="the k of the first value (default 1)")
    _add_json(parser)
    return parser


def _compile_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="howmanyk compile", description="Compile every kernel now, such as in a container image."
    )
    _add_json(parser)
    return parser


def _add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON, and nothing else")


def _add_table(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=_path, help=_FILE)
    add("--labels", type=_path, metavar="OUT", help="write every row and column, plus `cluster`")
    add("--labels-only", action="store_true", help="leave every column but the ID out of --labels")
    add("--membership", action="store_true", help="add how well each row fits to --labels")
    _add_json(parser)
    add("--embedder", metavar="NAME", help="for texts: tfidf, or an ONNX sentence model's name or folder")
    add("--jobs", type=int, metavar="N", help="the number of threads (default: every core)")
    add("--scheduler", metavar="ADDRESS", help="a Dask cluster whose workers can read the files")
    add = parser.add_argument_group("reading", "Each is worked out from the file unless given.").add_argument
    add("--sheet", metavar="NAME", help="the worksheet (default: the largest)")
    add("--header", action=BooleanOptionalAction, help="whether a row names the columns")
    add("--separator", metavar="CHARACTER", help="between cells; or tab, or space")
    add("--decimal", metavar="MARK", help="the decimal mark: . or ,")
    add("--encoding", metavar="NAME", help="such as cp1250 or shift_jis")
