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


def constants(given: Mapping[str, object]) -> dict[str, object]:
    """A copy of the data, with each value under the name of its kind."""
    return {name: _tagged(name, value) for name, value in given.items()}


def _tagged(name: str, value: object) -> object:
    match value:
        case bool():
            return {"boolean": value}
        case int() if -(2**63) <= value < 2**63:
            return {"integer": value}
        case str():
            return {"text": value}
        case int() | Decimal():
            return {"decimal": format(Decimal(value), "f")}
        case _ if hasattr(value, "tolist"):  # NumPy's arrays and numbers, and pandas's series
            return _tagged(name, value.tolist())
        case numbers.Real():
            return _tagged(name, Decimal(repr(float(value))))
        case Mapping():
            return {"map": [[_tagged(name, it) for it in pair] for pair in value.items()]}
        case Set():
            return _tagged(name, sorted(value))
        case Sequence() if not isinstance(value, bytes | bytearray):
            return {"list": [_tagged(name, item) for item in value]}
    raise TypeError(
        f"`{name}`: expected numbers, strings, lists and dicts, found {type(value).__name__}"
    )
