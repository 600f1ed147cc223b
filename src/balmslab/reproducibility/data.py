"""Where two runs' data differ: their cubes, or their tables of questions."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from balmslab.data.cube import Cube
from balmslab.display.words import counted, some


@dataclass(frozen=True)
class CubeEdits:
    """``untouched`` are the participants of both cubes of whom all that a system could be shown is the same."""

    summary: str
    untouched: set[str]


def cube_edits(a: Cube, b: Cube) -> CubeEdits:
    people_a, people_b = (set(cube.daily.indexes["participant"]) for cube in (a, b))
    shared = sorted(people_a & people_b)
    before, after = _variables(a, shared), _variables(b, shared)
    both = [name for name in before if name in after]
    reworded = [name for name in both if _meaning(before[name]) != _meaning(after[name])]
    counts = pd.DataFrame({name: _differing(before[name], after[name]) for name in both}, index=shared).astype(int)
    edited, touched = list(counts.columns[counts.any()]), set(counts.index[counts.any(axis=1)])

    parts = []
    if edited:
        values, whose = counted(counts.to_numpy().sum(), "value"), counted(len(touched), "participant")
        parts.append(f"{values} of {whose} changed, in {some(edited)}")
    if reworded:
        parts.append(f"the units, scale or meaning of {some(reworded)} changed")
    for side, people, own in [("A", people_a - people_b, before), ("B", people_b - people_a, after)]:
        extra = [counted(len(people), "participant")] if people else []
        extra += [name for name in own if name not in both]
        parts += [f"only {side} has {some(extra)}"] if extra else []
    same_columns = not reworded and len(both) == len(before) == len(after)
    summary = "; ".join(parts) or "the same values are in another order, or span other days"
    return CubeEdits(summary, set(shared) - touched if same_columns else set())


def question_edits(a: pd.DataFrame, b: pd.DataFrame, redrawn: bool) -> str:
    """From two studies' replies. Where ``limit`` or ``seed`` drew other questions, one that is absent is no edit."""
    asked = [rows.drop_duplicates("case").set_index("case")["question"] for rows in (a, b)]
    shared = asked[0].index.intersection(asked[1].index)
    given = [rows[(rows["backbone"] == "") & rows["case"].isin(shared)][["system", "case", "reply"]] for rows in (a, b)]
    rewritten = pd.concat(given).drop_duplicates(keep=False)["case"].nunique()
    reworded = int((asked[0][shared] != asked[1][shared]).sum())
    parts = [f"the text of {counted(reworded, 'question')} changed"] if reworded else []
    parts += [f"the given replies to {counted(rewritten, 'question')} changed"] if rewritten else []
    for side, own in zip("AB", asked, strict=True):
        if not redrawn and len(own) > len(shared):
            parts.append(f"only {side} has {counted(len(own) - len(shared), 'question')}")
    return "; ".join(parts)


def _variables(cube: Cube, people: list[str]) -> dict[str, xr.DataArray]:
    """Each variable along participants, the reports by day, so that one more report does not shift the rest."""
    reports = cube.reports.to_dataframe()
    turn = reports.sort_values("time", kind="stable").groupby(["participant", "date"]).cumcount().rename("turn")
    by_day = reports.join(turn).set_index(["participant", "date", "turn"]).to_xarray()
    for item, values in cube.reports.items():
        by_day[item].attrs = values.attrs
    groups = {"": cube.daily, "sub-day ": cube.intraday, "reported ": by_day, "profile's ": cube.participants}
    return {
        f"{kind}{name}": variable
        for kind, group in groups.items()
        if group is not None
        for name, variable in group.reset_coords().reindex(participant=people).items()
    }


def _meaning(variable: xr.DataArray) -> dict[str, str]:
    return {key: str(value) for key, value in variable.attrs.items()}


def _differing(before: xr.DataArray, after: xr.DataArray) -> np.ndarray:
    """How many of each participant's values differ. One that is missing on one side counts."""
    if before.dtype.kind != after.dtype.kind and {before.dtype.kind, after.dtype.kind} - set("fiu"):
        before, after = before.astype(str), after.astype(str)
    before, after = xr.align(before, after, join="outer")
    differs = (before != after) & (before.notnull() | after.notnull())
    return differs.sum([dimension for dimension in differs.dims if dimension != "participant"]).to_numpy()
