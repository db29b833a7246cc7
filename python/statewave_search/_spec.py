"""A spec, and all that can be asked of it."""

import os
from collections.abc import Generator, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any, Unpack

from . import _arguments, _native
from ._arguments import Input, Options, Text
from ._calls import only, receive
from ._errors import LimitReached, Unsupported
from ._records import Explanation, Format, Result, Ruling
from ._walk import Walk


def load(spec: str | os.PathLike[str], /, **constants: object) -> "Spec":
    """The built-in spec of a name, or else the one at that path, with some constants set."""
    return _load(os.fspath(spec), constants)


def loads(text: str, /, **constants: object) -> "Spec":
    """The spec that this TOML states, with some constants set."""
    return _load(text.encode(), constants)


def specs() -> dict[str, str]:
    """The names of the built-in specs, and their titles."""
    return {it["name"]: it["about"] for it in only(_native.contents(), None)["specs"]}


def _load(spec: str | bytes, constants: Mapping[str, object]) -> "Spec":
    data = _arguments.constants(constants)
    return Spec(only(_native.load(spec, _arguments.settings(data)), None), data)


class Spec:
    """A puzzle, from `load` or `loads`. Threads may share one.

    Every method takes the `Options`. An input is its text, a `Path`, or a dict of constants.
    """

    def __init__(self, native: _native.Spec, constants: Mapping[str, str]) -> None:
        self._native = native
        self._constants = constants

    @property
    def title(self) -> str | None:
        return self._native.title

    @property
    def text(self) -> str:
        """Its TOML."""
        return self._native.text

    def solve(
        self, input: Input = "", *, instance: int | None = None, **options: Unpack[Options]
    ) -> Result:
        """The optimum of the only instance, or of that with a number, from 1."""
        job = self._job(input, options)
        [record] = job.run("solve", instance=instance)
        return _finished(job.result(record, instance or 1))

    def solve_all(self, input: Input = "", **options: Unpack[Options]) -> list[Result]:
        """The optimum of each instance. All are tried before a limit is raised."""
        job = self._job(input, options)
        return job.results(job.run("solve_all"))

    def output(self, input: Input = "", **options: Unpack[Options]) -> str:
        """All that `engine run` prints, with any line about the instances together."""
        job = self._job(input, options)
        records = list(job.run("output"))
        job.results(record for record in records if "status" in record)
        return str(records[-1]["output"])

    def solutions(
        self, input: Input = "", *, top: int | None = None, **options: Unpack[Options]
    ) -> Generator[Result, None, None]:
        """Lazily, every optimal solution of each instance, or the `top` cheapest.

        A time limit also counts the time that the caller takes between two solutions.
        """
        if top is not None and top < 1:
            raise ValueError("top: expected at least 1")
        return self._job(input, options).solutions(top)

    def compare(
        self,
        input: Input = "",
        *,
        solvers: Iterable[str] = (),
        stores: Iterable[str] = (),
        weights: Iterable[float] = (),
        repeat: int = 1,
        **options: Unpack[Options],
    ) -> list[dict[str, Any]]:
        """A flat record for each run of a solver, by default of every one, for 10 s each.

        A run that reaches a limit has that as its `status`, and raises nothing.
        """
        rows = self._job(input, options).run(
            "compare",
            solvers=[solvers] if isinstance(solvers, str) else list(solvers),
            stores=[stores] if isinstance(stores, str) else list(stores),
            weights=[str(weight) for weight in weights],
            repeat=repeat,
        )
        return [_flat(row) for row in rows]

    def explore(
        self,
        input: Input = "",
        *,
        count: bool = False,
        hardest: bool = False,
        components: bool = False,
        **options: Unpack[Options],
    ) -> list[dict[str, Any]]:
        """A flat record of the reachable states of each instance, as `engine explore` gives."""
        job = self._job(input, options)
        return _complete(job.run("explore", count=count, hardest=hardest, components=components))

    def audit(
        self, input: Input = "", *, sample: int = 10_000, **options: Unpack[Options]
    ) -> list[dict[str, Any]]:
        """For each instance, whether the spec's claims hold in so many states near the start."""
        return _complete(self._job(input, options).run("audit", sample=sample))

    def explain(self, input: Input = "", **options: Unpack[Options]) -> list[Explanation]:
        """For each instance, what the engine makes of the rules. It searches for up to 10 s."""
        return [Explanation._of(it) for it in self._job(input, options).run("explain")]

    def check(self, input: Input, output: Text, **options: Unpack[Options]) -> Ruling:
        """Judges an output. Any optimal answer is accepted."""
        [record] = self._job(input, options).run("check", output)
        return Ruling._of(record)

    def test(self, **options: Unpack[Options]) -> list[Ruling]:
        """Runs the spec's own `[[test]]` entries."""
        return [Ruling._of(it) for it in self._job("", options).run("test")]

    def walk(
        self, input: Input = "", *, instance: int | None = None, **options: Unpack[Options]
    ) -> Walk:
        """Begins to play the only instance by hand, or that with a number, from 1."""
        return self._job(input, options).walk(instance)

    def _job(self, input: Input, options: Options) -> "_Job":
        stated = _arguments.options(options)
        if not isinstance(input, Mapping):
            return _Job(self._native, _arguments.text(input), stated)
        data = {**self._constants, **_arguments.constants(input)}
        native = only(self._native.reload(_arguments.settings(data)), self._native.name)
        return _Job(native, b"", stated)

    def __repr__(self) -> str:
        return f"<Spec {self.title or self._native.name}>"


@dataclass(frozen=True)
class _Job:
    """All that a command needs, and that its results keep in order to draw themselves."""

    spec: _native.Spec
    input: bytes | os.PathLike[str]
    options: str

    def run(self, name: str, output: Text = b"", **arguments: object) -> Generator[Any, None, None]:
        command = _arguments.command(name, **arguments)
        stream = self.spec.run(command, self.options, self.input, _arguments.text(output))
        return receive(stream, self.spec.name)

    def result(self, record: Mapping[str, Any], instance: int) -> Result:
        result = Result._of({**record, "instance": instance})
        result._draw = partial(self._show, instance)
        return result

    def results(self, records: Iterable[Mapping[str, Any]]) -> list[Result]:
        results = [self.result(record, number) for number, record in enumerate(records, 1)]
        return [_finished(result, results) for result in results]

    def solutions(self, top: int | None) -> Generator[Result, None, None]:
        with closing(self.run("solutions", top=top)) as records:
            for record in records:
                result = _finished(self.result(record, record["instance"]))
                if result.solution is not None:
                    result._draw = partial(self._retrace, result.instance, tuple(result.moves))
                    yield result

    def walk(self, instance: int | None) -> Walk:
        [native] = self.run("walk", instance=instance)
        return Walk(native, self.spec.name)

    def _show(self, instance: int, format: Format) -> str:
        [drawing] = self.run("show", instance=instance, format=format)
        return str(drawing)

    def _retrace(self, instance: int, moves: Iterable[str], format: Format) -> str:
        walk = self.walk(instance)
        for move in moves:
            walk.make(move)
        if not walk.position.is_goal:
            raise Unsupported("this solution cannot be drawn: its labels fit other moves too")
        return walk._film(format)


def _finished(result: Result, results: Iterable[Result] = ()) -> Result:
    if result.limit is None:
        return result
    results = list(results)
    parts = [f"{result.limit} limit reached"]
    if len(results) > 1:
        parts[0] += f" in instance {result.instance}"
    for name in ("lower_bound", "upper_bound", "cost", "score"):
        if (number := getattr(result, name)) is not None:
            words = name.replace("_", " ") if "bound" in name else f"best {name} found"
            parts.append(f"{words} {number}")
    raise LimitReached("; ".join(parts), result.limit, result, results)


def _complete(records: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    rows = [_flat({"instance": number, **record}) for number, record in enumerate(records, 1)]
    for row in rows:
        if "limit" in row:
            raise LimitReached(f"{row['limit']} limit reached", row["limit"], results=rows)
    return rows


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    """The statistics become columns, and so do the fields of other parts, as `hardest_cost`."""
    row: dict[str, Any] = {}
    for key, value in record.items():
        if key == "stats":
            row |= {name: it for name, it in value.items() if name not in record}
        elif isinstance(value, dict):
            row |= {f"{key}_{name}": it for name, it in value.items()}
        else:
            row[key] = value
    return row
