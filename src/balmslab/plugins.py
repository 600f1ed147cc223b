"""A user's own reader, system, metric or figure: named in params as ``package.module:Name``, or passed from Python."""

import importlib
import sys
from collections.abc import Mapping
from typing import Any

from balmslab.errors import UserError, unknown

_PASSED = "<python>:"


class Passed(str):
    """The name of an object that no import leads to, such as a configured instance. It carries the object."""

    target: Any


def name_of(value: Any, suffix: str = "") -> str:
    """What params record for a name, a class, a function or an instance.

    A class is kept by its address where it has one, so that a notebook's cell which defines it anew takes effect.
    """
    if isinstance(value, str):
        return value
    if not callable(value) and not hasattr(value, "predict"):
        raise ValueError("it takes a name (put a number in quotes), or a class, function or instance")
    module, name = value.__class__.__module__, type(value).__name__
    if hasattr(value, "__qualname__"):
        module, name = value.__module__, value.__name__
    if getattr(sys.modules.get(module), name, None) is value:
        return f"{module}:{name}"
    passed = Passed(f"{_PASSED}{getattr(value, 'name', None) or name}{suffix}")
    passed.target = value
    return passed


def label(name: str) -> str:
    """A name as tables show it."""
    if name.startswith("sklearn."):
        return name.rpartition(":")[2]
    return name.removeprefix("__main__:").removeprefix(_PASSED)


def load(kind: str, name: str, built_in: Mapping[str, str] | None = None) -> Any:
    """The object that ``name`` stands for: a key of ``built_in``, an address like its values, or one passed."""
    if isinstance(name, Passed):
        return name.target
    if name.startswith(_PASSED):
        raise UserError(f"The {kind} {label(name)} was passed from Python, so it has to be passed again.")
    address = (built_in or {}).get(name, name)
    if ":" not in address:
        raise unknown(kind, name, built_in or ["module:name"])
    module, _, attribute = address.partition(":")
    try:
        return getattr(importlib.import_module(module), attribute)
    except (ImportError, AttributeError, SyntaxError, TypeError, ValueError) as error:
        raise UserError(f"Cannot load the {kind} {name!r}: {error}.") from error
