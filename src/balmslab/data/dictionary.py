"""The data dictionary: what became of each column, and why."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields, replace
from typing import Literal

import pandas as pd
import xarray as xr

from balmslab.data import schema
from balmslab.data.channels import adds_up

Role = Literal["target", "item", "sensor", "profile", "subgroup", "key", "left out"]
_ORDER = ["target", "sensor", "item", "profile", "subgroup", "key", "left out"]


@dataclass(frozen=True)
class Entry:
    """``name`` is the column's in the cube, or for a key what it tells. ``combined`` is how a day's rows were."""

    file: str
    column: str
    role: Role
    name: str = ""
    unit: str = ""
    combined: str = ""
    known: str = ""
    why: str = ""


def records(entries: Iterable[Entry]) -> list[dict[str, str]]:
    """In order of role. A column that many files have alike is listed once."""
    files: dict[Entry, list[str]] = {}
    for entry in entries:
        files.setdefault(replace(entry, file=""), []).append(entry.file)
    named = {entry: list(dict.fromkeys(each)) for entry, each in files.items()}
    rows = [
        asdict(entry) | {"file": first + (f" and {len(others)} more" if others else "")}
        for entry, (first, *others) in named.items()
    ]
    return sorted(rows, key=lambda row: _ORDER.index(row["role"]))


def table(rows: list[dict[str, str]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=[field.name for field in fields(Entry)])


def described(tree: xr.DataTree) -> Iterable[Entry]:
    """The entries of a cube whose reader left none, from what it holds."""
    why = f"as the {tree.attrs['dataset']} reader gives it"
    intraday = list(tree["intraday"].data_vars) if "intraday" in tree.children else []
    for name, item in tree["reports"].data_vars.items():
        role: Role = "target" if name == tree.attrs["default_target"] else "item"
        yield Entry("", str(name), role, str(name), str(schema.scale_of(item)), "each is a report", "when given", why)
    for name, series in tree["daily"].data_vars.items():
        clock = series.attrs.get("known_at")
        known = f"at its `{clock}`" if clock else "when its day ends"
        combined = ("summed" if adds_up(str(name)) else "averaged") if name in intraday else "one a day"
        yield Entry("", str(name), "sensor", str(name), series.attrs["units"], combined, known, why)
    for name in tree["participants"].data_vars:
        yield Entry("", str(name), "profile", str(name), "", "one a person", "from the start", why)
    for name in (name for name in tree["participants"].coords if name != "participant"):
        yield Entry("", str(name), "subgroup", str(name), "", "one a person", "to no system", why)
