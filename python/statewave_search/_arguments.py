"""Python's values, as the native module takes them."""

import json
import numbers
import os
from collections.abc import Mapping, Sequence, Set
from datetime import timedelta
from decimal import Decimal
from typing import TypeAlias, TypedDict

Text: TypeAlias = str | bytes | os.PathLike[str]
"""A text itself, or a `Path` to it. A `str` is never taken for a path."""

Input: TypeAlias = Text | Mapping[str, object]
"""A text to read, or the values of constants and of the names that would be read."""


class Options(TypedDict, total=False):
    """The keys of a spec's `[search]`, which these override. `None` is as if not given."""

    solver: str | None
    store: str | None
    weight: float | None
    threads: int | None
    time_limit: float | str | timedelta | None
    """Seconds for each instance, or a text such as `"500ms"`."""
    memory_limit: int | str | None
    """Bytes, or a text such as `"2GiB"`."""
    state_limit: int | None
    cost_limit: int | None
    symmetry: bool | None
    derive: bool | None
    disk: str | os.PathLike[str] | None


def text(given: Text) -> bytes | os.PathLike[str]:
    if isinstance(given, str):
        return given.encode()
    if isinstance(given, bytes | os.PathLike):
        return given
    raise TypeError(f"expected a str, bytes or a Path, found {type(given).__name__}")


def command(name: str, **arguments: object) -> str:
    return json.dumps({name: arguments}, default=_plain)


def options(given: Options) -> str:
    for name in given:
        if name not in Options.__annotations__:
            known = ", ".join(Options.__annotations__)
            raise TypeError(f"unknown option {name!r}; the options are {known}")
    stated = {
        name.replace("_", "-"): int(it) if isinstance(it, float) and it.is_integer() else it
        for name, it in given.items()
        if it is not None
    }
    return json.dumps(stated, default=_plain, allow_nan=False)


def _plain(value: object) -> object:
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"an argument cannot be of type {type(value).__name__}")


def constants(given: Mapping[str, object]) -> dict[str, str]:
    """Each constant as JSON, with every value under the name of its kind."""
    return {name: _tagged(name, value) for name, value in given.items()}


def settings(constants: Mapping[str, str]) -> str:
    """The constants as one JSON list of names and values."""
    return f"[{','.join(f'[{json.dumps(name)},{value}]' for name, value in constants.items())}]"


def _tagged(name: str, value: object) -> str:
    # Text, since a tree of lists and dicts would keep the garbage collector busy.
    match value:
        case bool():
            return json.dumps({"boolean": value})
        case int() if -(2**63) <= value < 2**63:
            return f'{{"integer":{int(value)}}}'
        case str():
            return f'{{"text":{json.dumps(value)}}}'
        case int() | Decimal():
            return f'{{"decimal":"{Decimal(value):f}"}}'
        case _ if hasattr(value, "tolist"):  # NumPy's arrays and numbers, and pandas's series
            return _tagged(name, value.tolist())
        case Mapping():
            pairs = [f"[{_tagged(name, key)},{_tagged(name, it)}]" for key, it in value.items()]
            return f'{{"map":[{",".join(pairs)}]}}'
        case numbers.Real():
            return _tagged(name, Decimal(repr(float(value))))
        case Set():
            return _tagged(name, sorted(value))
        case Sequence() if not isinstance(value, bytes | bytearray):
            return f'{{"list":[{",".join([_tagged(name, item) for item in value])}]}}'
    raise TypeError(
        f"`{name}`: expected numbers, strings, lists and dicts, found {type(value).__name__}"
    )
