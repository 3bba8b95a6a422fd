"""Ctrl-C, SIGTERM and a closed terminal all end a command at once, with its jobs, and a word."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

received: list[int] = []  # Snakemake handles a KeyboardInterrupt itself, and does not say so.


@contextmanager
def interruptible() -> Iterator[None]:
    listen()
    with suppress(KeyboardInterrupt):
        yield
    if received:
        sys.exit("Interrupted. Run the same command to resume.")


def listen() -> None:
    """Call it again once Snakemake has started, as that meets SIGTERM by waiting for its jobs."""
    is_under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    for number in [signal.SIGINT, signal.SIGTERM] + ([] if is_under_nohup else [signal.SIGHUP]):
        signal.signal(number, _interrupt)


def _interrupt(number: int, _frame: object) -> None:
    received.append(number)
    for child in psutil.Process().children():
        with suppress(psutil.NoSuchProcess):
            child.terminate()
    raise KeyboardInterrupt
