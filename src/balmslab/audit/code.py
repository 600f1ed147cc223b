"""Reading model-written pandas without running it. These are heuristics over its syntax tree."""

import ast
from collections.abc import Collection, Iterator

# Methods whose result is no longer in the channel's own unit, so that a constant beside it is no threshold on a level.
_UNITLESS = {"corr", "count", "isna", "notna", "isnull", "notnull", "pct_change", "rank", "shape", "size", "nunique"}
_COMPARING = {"gt", "ge", "lt", "le", "between"}
_TO_DAYS = {"groupby", "resample", "pivot_table"}
_BY_ROW = {"tail", "head", "rolling", "shift", "diff"}
_USUAL_SPANS = {3, 7, 14, 28, 30}
_RATES = {"heart_rate", "hrv_rmssd"}  # the mean of their slots is a fair daily figure


def parse(code: str) -> ast.Module:
    """The code's tree, which is empty if it is not Python."""
    try:
        return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module([], [])


def defined(tree: ast.Module) -> set[str]:
    """The variables, functions, imports and new columns that the code makes."""
    names = set()
    for node in ast.walk(tree):
        match node:
            case (
                ast.Name(name, ast.Store())
                | ast.FunctionDef(name)
                | ast.Subscript(_, ast.Constant(str(name)), ast.Store())
            ):
                names.add(name)
            case ast.alias(name, alias):
                names.add(alias or name)
    return names


def thresholds(tree: ast.Module, channels: Collection[str]) -> Iterator[float]:
    """The constants, other than 0, with which the code compares a channel's level."""
    levels: set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign) and _is_level(node.value, channels, levels):
            levels |= {target.id for target in node.targets if isinstance(target, ast.Name)}
    for node in ast.walk(tree):
        match node:
            case ast.Compare(left, _, rights):
                sides = [left, *rights]
            case ast.Call(ast.Attribute(subject, method), arguments) if method in _COMPARING:
                sides = [subject, *arguments]
            case ast.Call(ast.Attribute(_, "query"), [ast.Constant(str(query)), *_]):
                yield from thresholds(parse(query), channels)
                continue
            case _:
                continue
        if any(_is_level(side, channels, levels) for side in sides):
            yield from (side.value for side in sides if _is_number(side) and side.value)  # type: ignore[attr-defined]


def slots_as_days(tree: ast.Module) -> Iterator[str]:
    """Expressions that average the sub-day frame's rows, or take a week's worth of them, before grouping by day."""
    frames = {"intraday"}
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign):
            root, steps = _chain(node.value)
            if root in frames and not _TO_DAYS & set(steps):
                frames |= {target.id for target in node.targets if isinstance(target, ast.Name)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            root, steps = _chain(node.func.value)
            if root not in frames or _TO_DAYS & set(steps):
                continue
            arguments = [*node.args, *(keyword.value for keyword in node.keywords)]
            spans = {each.value for each in arguments if isinstance(each, ast.Constant)}
            averaged = node.func.attr in ("mean", "median") and not _RATES & set(steps)
            if averaged or (node.func.attr in _BY_ROW and spans & _USUAL_SPANS):
                yield ast.unparse(node)


def _chain(node: ast.expr) -> tuple[str, list[str]]:
    """For ``daily["steps"].tail(7).mean()``: the name ``daily``, and the columns and methods applied to it."""
    steps = []
    while isinstance(node, ast.Call | ast.Attribute | ast.Subscript):
        if isinstance(node, ast.Attribute):
            steps.append(node.attr)
        elif isinstance(node, ast.Subscript):
            keys = node.slice.elts if isinstance(node.slice, ast.Tuple | ast.List) else [node.slice]
            steps += [key.value for key in keys if isinstance(key, ast.Constant) and isinstance(key.value, str)]
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else "", steps


def _is_level(node: ast.expr, channels: Collection[str], levels: set[str]) -> bool:
    """Whether an expression is in a channel's unit. A difference or ratio of two levels is relative to the person."""
    if isinstance(node, ast.BinOp):
        return _is_number(node.right) and _is_level(node.left, channels, levels)
    root, steps = _chain(node)
    return (root in levels or any(name in channels for name in [root, *steps])) and not _UNITLESS & set(steps)


def _is_number(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and type(node.value) in (int, float)
