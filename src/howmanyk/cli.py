"""The `howmanyk` command."""

import argparse
import csv
import gc
import io
import json
import re
import shlex
import signal
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import howmanyk
from howmanyk.optional import require
from howmanyk.wording import printable


def _span(text: str) -> range:
    match = re.fullmatch(r"(\d+)(?:(?::|-|\.\.)(\d+))?", text.replace(" ", ""))
    if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]):
        raise argparse.ArgumentTypeError(f"write one number or a span from low to high, such as 4 or 3:6; got {text!r}")
    return range(int(match[1]), int(match[2] or match[1]) + 1)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="howmanyk",
        description="Say how many clusters a table has.",
        epilog="To examine the elbow of a bare curve, see: howmanyk elbow --help",
    )
    parser.set_defaults(run=_estimate)
    add = parser.add_argument
    add(
        "file",
        type=Path,
        help="CSV or other text, Excel, Parquet, JSON Lines or .npy; a folder or pattern; or - for standard input",
    )
    add("--labels", type=Path, metavar="OUT", help="write every row and column, plus `cluster`")
    add("--report", type=Path, metavar="OUT.html", help="write a report that works offline")
    add("--plot", type=Path, metavar="OUT.png", help="draw a one-page overview, as PNG, SVG or PDF")
    add("--json", action="store_true", help="print the result as JSON, and nothing else")
    add("--k", type=_span, metavar="LOW:HIGH", help="the numbers of clusters to choose from; both ends included")
    add("--method", default="auto", metavar="NAME", help="a classic method, such as silhouette or gap; or all")
    add("--columns", metavar="A,B", help="use these columns only")
    add("--exclude", metavar="A,B", help="do not use these columns")
    add("--scale", default="auto", help="auto (the default), none, standard or robust")
    add("--metric", default="euclidean", help="euclidean (the default) or cosine")
    add("--seed", type=int, default=0, help="the seed of the random choices (default 0)")
    add("--jobs", type=int, metavar="N", help="the number of threads (default: every core)")
    add("--scheduler", metavar="ADDRESS", help="a Dask cluster whose workers can read the files")
    add("--version", action="version", version=f"howmanyk {howmanyk.__version__}")
    add = parser.add_argument_group("reading", "Each is worked out from the file unless given.").add_argument
    add("--sheet", metavar="NAME", help="the worksheet (default: the largest)")
    add("--header", action=argparse.BooleanOptionalAction, help="whether a row names the columns")
    add("--separator", metavar="CHARACTER", help="between cells; or tab, or space")
    add("--decimal", metavar="MARK", help="the decimal mark: . or ,")
    add("--encoding", metavar="NAME", help="such as cp1250 or shift_jis")
    return parser


def _elbow_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="howmanyk elbow", description="Say whether a curve has a dependable elbow.")
    parser.set_defaults(run=_elbow)
    add = parser.add_argument
    add("curve", nargs="+", help="the SSE at each k in turn; or a table of SSE, or of k and SSE")
    add("--start", type=int, default=1, metavar="K", help="the k of the first value (default 1)")
    add("--json", action="store_true", help="print the result as JSON, and nothing else")
    return parser


def _estimate(options: argparse.Namespace) -> Any:
    from howmanyk.io import labels as write
    from howmanyk.io import writers as formats
    from howmanyk.io.sources import sheets_of
    from howmanyk.io.table import Table

    _check_outputs(options)
    source = howmanyk.read(options.file, **_chosen(options, "sheet", "header", "separator", "decimal", "encoding"))
    if options.labels and isinstance(source, Table):
        formats.check_fits(options.labels, len(source), len(source.names))
    known = source.names if isinstance(source, Table) else []
    options.columns, options.exclude = (_split(text, known) for text in (options.columns, options.exclude))
    shared = _chosen(options, "k", "method", "columns", "exclude", "scale", "metric")
    with _client(options.scheduler):
        data = source if isinstance(source, Table) else replace(source, on_dask=bool(options.scheduler))
        result = howmanyk.estimate(data, **shared, random_state=options.seed, n_jobs=options.jobs, progress=True)
    if options.scheduler and isinstance(source, Table):
        result.notes.append("The table is small, so it was clustered here and not on the cluster.")
    with _tidy_interrupts():
        if options.labels:
            formats.check_fits(options.labels, result.rows, 0)
            if (column := write.write_labels(sheets_of(source), result.labels, options.labels)) != "cluster":
                result.notes.append(f"The table already has a column named cluster, so the new one is {column}.")
        if options.report:
            result.to_html(options.report, command=shlex.join(["howmanyk", *options.words]))
        if options.plot:
            _save_overview(result, options.plot)
    return result


def _check_outputs(options: argparse.Namespace) -> None:
    from howmanyk.io import labels as write
    from howmanyk.io import outputs, pieces

    taken = pieces.files_at(options.file)
    kinds = [(options.labels, write.SUFFIXES), (options.report, outputs.PAGES), (options.plot, outputs.PICTURES)]
    for target, suffixes in kinds:
        if target:
            outputs.check_output(target, suffixes, *taken)
            taken.append(target)


def _client(address: str | None) -> Any:
    return require("distributed", "dask", "--scheduler").Client(address, timeout=10) if address else nullcontext()


def _save_overview(result: Any, target: Path) -> None:
    from matplotlib.figure import Figure

    from howmanyk.io.outputs import replacing
    from howmanyk.views.plots.overview import SIZE

    with replacing(target) as draft, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a letter that the font lacks is plain to see in the picture
        result.plot(ax=Figure(SIZE)).savefig(draft, dpi=130)


def _chosen(options: argparse.Namespace, *names: str) -> dict[str, Any]:
    return {name: getattr(options, name) for name in names}


def _split(text: str | None, known: list[str]) -> list[str] | None:
    """Names between commas. One that holds a comma goes in double quotes, unless it stands alone."""
    return None if text is None else [text] if text in known else next(csv.reader([text], skipinitialspace=True))


@contextmanager
def _tidy_interrupts() -> Iterator[None]:
    """While a file is half written, Ctrl-C must unwind, so that the draft is removed."""
    abrupt = signal.getsignal(signal.SIGINT) == signal.SIG_DFL
    if abrupt:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        if abrupt:
            signal.signal(signal.SIGINT, signal.SIG_DFL)


def _elbow(options: argparse.Namespace) -> Any:
    from howmanyk.io.checks import exact_matrix
    from howmanyk.io.inputs import read

    try:
        columns = [[float(word) for word in re.split(r"[\s,]+", " ".join(options.curve).strip(" ,"))]]
    except ValueError as error:
        if len(options.curve) > 1:
            raise howmanyk.InputError(f"give numbers, or one file: {error}") from error
        columns = exact_matrix(read(options.curve[0])).T.tolist()
    if len(columns) > 2:
        raise howmanyk.InputError(f"the table must have one column (SSE) or two (k and SSE); it has {len(columns)}")
    ks = columns[0] if len(columns) == 2 else range(options.start, options.start + len(columns[0]))
    return howmanyk.elbow(ks, columns[-1])


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    options = _elbow_parser().parse_args(words[1:]) if words[:1] == ["elbow"] else _parser().parse_args(words)
    options.words = words
    try:
        result = options.run(options)
    except (howmanyk.InputError, OSError, ModuleNotFoundError) as error:
        print(f"howmanyk: {printable(str(error))}", file=sys.stderr)
        return 2
    except MemoryError:
        print("howmanyk: the table does not fit in this machine's memory", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    print(json.dumps(result.to_dict(), indent=2) if options.json else result)
    return 0


def command() -> int:
    """The installed command. It owns the process, so it may set what `main` must leave alone."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python would first wait for the compiler and the kernels
    gc.set_threshold(100_000)  # imports and the compiler make many objects that stay, so collections find little
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    return main()
