"""Times the package against the command, hand-written Python and networkx.

    python -P bench.py PROGRAM [--runs N]

PROGRAM is a release build of `engine`. Contestants run in turn, on one thread, and their answers
must agree. A figure is a median. The tables are printed as Markdown.
"""

import argparse
import heapq
import random
import signal
import statistics
import subprocess
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Any

import networkx

import statewave_search as sw

LIMITS: sw.Options = {"threads": 1, "time_limit": "60s", "memory_limit": "2GiB"}
FLAGS = [f"--{name.replace('_', '-')}={value}" for name, value in LIMITS.items()]


@dataclass
class Puzzle:
    """One instance, as data for a built-in spec and as a Python programmer would state it."""

    name: str
    spec: str
    data: dict[str, object]
    start: Any
    goal: Any
    moves: Callable[[Any], Iterator[tuple[Any, int]]]
    has_costs: bool


def hanoi(discs: int, pegs: int) -> Puzzle:
    def moves(on: tuple[int, ...]) -> Iterator[tuple[tuple[int, ...], int]]:
        free = set(range(pegs))
        for disc, peg in enumerate(on):
            if peg in free:
                free.remove(peg)
                if not free:
                    return
                for to in free:
                    yield (*on[:disc], to, *on[disc + 1 :]), 1

    name, data = f"Hanoi, {discs} discs on {pegs} pegs", {"n": discs, "pegs": pegs}
    return Puzzle(name, "rules/hanoi", {**data}, (0,) * discs, (pegs - 1,) * discs, moves, False)


def bridge(people: int) -> Puzzle:
    pace = random.Random(1).choices(range(1, 100), k=people)

    def moves(state: tuple[int, bool]) -> Iterator[tuple[tuple[int, bool], int]]:
        across, torch = state
        here = [it for it in range(people) if (across >> it & 1) == torch]
        for a, b in combinations_with_replacement(here, 2):
            yield (across ^ (1 << a | 1 << b), not torch), max(pace[a], pace[b])

    name, data = f"Bridge and torch, {people} people", {"n": people, "time": pace}
    goal = (2**people - 1, True)
    return Puzzle(name, "rules/bridge-and-torch", data, (0, False), goal, moves, True)


def roads(towns: int) -> Puzzle:
    """A graph that is given edge by edge, which is what networkx is made for."""
    rng, ways = random.Random(1), defaultdict[int, dict[int, int]](dict)
    for town in range(1, towns):
        for to in (town + 1, *rng.choices(range(1, towns + 1), k=3)):
            ways[town][to] = rng.randrange(10_000)
    edges = [{"from": a, "to": b, "toll": toll} for a in ways for b, toll in ways[a].items()]
    name, data = f"{len(edges):,} roads", {"n": towns, "m": len(edges), "roads": edges}
    return Puzzle(name, "rules/roads", data, 1, towns, lambda at: iter(ways[at].items()), True)


def breadth_first(puzzle: Puzzle) -> int:
    depth, queue = {puzzle.start: 0}, deque([puzzle.start])
    while puzzle.goal not in depth:
        state = queue.popleft()
        for after, _ in puzzle.moves(state):
            if after not in depth:
                depth[after] = depth[state] + 1
                queue.append(after)
    return depth[puzzle.goal]


def dijkstra(puzzle: Puzzle) -> int:
    best, queue = {puzzle.start: 0}, [(0, puzzle.start)]
    while True:
        cost, state = heapq.heappop(queue)
        if state == puzzle.goal:
            return cost
        if cost == best[state]:
            for after, step in puzzle.moves(state):
                if after not in best or cost + step < best[after]:
                    best[after] = cost + step
                    heapq.heappush(queue, (cost + step, after))


def graph_of(puzzle: Puzzle) -> Any:
    graph, waiting = networkx.DiGraph(), [puzzle.start]
    while waiting:
        state = waiting.pop()
        edges = [(state, after, cost) for after, cost in puzzle.moves(state)]
        waiting += {after for _, after, _ in edges if after not in graph}
        graph.add_weighted_edges_from(edges)
    return graph


def with_networkx(puzzle: Puzzle, graph: Any) -> object:
    if puzzle.has_costs:
        return networkx.bidirectional_dijkstra(graph, puzzle.start, puzzle.goal)[0]
    return len(networkx.bidirectional_shortest_path(graph, puzzle.start, puzzle.goal)) - 1


def race(runs: int, *contestants: Callable[[], object]) -> list[float]:
    """The median seconds of each."""
    times: list[list[float]] = [[] for _ in contestants]
    answers = set()
    for _ in range(runs):
        for contestant, own in zip(contestants, times, strict=True):
            began = time.perf_counter()
            answers.add(contestant())
            own.append(time.perf_counter() - began)
    if len(answers) != 1:
        raise SystemExit(f"the answers differ: {answers}")
    return [statistics.median(own) for own in times]


def against_the_command(program: str, name: str, text: str, solver: str, runs: int) -> str:
    def command() -> str:
        words = [program, "run", name, "--solver", solver, *FLAGS]
        return subprocess.check_output(words, input=text, text=True).strip()

    options: sw.Options = {**LIMITS, "solver": solver}
    ours, theirs = race(runs, lambda: sw.load(name).solve(text, **options).answer, command)
    return f"| `{name}`, `{solver}` | {ms(ours)} | {ms(theirs)} | {ours / theirs:.2f} |"


def against_python(puzzle: Puzzle, runs: int) -> str:
    graph = graph_of(puzzle)
    ours, *others = race(
        runs,
        lambda: sw.load(puzzle.spec).solve(puzzle.data, **LIMITS).cost,
        lambda: (dijkstra if puzzle.has_costs else breadth_first)(puzzle),
        lambda: with_networkx(puzzle, graph_of(puzzle)),
        lambda: with_networkx(puzzle, graph),
    )
    cells = [f"{ms(it)} ({it / ours:.3g})" for it in others]
    return f"| {puzzle.name} | {ms(ours)} | {' | '.join(cells)} |"


def interruption(spec: sw.Spec) -> float:
    """The seconds from Ctrl-C to `KeyboardInterrupt`."""
    sent = []

    def interrupt() -> None:
        sent.append(time.perf_counter())
        signal.raise_signal(signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(random.uniform(0.2, 0.3), interrupt).start()
    try:
        spec.solve("20 4", **LIMITS)
    except KeyboardInterrupt:
        return time.perf_counter() - sent[0]
    raise SystemExit("the search ended by itself")


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.{2 if seconds < 0.01 else 0}f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()

    spec = sw.load("rules/hanoi")
    [tiny] = race(1000, lambda: spec.solve("3 3").cost)
    wait = max(interruption(spec) for _ in range(arguments.runs))
    print(f"Three discs on a loaded spec take {ms(tiny)}. Ctrl-C took at most {ms(wait)}.\n")

    print("| Spec and solver | Package | Command | Ratio |\n|---|---|---|---|")
    people = " ".join(map(str, [17, *random.Random(1).choices(range(1, 100), k=17)]))
    for name, text, solver in [
        ("rules/hanoi", "13 3", "bfs"),
        ("rules/hanoi", "11 4", "auto"),
        ("rules/bridge-and-torch", people, "auto"),
    ]:
        print(against_the_command(arguments.program, name, text, solver, arguments.runs))

    print("\n| Puzzle | Package | By hand | networkx | networkx, graph ready |")
    print("|---|---|---|---|---|")
    for puzzle in (hanoi(10, 3), hanoi(8, 4), bridge(13), roads(20_000)):
        print(against_python(puzzle, arguments.runs))


if __name__ == "__main__":
    main()
