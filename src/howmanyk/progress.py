"""Tell the user what a long run is doing."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

Report = Callable[[str], None]
_PATIENCE = 2.0  # seconds before a run counts as long


def silent(stage: str) -> None:
    """Report nothing."""


@contextmanager
def reporting(progress: bool | Report) -> Iterator[Report]:
    """A function to call with each stage's name. With True, stages appear on standard error once the run is long."""
    if callable(progress):
        yield progress
        return
    if not progress:
        yield silent
        return
    stages, finished = ["starting"], threading.Event()
    watcher = threading.Thread(target=_show, args=(stages, finished), daemon=True)
    watcher.start()
    try:
        with _announcing_compilation():
            yield stages.append
    finally:
        finished.set()
        watcher.join()


def _announcing_compilation() -> AbstractContextManager[object]:
    from numba.core import event

    class Announcer(event.Listener):
        has_spoken = False

        def on_start(self, _: object) -> None:
            if not self.has_spoken:
                print("Compiling for this processor. It takes some seconds, and only the first time.", file=sys.stderr)
            self.has_spoken = True

        def on_end(self, _: object) -> None:
            pass

    return event.install_listener("numba:compile", Announcer())


def _show(stages: list[str], finished: threading.Event) -> None:
    start, shown, wait = time.monotonic(), "", _PATIENCE
    while not finished.wait(wait):
        wait, stage = 0.5, stages[-1]
        if stage != shown:
            print(f"[{time.monotonic() - start:3.0f} s] {stage}", file=sys.stderr, flush=True)
            shown = stage
