"""Running a user's own code: finding it in the workspace, taking up edits to it, and noting the files that it reads."""

import ast
import importlib
import os
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import cache_from_source, find_spec, resolve_name
from pathlib import Path
from typing import Any

from balmslab import plugins
from balmslab.errors import UserError
from balmslab.study import workspace
from balmslab.study.provenance import PACKAGE, hash_files

_NOT_OWN = [PACKAGE, Path(sysconfig.get_path("stdlib")), Path("/proc"), Path("/sys"), Path("/dev")]
LOADED: dict[str, dict[str, tuple[Path, str]]] = {}  # for a named module: its own modules, each with its file and hash
_readers: list[set[str]] = []


def is_own(file: str | Path) -> bool:
    """Whether a file is the user's, and not part of Python, balmslab or an installed library."""
    path = Path(file)
    return not {"site-packages", "dist-packages"} & set(path.parts) and not any(map(path.is_relative_to, _NOT_OWN))


class _Finder:
    def __init__(self, folder: Path) -> None:
        self.folder = str(folder)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [self.folder]) if path is None else None


@contextmanager
def importable(folder: Path | None = None) -> Iterator[None]:
    """Within the block, a module that Python does not find is looked for in ``folder``, by default the workspace."""
    sys.meta_path.append(finder := _Finder(folder or workspace.root()))
    try:
        yield
    finally:
        sys.meta_path.remove(finder)


def load(kind: str, name: str) -> Any:
    """As ``plugins.load``, from the workspace too, and with any edit to its module taken up."""
    module = name.partition(":")[0]
    with importable():
        reload_edited(module)
        found = plugins.load(kind, name)
        if module != "__main__" and not isinstance(name, plugins.Passed):
            note_loaded(module)
        return found


def reload_edited(module: str) -> None:
    """Reload a module and the user's modules that it imports, if one of their files has changed since its import."""
    importlib.invalidate_caches()
    if module not in LOADED and module in sys.modules and module != "__main__":  # the user imported it
        known = _own_modules(module, set())
        edited = any(is_own(file) and _newer_than_its_bytecode(file) for file, _ in known.values())
    else:
        known = LOADED.get(module, {})
        edited = any(_version(name) != then for name, then in known.items())
    for each, (file, _) in known.items() if edited else ():
        with suppress(OSError):
            Path(cache_from_source(str(file))).unlink()  # bytecode misses an edit that keeps a file's size and second
        try:
            if each in sys.modules and _version(each):
                importlib.reload(sys.modules[each])
        except (ImportError, SyntaxError) as error:
            raise UserError(f"Cannot load {each} again: {error}.") from error


def note_loaded(module: str) -> None:
    LOADED[module] = _own_modules(module, set()) if module in sys.modules else {}


def sources(names: Iterable[str]) -> dict[str, str]:
    """A hash of each module that ``names`` were loaded from, taken together with the user's modules that it imports."""
    modules = sorted({name.partition(":")[0] for name in names if ":" in name})
    return {each: hash_files(file for file, _ in LOADED[each].values()) for each in modules if LOADED.get(each)}


@contextmanager
def files_read() -> Iterator[set[str]]:
    """Yield a set, which gathers the user's files that Python opens for reading within the block."""
    _listen()
    _readers.append(opened := set[str]())
    try:
        yield opened
    finally:
        _readers[:] = [each for each in _readers if each is not opened]


@cache
def _listen() -> None:
    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if _readers and event == "open" and not isinstance(arguments[0], int) and not arguments[2] & os.O_WRONLY:
            file = Path(os.fsdecode(arguments[0])).absolute()
            if is_own(file) and file.suffix != ".pyc":
                for opened in _readers:
                    opened.add(str(file))

    sys.addaudithook(note)


def _newer_than_its_bytecode(file: Path) -> bool:
    bytecode = Path(cache_from_source(str(file)))
    return bytecode.exists() and file.stat().st_mtime_ns > bytecode.stat().st_mtime_ns


def _version(module: str) -> tuple[Path, str] | None:
    """The source file that importing a module would read now, and its hash."""
    folders = [finder.folder for finder in sys.meta_path if isinstance(finder, _Finder)]
    spec = None if "." in module else PathFinder.find_spec(module, [*sys.path, *folders])
    file = Path((spec and spec.origin) or getattr(sys.modules.get(module), "__file__", None) or "")
    return (file, hash_files([file])) if file.suffix == ".py" and file.is_file() else None


def _own_modules(module: str, seen: set[str]) -> dict[str, tuple[Path, str]]:
    """A module, after those of the user's that it imports, even inside a function."""
    seen.add(module)
    found: dict[str, tuple[Path, str]] = {}
    if not (version := _version(module)):
        return found
    for node in ast.walk(ast.parse(version[0].read_bytes())) if is_own(version[0]) else ():
        for name in _imported(node, sys.modules[module].__package__):
            if name not in seen and import_own(name):
                found |= _own_modules(name, seen)
    return found | {module: version}


def _imported(node: ast.AST, package: str | None) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and (package or not node.level):
        yield (parent := resolve_name("." * node.level + (node.module or ""), package))
        yield from (f"{parent}.{alias.name}" for alias in node.names)


def import_own(name: str) -> Any:
    """The module of this name if it is one of the user's, or None. It imports no library."""
    with suppress(ImportError, ValueError):
        spec = find_spec(name.partition(".")[0])
        if spec and (spec.has_location or spec.origin is None) and is_own(spec.origin or ""):
            return importlib.import_module(name)
    return None
