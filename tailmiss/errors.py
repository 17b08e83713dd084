"""The exceptions that tailmiss raises for bad input. Each message is one line."""

from __future__ import annotations

__all__ = ["DomainError", "LimitError", "OutputError", "TailmissError"]


class TailmissError(Exception):
    """Base class. The command line turns it into one line on stderr and exit status 2."""


class DomainError(TailmissError, ValueError):
    """An argument lies outside its valid range."""


class LimitError(TailmissError, ValueError):
    """A request is valid but larger than a stated limit."""


class OutputError(TailmissError, OSError):
    """A file or folder cannot be written."""
