"""Going through states and their moves by hand."""

from typing import Any

from . import _arguments, _native
from ._calls import only
from ._records import Format, Mark, Position


class Walk:
    """An instance that is played by hand, from `Spec.walk`.

    Where there are several starts, the first move chooses one. `marks`, `hint` and `replay` search
    within the walk's limits, and for 10 s unless it has a time limit.
    """

    def __init__(self, native: _native.Walk, spec: str) -> None:
        self._native = native
        self._spec = spec

    @property
    def position(self) -> Position:
        """The state, its legal moves, and the moves that led there."""
        return Position._of(self._step("position"))

    def make(self, move: str | int) -> Position:
        """Makes the first move with a label, or that at an index of `position.moves`."""
        if isinstance(move, str):
            return Position._of(self._step("make", label=move))
        return Position._of(self._step("choose", index=move))

    def undo(self) -> bool:
        """Takes the last move back, and tells whether there was one."""
        return bool(self._step("undo"))

    def marks(self) -> list[Mark]:
        """How good each of `position.moves` is."""
        return [Mark._of(mark) for mark in self._step("marks")]

    def hint(self) -> int | None:
        """The index of the move that the engine would make, or `None` if it would make none."""
        index: int | None = self._step("hint")
        return index

    def replay(self, answer: str) -> str | None:
        """Follows an answer from the start, up to its first bad move, and says what is wrong."""
        fault: str | None = self._step("replay", answer=answer)
        return fault

    def svg(self) -> str:
        """The position as a picture."""
        return str(self._step("draw", whole=False, format="svg"))

    def _film(self, format: Format) -> str:
        return str(self._step("draw", whole=True, format=format))

    def _step(self, name: str, **arguments: object) -> Any:
        return only(self._native.step(_arguments.command(name, **arguments)), self._spec)

    def _repr_svg_(self) -> str:
        return self.svg()

    def __repr__(self) -> str:
        position = self.position
        return f"<Walk at {position.state}: {position.standing}>"
