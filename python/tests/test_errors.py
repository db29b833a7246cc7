import pickle
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

import statewave_search as sw

HANOI = sw.load("rules/hanoi")
COUNTER = """
cases.input = "n = int(0..=99)"
state.s = { in = "0..=n", start = 0 }
action.a = { if = "s < n", do = "s += 1" }
goal.when = "s == n"
"""


def test_a_bad_spec_names_its_place():
    with pytest.raises(sw.SpecError, match="<spec>:5:14") as caught:
        sw.loads(COUNTER.replace("s == n", "z == n"))
    copy = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(copy, ValueError)
    assert (copy.file, copy.line, copy.column) == ("<spec>", 5, 14)
    with pytest.raises(sw.SpecError, match="did you mean `rules/hanoi`"):
        sw.load("rules/hanio")


def test_rules_that_fail_in_a_search_are_the_fault_of_the_spec():
    with pytest.raises(sw.SpecError, match="<spec>:4:") as caught:
        sw.loads(COUNTER.replace("s += 1", "s += 2")).solve("3")
    assert caught.value.line == 4


def test_a_bad_input_names_its_place(tmp_path):
    with pytest.raises(sw.InputError, match="<input>:2:1") as caught:
        HANOI.solve("3\nthree")
    assert isinstance(caught.value, ValueError)
    assert (caught.value.line, caught.value.column) == (2, 1)
    with pytest.raises(sw.InputError, match="absent"):
        HANOI.solve(tmp_path / "absent")


def test_what_is_forgiven_is_a_warning_at_the_call():
    with pytest.warns(sw.Note, match="skipped the title") as notes:
        assert HANOI.solve("Input 1\n3 3").cost == 7
    assert notes[0].filename == __file__


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"timelimit": 1}, TypeError, "unknown option 'timelimit'"),
        ({"time_limit": -1}, ValueError, "time_limit: expected a time"),
        ({"threads": -1}, ValueError, "threads: "),
        ({"solver": "bsf"}, ValueError, "solver: .*bfs"),
        ({"solver": "alpha-beta"}, sw.Unsupported, "game"),
    ],
)
def test_bad_options_are_refused(options, error, message):
    with pytest.raises(error, match=message):
        HANOI.solve("3 3", **options)


@pytest.mark.parametrize(
    "call",
    [
        HANOI.solve,
        HANOI.solve_all,
        HANOI.output,
        HANOI.explore,
        lambda *input, **options: list(HANOI.solutions(*input, **options)),
        lambda input, **options: HANOI.check(input, "unsolvable", **options),
    ],
)
def test_a_limit_is_never_taken_for_an_answer(call):
    with pytest.raises(sw.LimitReached) as caught:
        call("12 3", state_limit=1e2, derive=False)
    assert caught.value.limit == "state"
    assert not isinstance(caught.value, ValueError)


def test_a_limit_keeps_the_other_instances():
    with pytest.raises(sw.LimitReached, match="cost limit reached in instance 2") as caught:
        sw.loads(COUNTER).solve_all("3 50 4", cost_limit=10, solver="bfs")
    stop = pickle.loads(pickle.dumps(caught.value))
    assert [it.cost for it in stop.results] == [3, None, 4]
    assert (stop.lower_bound, stop.solution) == (11, None)


def test_a_limit_keeps_the_solution_found():
    spec = sw.loads("""
        state.s = { in = "0..=3000", start = 0 }
        action.step = { if = "s < 3000", do = "s += 1" }
        action.leap = { if = "s == 0", do = "s = 3000", cost = 6000 }
        goal.when = "s == 3000"
    """)
    with pytest.raises(sw.LimitReached) as caught:
        spec.solve(solver="bidirectional", state_limit=500)
    assert (caught.value.solution.cost, caught.value.solution.moves) == (6000, ["leap"])
    assert 0 < caught.value.lower_bound <= 3000


def test_ctrl_c_stops_a_search_that_lets_other_threads_run():
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.2, signal.raise_signal, [signal.SIGINT])
    began = time.monotonic()
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        HANOI.solve("20 3", solver="ida-star", time_limit=timedelta(minutes=1), memory_limit="1GiB")
    timer.join()
    signal.signal(signal.SIGINT, handler)
    assert time.monotonic() - began < 60, "only the time limit ended the search"
    assert HANOI.solve("2 3").cost == 3


def test_a_memory_limit_leaves_out_python_and_other_searches():
    ballast = b"x" * (64 << 20)
    hashed = {"solver": "bfs", "store": "hashed", "derive": False, "time_limit": 120}
    with ThreadPoolExecutor() as pool:
        large = pool.submit(HANOI.solve, "20 5", memory_limit="24MiB", threads=2, **hashed)
        costs = set()
        while not (costs and large.done()):
            costs.add(HANOI.solve("6 3", memory_limit="4MiB", **hashed).cost)
    del ballast
    assert costs == {63}
    stop = large.exception()
    assert stop.limit == "memory"
    assert 6 << 20 < stop.result.stats["peak_bytes"] < 25 << 20
