"""The standard streams: results arrive whole or the command fails, and a broken stderr costs only the notes."""

from __future__ import annotations

import io
import os
import sys
from contextlib import suppress

_STDOUT, _STDERR = 1, 2


def _discard(descriptor: int) -> None:
    null = os.open(os.devnull, os.O_WRONLY)
    if null != descriptor:
        os.dup2(null, descriptor)
        os.close(null)
    os.set_inheritable(descriptor, True)


def prepare() -> None:
    if sys.stderr is None:
        _discard(_STDERR)  # Else the next file that is opened would take its place, in the workers too.
        sys.stderr = os.fdopen(_STDERR, "w", closefd=False)
    if isinstance(getattr(sys.stdout, "buffer", None), io.FileIO):
        # Under PYTHONUNBUFFERED, Python drops what a short write leaves over. A buffer tries again, and then fails.
        sys.stdout = os.fdopen(sys.stdout.fileno(), "w", buffering=1, encoding=sys.stdout.encoding, closefd=False)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")


def write_note(line: str) -> None:
    try:
        print(line, file=sys.stderr, flush=True)
    except OSError:
        _discard(_STDERR)


def give_up_stdout() -> None:
    """After a failed write. Python flushes stdout again on exit, which would fail a second time."""
    with suppress(OSError):
        if sys.stdout.fileno() == _STDOUT:
            _discard(_STDOUT)
