"""State-space search from TOML specs: the true optimum, or an honest `LimitReached`.

>>> import statewave_search as sw
>>> sw.load("rules/hanoi").solve("3 3").cost
7
"""

from ._arguments import Input, Options
from ._errors import Error, InputError, LimitReached, Note, SpecError, Unsupported
from ._native import VERSION
from ._records import Explanation, Mark, Position, Result, Ruling
from ._spec import Spec, load, loads, specs
from ._walk import Walk

__version__ = VERSION

__all__ = [
    "Error",
    "Explanation",
    "Input",
    "InputError",
    "LimitReached",
    "Mark",
    "Note",
    "Options",
    "Position",
    "Result",
    "Ruling",
    "Spec",
    "SpecError",
    "Unsupported",
    "Walk",
    "load",
    "loads",
    "specs",
]
