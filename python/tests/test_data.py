from decimal import Decimal

import numpy
import pytest

import statewave_search as sw


def shown(default, value, template="${x}"):
    """What a template prints when the constant `x` is given a value."""
    spec = f"""
        let.x = "{default}"
        state.s = {{ in = "0..=1", start = 0 }}
        action.a.do = "s = 1"
        goal.when = "s == 0"
        output.found = "{template}"
    """
    return sw.loads(spec, x=value).solve().answer


@pytest.mark.parametrize(
    ("default", "value", "template", "expected"),
    [
        ("1", -(2**63), "${x}", str(-(2**63))),
        ("1", numpy.int64(7), "${x / 2}", "3"),
        ("1", 7.0, "${x / 2}", "3"),
        ("1.5", 7, "${x / 2}", "3.5"),
        ("1.5", -1e-7, "${x * 10000000}", "-1"),
        ("1.5", Decimal("0.1"), "${x + 0.2 == 0.3}", "true"),
        ("false", True, "${x}", "true"),
        ("'ab'", "1 + 1", "${x}", "1 + 1"),
        ("'ab'", "'${s}' \"é\"", "${x}", "'${s}' \"é\""),
        ("['ab']", ["s", "'U'"], "${x}", "s 'U'"),
        ("[1]", range(3), "${x}", "0 1 2"),
        ("[1]", [], "${len(x)}", "0"),
        ("[[1]]", numpy.eye(2, dtype=int), "${x[1]}", "0 1"),
        ("{1}", [3, 1, 3], "${x}", "1 3"),
        ("{(0, 0)}", {(2, 1), (1, 2)}, "${x}", "(1, 2) (2, 1)"),
        ("(0, 0, 0)", (1, 2, 3), "${x.z}", "3"),
        ("{b = 1, a = 'no'}", {"a": "yes", "b": 2}, "${x.a} ${x.b}", "yes 2"),
        ("[]", [{"a": 1, "b": 2}, {"b": 0.5, "a": 3}], "${sum(it.b for it in x)}", "2.5"),
    ],
)
def test_a_constant_takes_the_type_of_its_default(default, value, template, expected):
    assert shown(default, value, template) == expected


@pytest.mark.parametrize(
    ("default", "value", "message"),
    [
        ("1", "2", "expected an integer"),
        ("1", True, "expected an integer"),
        ("1", 2**64, "fits in 64 bits"),
        ("1.5", float("nan"), "fits in 64 bits"),
        ("'ab'", 12, "expected a string"),
        ("[]", [1, "two"], "expected an integer"),
        ("(0, 0)", [1, 2, 3], "expected a vector"),
        ("{from = 1, to = 2}", {"from": 1}, "expected a record"),
        ("{from = 1, to = 2}", {"form": 1, "to": 2}, "did you mean `from`"),
        ("{from = 1, to = 2}", [1, 2], "expected a record"),
    ],
)
def test_data_of_another_type_is_refused(default, value, message):
    with pytest.raises(sw.SpecError, match=f"^`x`: .*{message}"):
        shown(default, value)


@pytest.mark.parametrize("value", [None, b"ab", object(), [1j]])
def test_only_plain_data_is_taken(value):
    with pytest.raises(TypeError, match="`x`"):
        shown("1", value)


def test_a_dict_is_a_table():
    spec = """
        let."price[k in 1..=2]" = "0"
        state.s = { in = "0..=2", start = 0 }
        action.a = { if = "s < 2", do = "s += 1", cost = "price[s + 1]" }
        goal.when = "s == 2"
    """
    assert sw.loads(spec, price={2: 30, 1: 4}).solve().move_costs == [4, 30]


@pytest.mark.parametrize(
    ("name", "data", "text"),
    [
        ("hanoi", {"n": 3, "pegs": 4}, "3 4"),
        ("lights-out", {"board": ["#.", ".#"]}, "#.\n.#"),
        ("lights-out", {"board": "#.\n.#\n"}, "#.\n.#"),
        ("tour", {"n": 2, "masts": [{"x": 0, "y": 0}, {"x": 1.5, "y": 2}]}, "2 0 0 1.5 2"),
        ("roads", {"n": 2, "m": 1, "roads": [{"from": 1, "to": 2, "toll": 4}]}, "2 1 1 2 4\n0 0"),
    ],
)
def test_data_stands_for_the_input(name, data, text):
    spec = sw.load(name)
    assert spec.solve(data) == sw.load(name, **data).solve() == spec.solve(text)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("hanoi", {"n": 3}, "give `pegs` too"),
        ("hanoi", {"n": 3, "pegs": 3, "peg": 3}, "did you mean `pegs`"),
        ("hanoi", {"n": 2.5, "pegs": 3}, "expected an integer, found a decimal"),
        ("lights-out", {"board": ["#.", ".x"]}, "board:2:2"),
        ("lights-out", {"board": ["# .", ".#"]}, "`board`"),
    ],
)
def test_wrong_data_for_the_input_is_refused(name, data, message):
    with pytest.raises(sw.InputError, match=message):
        sw.load(name).solve(data)


def test_data_is_never_mixed_with_text():
    with pytest.raises(sw.InputError):
        sw.load("hanoi", n=3, pegs=3).solve("4 3")


def test_an_input_still_computes_and_requires():
    spec = sw.loads("""
        input = "line('start'); n = int(0..=99); require(n < 5, 'too far'); twice = 2 * n"
        state.s = { in = "0..=twice", start = 0 }
        action.a = { if = "s < twice", do = "s += 1" }
        goal.when = "s == twice"
    """)
    assert spec.solve({"n": 4}).cost == 8
    with pytest.raises(sw.InputError, match="too far"):
        spec.solve({"n": 5})


def test_a_puzzle_in_rust_takes_its_params():
    board = "1 0 2\n3 4 5\n6 7 8"
    assert (
        sw.load("sliding-tiles", goal="blank-first", heuristic="manhattan").solve(board).cost == 1
    )
    with pytest.raises(sw.SpecError, match="`goal`: expected a string"):
        sw.load("sliding-tiles", goal=1)
