"""Let a signal unwind the stack, so that half-written files are removed."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_STOPPING = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
_SIGNAL_EXIT = 128  # shells add this to the number of the signal


@contextmanager
def unwinding_signals() -> Iterator[None]:
    """Only those that would end the process on the spot are taken over, and only the main thread may do so."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    taken = [number for number in _STOPPING if on_main_thread and signal.getsignal(number) == signal.SIG_DFL]

    def stop(number: int, frame: FrameType | None) -> None:
        for other in taken:
            signal.signal(other, signal.SIG_IGN)  # a second one must not cut the tidying short
        raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(_SIGNAL_EXIT + number)

    try:
        for number in taken:
            signal.signal(number, stop)
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
