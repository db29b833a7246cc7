"""What goes wrong, and what is only worth a warning."""

from collections.abc import Sequence
from typing import Any

from ._records import Result


class Error(Exception):
    """The base of this package's exceptions. Raised itself, it is a fault in Statewave."""


class _PlacedError(Error, ValueError):
    """The message is the command's. `file`, `line` and `column` are `None` if it has no place."""

    def __init__(
        self,
        message: str,
        file: str | None = None,
        line: int | None = None,
        column: int | None = None,
    ) -> None:
        super().__init__(message)
        self.file = file
        self.line = line
        self.column = column


class SpecError(_PlacedError):
    """A spec or a constant given to `load` is wrong, or the rules failed during a search."""


class InputError(_PlacedError):
    """An input or a move is wrong."""


class Unsupported(Error, ValueError):
    """The solver, the store or the command does not fit the problem."""


class LimitReached(Error):
    """A limit ended the work before the answer was known. There may well be a solution."""

    def __init__(
        self,
        message: str,
        limit: str = "",
        result: Result | None = None,
        results: Sequence[Any] = (),
    ) -> None:
        super().__init__(message)
        self.limit = limit
        """`time`, `memory`, `state` or `cost`."""
        self.result = result
        """The search that was stopped, if the call was one for solutions."""
        self.results = list(results)
        """What a call that gives a list has for each instance, finished or not."""

    @property
    def lower_bound(self) -> float | None:
        """No solution costs less."""
        return self.result.lower_bound if self.result else None

    @property
    def upper_bound(self) -> float | None:
        """No solution scores more."""
        return self.result.upper_bound if self.result else None

    @property
    def solution(self) -> Result | None:
        """The best solution found, which is not proved optimal."""
        return self.result if self.result and self.result.status == "bounded" else None


class Note(UserWarning):
    """What the command would say on standard error, such as what a reader had to forgive."""
