"""What makes an xarray tree a cube."""

import re

import numpy as np
import pandas as pd
import xarray as xr
from pydantic import ValidationError

from balmslab.data.scale import Scale
from balmslab.errors import UserError

FORMAT_VERSION = 1
_DIMENSIONS = {
    "daily": ("participant", "date"),
    "intraday": ("participant", "date", "slot"),
    "reports": ("report",),
    "participants": ("participant",),
}


def storable(name: str) -> str:
    """A heading as the name of a variable: netCDF takes no slash, and the coordinates have their own names."""
    name = re.sub(r"[/\x00-\x1f]", "_", name)
    return f"{name}_value" if name in ("", ".", "..", "participant", "date", "time", "slot", "report") else name


def scale_of(item: xr.DataArray) -> Scale:
    try:
        return Scale.model_validate({key: item.attrs[key] for key in Scale.model_fields if key in item.attrs})
    except ValidationError as error:
        raise UserError(f"the item {item.name!r} has no valid `min`, `max` and `step` attributes.") from error


def check(tree: xr.DataTree) -> None:
    """Raise a ``UserError`` that names the first departure from the schema."""
    version = tree.attrs.get("format_version")
    _require(isinstance(version, int | np.integer), "it has no `format_version` attribute")
    _require(version == FORMAT_VERSION, f"its format is version {version}, which needs a newer balmslab")
    for attribute in ("dataset", "default_target"):
        _require(attribute in tree.attrs, f"it has no `{attribute}` attribute")
    for group, dimensions in _DIMENSIONS.items():
        if group not in tree.children:
            _require(group == "intraday", f"it has no `{group}` group")
            continue
        for name, variable in tree[group].data_vars.items():
            _require(variable.dims == dimensions, f"{group}/{name} must have the dimensions {dimensions}")
    _require(tree.attrs["default_target"] in tree["reports"].data_vars, "its `default_target` is no report item")
    _check_sensors(tree)
    _check_reports(tree["reports"].to_dataset(), tree["daily"].to_dataset())


def _check_sensors(tree: xr.DataTree) -> None:
    daily = tree["daily"].to_dataset()
    _require({"participant", "date"} <= set(daily.indexes), "`daily` needs participant and date coordinates")
    people, dates = daily.indexes["participant"], daily.indexes["date"]
    _require(people.inferred_type == "string" and people.is_unique, "participants must be distinct strings")
    _require(
        isinstance(dates, pd.DatetimeIndex)
        and len(dates) > 0
        and dates.equals(pd.date_range(dates[0].normalize(), periods=len(dates))),
        "dates must be whole days in order, with no gaps",
    )
    for group in sorted(set(tree.children) & {"daily", "intraday", "participants"}):
        for name, index in (("participant", people), ("date", dates)):
            if name in _DIMENSIONS[group]:
                same = name in tree[group].indexes and tree[group].indexes[name].equals(index)
                _require(same, f"`{group}` must have the same {name}s as `daily`")
        for channel, series in tree[group].data_vars.items() if group != "participants" else ():
            where = f"{group}/{channel}"
            _require({"units", "long_name"} <= set(series.attrs), f"{where} needs `units` and `long_name`")
            _require(series.dtype.kind in "fiu", f"{where} must hold numbers")
            _require(not np.isinf(series.to_numpy()).any(), f"{where} holds an infinite value")
            clock = series.attrs.get("known_at")
            _require(clock is None or clock in daily.coords, f"{where} is known at `{clock}`, which is absent")


def _check_reports(reports: xr.Dataset, daily: xr.Dataset) -> None:
    for name in ("participant", "date", "time"):
        _require(name in reports.coords, f"`reports` has no `{name}` coordinate")
    for name in ("participant", "date"):
        known = pd.Index(reports[name].to_numpy()).isin(daily.indexes[name]).all()
        _require(known, f"a report's {name} is not in `daily`")
    _require(reports["time"].dtype.kind == "M", "a report's time must be a date and time")
    for item, values in reports.items():
        scale = scale_of(values)
        _require(values.dtype.kind in "fiu", f"the item {item!r} must hold numbers")
        answers = values.to_numpy()[values.notnull().to_numpy()]
        off = answers[~scale.holds(answers)]
        if off.size:
            raise UserError(f"{item!r} is {off[0]:g} in a report, which is off its scale of {scale}.")


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise UserError(f"{otherwise}.")
