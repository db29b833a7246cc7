"""The command's JSON records, as objects."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, Self

Format = Literal["svg", "html"]


@dataclass
class _Record:
    @classmethod
    def _of(cls, record: Mapping[str, Any]) -> Self:
        return cls(**{it.name: record[it.name] for it in fields(cls) if it.name in record})


@dataclass(repr=False)
class Result(_Record):
    """How a search ended. The fields are those of `engine run --adapter json`."""

    status: Literal["solved", "unsolvable", "unbounded", "bounded", "limit"]
    cost: float | None = None
    """An `int`, unless the spec has decimal costs or chance."""
    score: float | None = None
    probability: float | None = None
    value: Literal["win", "draw", "loss"] | None = None
    """Of a game, for the side to move."""
    plies: int | None = None
    limit: str | None = None
    lower_bound: float | None = None
    upper_bound: float | None = None
    answer: str | None = None
    """In the puzzle's own format."""
    moves: list[str] = field(default_factory=list)
    move_costs: list[float] | None = None
    move_gains: list[float] | None = None
    hints: list[str] = field(default_factory=list)
    """Why there may be no solution."""
    instance: int = 1
    """Its place in the input, from 1."""
    solution: int | None = None
    """Its place among the listed solutions, from 1."""
    stats: dict[str, Any] = field(default_factory=dict, compare=False)

    def __post_init__(self) -> None:
        self._draw: Callable[[Format], str] | None = None

    def svg(self) -> str:
        """The picture of `engine show`. Except for a listed solution, it searches again."""
        return self._drawn("svg")

    def html(self) -> str:
        """As `svg`, as a page that steps through the moves."""
        return self._drawn("html")

    def _drawn(self, format: Format) -> str:
        if self._draw is None:
            raise ValueError("a copy of a result has no spec, and cannot be drawn")
        return self._draw(format)

    def _repr_svg_(self) -> str | None:
        return self.svg() if self._draw else None

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_draw": None}

    def __repr__(self) -> str:
        totals = ("cost", "score", "probability", "value", "limit", "lower_bound", "upper_bound")
        known = [f"{it}={getattr(self, it)!r}" for it in totals if getattr(self, it) is not None]
        return f"<Result {', '.join([self.status, *known, f'{len(self.moves)} moves'])}>"


@dataclass
class Ruling(_Record):
    """The judgement of an output. It is true if the output is accepted."""

    status: Literal["accepted", "wrong-answer", "presentation-error", "fail"]
    message: str

    def __bool__(self) -> bool:
        return self.status == "accepted"


@dataclass
class Explanation(_Record):
    """What the engine finds in the rules, and what a search then chooses."""

    found: list[str]
    missed: list[str]
    """What would have helped, with the line that stands in its way."""
    chosen: list[str]
    obstruction: str | None
    """Why there is no solution, if there is none and that is known."""


@dataclass
class Position(_Record):
    """Where a walk stands."""

    state: str
    standing: str
    """How things stand, in a sentence."""
    is_goal: bool
    player: int | None
    """In a game, 1 if the player who began is to move, and otherwise 2."""
    cost: float
    score: float | None
    line: list[str]
    """The moves made."""
    moves: list[str]
    """The legal moves."""
    move_costs: list[float]
    move_gains: list[float]


@dataclass
class Mark(_Record):
    """How good a move is."""

    status: Literal["best", "worse", "dead-end", "win", "draw", "loss", "open", "unknown"]
    """`unknown` at a limit, and `open` where such a move may be better than this one."""
    is_best: bool
    text: str
