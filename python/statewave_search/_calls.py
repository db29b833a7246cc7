"""Receiving from the native module."""

import json
import sys
import warnings
from collections.abc import Generator
from typing import Any

from . import _native
from ._errors import Error, InputError, LimitReached, Note, SpecError, Unsupported


def receive(stream: _native.Stream, spec: str | None) -> Generator[Any, None, None]:
    """The records and handles of a call, which is stopped as soon as they are no longer wanted.

    `spec` is the name of the spec, or `None` while that is itself being loaded.
    """
    try:
        for kind, payload in stream:
            if kind == "handle":
                yield payload
            elif kind == "record":
                yield json.loads(payload)
            elif kind == "note":
                warnings.warn(json.loads(payload), Note, stacklevel=_levels_to_the_caller())
            else:
                raise _exception(json.loads(payload), spec)
    finally:
        stream.close()


def only(stream: _native.Stream, spec: str | None) -> Any:
    """The one record or handle of a call."""
    [record] = receive(stream, spec)
    return record


def _exception(failure: dict[str, Any], spec: str | None) -> Exception:
    message, place = failure["message"], failure["place"] or ()
    match failure["kind"]:
        case "text" if spec is not None and not (place and place[0] == spec):
            return InputError(message, *place)
        case "text" | "model":
            return SpecError(message, *place)
        case "limit":
            return LimitReached(message, failure["limit"])
        case "unsupported":
            return Unsupported(message)
        case "argument":
            return ValueError(message)
    return Error(message)


def _levels_to_the_caller() -> int:
    frame, levels = sys._getframe(1), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, levels = frame.f_back, levels + 1
    return levels
