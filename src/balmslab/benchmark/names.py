"""How systems and settings are written for a reader."""

import re
from functools import partial
from typing import Any

import pandas as pd

from balmslab import plugins
from balmslab.benchmark.grid import SETTING
from balmslab.display.words import counted, interval

_IN_DAYS = {"lookback": "", "horizon": " ahead"}


def systems(rows: pd.DataFrame) -> pd.Series:
    """A short name for each row, with the backbone only where there are several."""
    backbones = [backbone for backbone in rows["backbone"].unique() if backbone]
    short = {b: b if " at " in b else b.rpartition("/")[2] for b in backbones}
    if len(set(short.values())) < len(short):
        short = {backbone: backbone for backbone in backbones}
    replicates = rows["replicate"].max() > 0

    def name(row: Any) -> str:
        notes = [
            short[row.backbone] if row.backbone and len(backbones) > 1 else "",
            row.variant.replace("_", " "),
            f"replicate {row.replicate + 1}" if row.backbone and replicates else "",
        ]
        return _noted(row.system, row.cot, ", ".join(filter(None, notes)))

    return pd.Series([name(row) for row in rows.itertuples()], index=rows.index)


def in_full(rows: pd.DataFrame, but: str = "") -> pd.Series:
    """Each row's short name, followed by whichever parts of its setting vary among the rows."""
    name = systems(rows)
    for key in SETTING:
        if key != but and rows[key].nunique() > 1:
            name += ", " + rows[key].map(partial(_with_unit, key))
    return name


def varying(rows: pd.DataFrame, row: Any, but: str = "") -> str:
    """Those parts of one row's setting that vary among the rows, other than its target and track."""
    keys = (key for key in SETTING if key not in (but, "target", "inputs") and rows[key].nunique() > 1)
    return ", ".join(_with_unit(key, getattr(row, key)) for key in keys)


def setting(row: Any) -> str:
    until = "the report" if row.cutoff == "report_time" else "the end of the day"
    if row.horizon:
        until = f"{counted(row.horizon, 'day')} before {until}"
    return f"{row.target} from {row.inputs}: {row.lookback} days up to {until}, {row.channels} channels"


def lift(row: Any) -> str:
    """Blank for a comparator that is measured against itself, and saying against what where that is not the usual."""
    if row.verdict == "comparator":
        return ""
    return interval(row, "lift", signed=True) + (" on arima" if row.lift_against == "arima" else "")


def verdict(row: Any) -> str:
    standing = "comparator" if row.is_comparator else row.verdict or "control"
    return f"{standing}, mode collapse" if row.mode_collapse else standing


def agents(rows: pd.DataFrame) -> pd.Series:
    """What the manifest files prompts under: the parts of a cell that decide its instructions."""
    parts = rows[["system", "cot", "variant"]].itertuples(index=False)
    return pd.Series([_noted(*each) for each in parts], rows.index, dtype="str")


def function(name: str) -> str:
    """A user's metric or figure, as the name of a column or a file."""
    return re.sub(r"\W+", "_", plugins.label(name).rpartition(":")[2])


def _noted(system: str, cot: bool, note: str) -> str:
    return system + (" + CoT" if cot else "") + (f" ({note})" if note else "")


def _with_unit(key: str, value: Any) -> str:
    return counted(value, "day") + _IN_DAYS[key] if key in _IN_DAYS else str(value)
