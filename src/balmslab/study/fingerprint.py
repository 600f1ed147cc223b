"""A hash of a class, function or instance as it is in memory, which is what will run. A notebook's have no file."""

import dis
import hashlib
import re
import sys
import uuid
from collections.abc import Iterable
from functools import reduce
from types import CodeType, FunctionType, ModuleType
from typing import Any

from balmslab.study.own_code import import_own, importable, is_own

_PLAIN = (str, bytes, int, float, complex, bool, type(None))
_DEFINING = ("__doc__", "__annotations__", "__pydantic_fields__")  # a DSPy signature is its docstring and its fields
_NAMED_IN_TEXT = re.compile(r"(?<=@)\w+|\b\w+(?=\()")  # as pandas' queries and statsmodels' formulas name globals


def fingerprint(target: Any) -> str:
    """It covers the target's code and state, and those of the user's globals and modules that the code refers to.

    A library's classes and functions count by name. Comments and line numbers do not count.
    """
    try:
        with importable():
            return _Walk(str(getattr(target, "__module__", "")).partition(".")[0]).hash(target)
    except RecursionError:  # too deep to know, so it matches nothing
        return uuid.uuid4().hex


class _Walk:
    def __init__(self, package: str) -> None:
        self._package = package
        self._done: dict[int, tuple[Any, str]] = {}  # each value is held, so that its id is not used again

    def hash(self, value: Any) -> str:
        if type(value) in _PLAIN:
            return hashlib.sha256(repr(value).encode()).hexdigest()
        if id(value) not in self._done:
            self._done[id(value)] = value, "a cycle"
            parts = [type(value).__name__, *map(self.hash, self._parts(value))]
            self._done[id(value)] = value, self.hash(" ".join(parts))
        return self._done[id(value)][1]

    def _parts(self, value: Any) -> Iterable[Any]:
        if type(value) in (list, tuple):
            return value
        if type(value) is dict:
            return list(value.items())
        if isinstance(value, set | frozenset):
            return sorted(map(self.hash, value))
        if isinstance(value, CodeType):
            return value.co_code, value.co_consts, value.co_names, value.co_varnames, value.co_exceptiontable
        if isinstance(value, ModuleType):
            return [value.__name__, _members(value) if self._is_own(value.__name__) else None]
        if isinstance(value, type | FunctionType) and self._is_a_librarys(value):
            return value.__module__, value.__qualname__
        if isinstance(value, type):
            return value.__bases__, _members(value)
        if isinstance(value, FunctionType):
            closure = [cell.cell_contents for cell in value.__closure__ or () if not repr(cell).endswith("empty>")]
            used = list(_referred_to(value.__code__, value.__globals__))
            return value.__code__, value.__defaults__, value.__kwdefaults__, vars(value), closure, used
        if isinstance(value, property):
            return value.fget, value.fset
        return _state(value)

    def _is_own(self, module: str) -> bool:
        package, file = module.partition(".")[0], getattr(sys.modules.get(module), "__file__", None)
        named = package == self._package and package not in ("balmslab", "dspy", "sklearn", *sys.stdlib_module_names)
        namespace = not file and hasattr(sys.modules.get(module), "__path__")
        return named or namespace or module == "__main__" or bool(file and is_own(file))

    def _is_a_librarys(self, value: type | FunctionType) -> bool:
        """One that a library made on request, as DSPy makes signatures, is not found under its name, and is read."""
        module = sys.modules.get(value.__module__)
        found = reduce(lambda owner, name: getattr(owner, name, None), value.__qualname__.split("."), module)
        return (found is value or value.__module__ == "builtins") and not self._is_own(value.__module__)


def _members(owner: type | ModuleType) -> dict[str, Any]:
    """What a class or module defines, less what Python and pydantic keep there for themselves."""
    return {
        name: member
        for name, member in vars(owner).items()
        if not name.startswith(("__", "_abc_")) or isinstance(member, FunctionType) or (name in _DEFINING and member)
    }


def _referred_to(code: CodeType, variables: dict[str, Any]) -> Iterable[Any]:
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield variables.get(step.argval)
        elif step.opname == "IMPORT_NAME":
            package = variables.get("__package__") or ""  # which holds whatever a relative import leads to
            yield import_own(step.argval), import_own(package.partition(".")[0])
        elif step.opname == "LOAD_CONST" and isinstance(step.argval, str):
            yield from map(variables.get, _NAMED_IN_TEXT.findall(step.argval))
        elif isinstance(step.argval, CodeType):
            yield from _referred_to(step.argval, variables)


def _state(value: Any) -> list[Any]:
    """An instance's class, and what pickle would keep of it. Of a lock or a connection, that is nothing."""
    if isinstance(value, staticmethod | classmethod) or hasattr(value, "cache_clear"):
        return [value.__wrapped__]
    try:
        reduced = value.__reduce_ex__(4)
    except Exception:  # a class may refuse with an error of any kind
        return [type(value), getattr(value, "__dict__", None)]
    if isinstance(reduced, str):
        return [reduced]
    make, arguments, state, items, entries = (*reduced, None, None, None)[:5]
    if isinstance(state, dict) and any(base.__module__ == "dspy.predict.predict" for base in type(value).__mro__):
        state = state | {"stage": None}  # a random id
    return [type(value), make, arguments, state, list(items or ()), list(entries or ())]
