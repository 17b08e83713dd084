"""The command line. Nothing else in the package prints."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable, Sequence

from cyclopts import App, CycloptsError, Parameter

import tailmiss
from tailmiss._support.wording import on_command_line
from tailmiss.cli import (
    check_verl,
    compare,
    curve,
    describe,
    diagnose,
    figures,
    maze,
    output,
    passk,
    peak,
    simulate,
    solutions,
    streams,
    table,
    verify,
)
from tailmiss.errors import TailmissError, TailmissWarning

_HELP = """How often a group of rollouts misses a rare correct solution, and what that does to the policy.

Run `tailmiss COMMAND --help` for examples. Exit status: 0 for success, 1 for a failed check, 2 for bad input.
"""
_COMMANDS: tuple[Callable[..., int | None], ...] = (
    curve.curve,
    peak.peak,
    verify.verify,
    figures.figures,
    simulate.simulate,
    simulate.predict,
    describe.describe,
    passk.passk,
    diagnose.diagnose,
    compare.compare,
    table.table,
    solutions.solutions,
    maze.maze,
    check_verl.check_verl,
)


def _app() -> App:
    app = App(
        name="tailmiss",
        help=_HELP,
        help_format="markdown",
        version=tailmiss.__version__,
        default_parameter=Parameter(negative=()),
    )
    for place, command in enumerate(_COMMANDS):
        app.command(command, sort_key=place)
    return app


def _fail(message: object, status: int = 2) -> int:
    output.note(f"tailmiss: {' '.join(str(message).splitlines())}")
    return status


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    streams.prepare()
    if sys.stdout is None:
        return _fail("cannot write the results: stdout is closed")
    style = on_command_line.set(True)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", TailmissWarning)
            warnings.showwarning = lambda message, *_, **__: output.note(f"warning: {message}")
            status = _app()(arguments, exit_on_error=False, print_error=False, result_action="return_value")
        sys.stdout.flush()
    except (CycloptsError, TailmissError) as error:
        return _fail(error)
    except KeyboardInterrupt:
        return _fail("interrupted", 130)
    except MemoryError:
        return _fail("out of memory")
    except OSError as error:
        if error.filename is None:
            streams.give_up_stdout()
        return 141 if isinstance(error, BrokenPipeError) else _fail(error)
    finally:
        on_command_line.reset(style)
    return int(status or 0)
