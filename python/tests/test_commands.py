import copy
import dataclasses
import json
import pickle
import signal
import subprocess
import sysconfig
from itertools import islice
from pathlib import Path
from xml.etree import ElementTree

import pandas
import pytest

import statewave_search as sw

ENGINE = Path(sysconfig.get_path("scripts"), "engine")
HANOI = sw.load("rules/hanoi")
ROADS = "2 1\n1 2 4\n2 1\n2 1 1\n1 0\n0 0\n"
LATTICE = """
input = "n = int(0..=99)"
state.at = { in = "(0, 0)..=(n, n)", start = "(0, 0)" }
action.down = { if = "at.r < n", do = "at += D" }
action.right = { if = "at.c < n", do = "at += R" }
goal.when = "at == (n, n)"
"""


def engine(*words, input=""):
    return subprocess.run([ENGINE, *words], input=input, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("rules/hanoi", "3 3"),
        ("rules/jugs", "2 2 6 5"),
        ("rules/nim", "2 3 4"),
        ("rules/coins", "3 4 -7 2"),
        ("rules/tour", "3 0 0 1.5 0 0 2"),
        ("sliding-tiles", "1 2 3\n4 0 6\n7 5 8"),
    ],
)
def test_a_result_is_the_record_of_the_command(name, text):
    record = json.loads(engine("run", name, "--adapter", "json", input=text).stdout)
    result = dataclasses.asdict(sw.load(name).solve(text))
    assert record.pop("stats").keys() == result["stats"].keys()
    assert record == {key: result[key] for key in record}


def test_the_command_keeps_its_exit_codes():
    assert engine("run", "hanoi", input="3 3").stdout == "7\n"
    assert engine("run", "hanoi", input="3").returncode == 2
    limited = engine("run", "hanoi", "--solver", "bfs", "--state-limit", "9", input="9 3")
    assert limited.returncode == 3


def test_the_command_dies_quietly_of_ctrl_c():
    def expect_ctrl_c():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    words = [ENGINE, "run", "roads", "--adapter", "json"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(words, preexec_fn=expect_ctrl_c, **pipes) as process:
        # More than a pipe holds, so the command is reading by the time that this returns.
        process.stdin.write(b" " * (1 << 20))
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT
        assert b"Traceback" not in process.stderr.read()


def test_specs_and_inputs_come_from_files(tmp_path):
    (tmp_path / "башня.toml").write_text(HANOI.text, "utf-8-sig", newline="\r\n")
    (tmp_path / "in").write_text("4 3\n", "utf-16")
    spec = sw.load(tmp_path / "башня.toml")
    assert spec.title == sw.specs()["rules/hanoi"] == "Towers of Hanoi"
    assert spec.solve(tmp_path / "in").cost == spec.solve(b"4 3").cost == 15


def test_several_instances():
    spec = sw.load("roads")
    results = [(it.instance, it.status, it.cost) for it in spec.solve_all(ROADS)]
    assert results == [(1, "solved", 4), (2, "unsolvable", None), (3, "solved", 0)]
    assert spec.solve(ROADS, instance=2) == spec.solve_all(ROADS)[1]
    assert spec.output(ROADS) == engine("run", "roads", input=ROADS).stdout
    assert [it.instance for it in spec.solutions(ROADS)] == [1, 3]
    with pytest.raises(sw.InputError, match="has 3 instances"):
        spec.solve(ROADS)
    with pytest.raises(sw.InputError, match="no instance 4"):
        spec.solve(ROADS, instance=4)


def test_solutions_are_lazy():
    spec = sw.loads(LATTICE)
    assert len({tuple(it.moves) for it in spec.solutions("3")}) == 20
    # There are 10^17 of these.
    first = islice(spec.solutions("30", time_limit=60, memory_limit="1GiB"), 3)
    assert [(it.solution, it.cost) for it in first] == [(1, 60), (2, 60), (3, 60)]


def test_records_are_flat_enough_for_pandas():
    runs = pandas.DataFrame(HANOI.compare("4 3", solvers=["bfs", "dijkstra"], stores="hashed"))
    assert set(runs.solver) == {"bfs", "dijkstra"}
    assert (list(runs.cost), list(runs.store)) == ([15, 15], ["hashed", "hashed"])
    assert runs.seconds.dtype == float
    census = pandas.DataFrame(HANOI.explore("3 3", count=True, hardest=True, components=True))
    [row] = census.itertuples()
    assert (row.states, sum(row.layers), row.hardest_cost, row.components_count) == (27, 27, 7, 1)


def test_outputs_are_judged():
    assert HANOI.check("3 3", "7")
    assert not HANOI.check("3 3", "8")
    assert HANOI.check("3 3", "8").status == "wrong-answer"
    wrong = sw.loads(HANOI.text.replace('"13"', '"14"'))
    assert [bool(it) for it in wrong.test()] == [True, False]


def test_claims_are_audited_and_rules_explained():
    assert sw.loads(LATTICE).audit("2")[0]["status"] == "passed"
    assert sw.loads(LATTICE + 'goal.heuristic = "99"').audit("2")[0]["status"] == "failed"
    [explanation] = HANOI.explain("3 4")
    record = json.loads(engine("explain", "hanoi", "--json", input="3 4").stdout)
    assert explanation.found == record["found"] != []


def test_walking():
    walk = HANOI.walk("2 3")
    start = walk.position
    assert not walk.undo()
    assert walk.make(1).line == [start.moves[1]]
    assert walk.undo()
    for bad in ("fly", 2):
        with pytest.raises(sw.InputError):
            walk.make(bad)
    assert walk.position == start
    for _ in range(3):
        walk.make(walk.hint())
    assert (walk.position.is_goal, walk.position.cost, walk.hint()) == (True, 3, None)
    assert "move 1" in walk.replay("move 0 2")


def test_results_draw_themselves():
    one, two = HANOI.solutions("2 3", top=2)
    drawn = [one, two, HANOI.solve("2 3"), HANOI.walk("2 3"), sw.load("jugs").solve("1 2 1")]
    pictures = [it._repr_svg_() for it in drawn]
    assert all(ElementTree.fromstring(it).tag.endswith("svg") for it in pictures)
    assert pictures[0] != pictures[1]
    assert "<script" in one.html()


def test_results_can_be_sent_to_another_process():
    result = HANOI.solve("2 3")
    assert pickle.loads(pickle.dumps(result)) == copy.deepcopy(result) == result
    assert repr(result) == "<Result solved, cost=3, 3 moves>"
