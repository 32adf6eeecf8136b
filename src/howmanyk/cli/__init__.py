"""The `howmanyk` command."""

import gc
import io
import json
import os
import signal
import sys
from collections.abc import Sequence

from howmanyk.cli.arguments import parse
from howmanyk.errors import InputError
from howmanyk.wording import printable


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and leave the process as it was.

    Parameters
    ----------
    argv : list of str, optional
        The words after ``howmanyk``. By default, those of the process.

    Returns
    -------
    int
        The exit code: 0 for an answer, 2 for bad input, and 130 after Ctrl-C. SIGTERM or SIGHUP while a file is
        written raises `SystemExit`, once the draft is removed.

    Examples
    --------
    >>> from howmanyk.cli import main
    >>> main(["examples/customers.csv"])
    4 clusters ...
    0
    """
    options = parse(list(sys.argv[1:] if argv is None else argv))
    from howmanyk.cli.commands import COMMANDS  # after parsing, so that --help does not wait for NumPy

    try:
        found = COMMANDS[options.command](options)
    except InputError as error:
        return _fail(f"{error.cause} (see --{error.keyword.replace('_', '-')})" if error.keyword else error.cause)
    except (OSError, ModuleNotFoundError) as error:
        return _fail(str(error))
    except MemoryError:
        return _fail("the table does not fit in this machine's memory")
    except KeyboardInterrupt:
        return 130
    print(json.dumps(found.to_dict(), indent=2) if options.json else found)
    return 0


def _fail(message: str) -> int:
    print(f"howmanyk: {printable(message)}", file=sys.stderr)
    return 2


def command() -> int:
    """The installed command. It owns the process, so it may set what `main` must leave alone."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python would first wait for the compiler and the kernels
    gc.set_threshold(100_000)  # imports and the compiler make many objects that stay, so collections find little
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")  # idle threads spin for 2**20 cycles, not 2**28
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    code = main()
    gc.freeze()  # or Python would search all those objects for cycles as it exits
    return code
