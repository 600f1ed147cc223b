"""From a reader's tidy data frames to a cube."""

import json
from collections.abc import Mapping

import numpy as np
import pandas as pd
import xarray as xr

from balmslab import __version__
from balmslab.data import wear
from balmslab.data.channels import VOCABULARY, Channel
from balmslab.data.cube import Cube
from balmslab.data.notes import Notes
from balmslab.data.scale import Scale
from balmslab.data.schema import FORMAT_VERSION
from balmslab.errors import UserError

# Well above any real study, and low enough that one mistyped year is refused and not allocated.
MAX_DAYS = 15 * 366
MAX_VALUES = 500_000_000


def build_cube(
    dataset: str,
    *,
    daily: pd.DataFrame,
    reports: pd.DataFrame,
    scales: Mapping[str, Scale],
    target: str | None = None,
    intraday: pd.DataFrame | None = None,
    slots: int = 48,
    profiles: pd.DataFrame | None = None,
    channels: Mapping[str, Channel] | None = None,
    known_at: Mapping[str, str] | None = None,
    notes: Notes | None = None,
    provenance: Mapping[str, str | float] | None = None,
) -> Cube:
    """Lay data frames out on one calendar, and return them as a ``Cube``. All dates and times are local and naive.

    In a channel of the vocabulary, an impossible value or a day without the device becomes missing.

    Args:
        dataset: The dataset's name.
        daily: ``participant``, ``date`` and one column a channel, one row at most for each day.
        reports: ``participant``, ``date``, optionally ``time``, and one column for each key of ``scales``.
        scales: The scale of each report item.
        target: The item to predict unless params name another. The default is the first.
        intraday: As ``daily``, with a ``slot`` column that counts from 0.
        slots: How many equal slots a day has.
        profiles: ``participant`` and one column a trait.
        channels: Units and wording of channels outside the vocabulary.
        known_at: For a channel whose value is not settled exactly when its day ends, the column of ``daily``
            that says when it was: the time of waking for sleep, or of logging for a diary.
        notes: What the reader dropped or merged.
        provenance: Further attributes, such as ``citation``, ``licence`` and ``timezone``.

    Raises:
        UserError: If there are no reports, a sensor row is repeated, an answer is off its scale, or it is too large.

    >>> import pandas as pd
    >>> days = pd.DataFrame({"participant": "a", "date": pd.date_range("2024-03-04", periods=2)})
    >>> daily, reports = days.assign(steps=[8200, 6100]), days.assign(stress=[2, 4])
    >>> balmslab.build_cube("mine", daily=daily, reports=reports, scales={"stress": balmslab.Scale(min=1, max=5)})
    mine: 1 participants, 2024-03-04 to 2024-03-05, 1 channels, 2 reports
    """
    known_at, vocabulary = known_at or {}, {**VOCABULARY, **(channels or {})}
    frames = [frame for frame in (daily, reports, intraday) if frame is not None and len(frame)]
    if reports.empty:
        raise UserError(f"The {dataset} data hold no self-reports.")
    people = pd.Index(sorted({str(person) for frame in frames for person in frame["participant"].unique()}))
    notes = notes or Notes()
    dates = _calendar(frames, notes)
    axes = {"participant": people, "date": dates}
    width = daily.shape[1] + (0 if intraday is None else slots * (intraday.shape[1] - 3))
    if len(people) * len(dates) * width > MAX_VALUES:
        raise UserError(
            f"{len(people):,} participants by {len(dates):,} days ({dates[0]:%Y-%m-%d} to {dates[-1]:%Y-%m-%d}) "
            f"would take over {MAX_VALUES:,} values. Check the dates, or split the study."
        )

    if not (provenance or {}).get("simulated"):
        daily, intraday = wear.only_readings(daily, intraday, vocabulary, notes)
    groups = {"daily": _sensors(daily, axes, vocabulary, known_at)}
    if intraday is not None and len(intraday):
        groups["intraday"] = _sensors(intraday, {**axes, "slot": pd.RangeIndex(slots)}, vocabulary, {})
    groups["reports"] = _reports(reports, scales)
    groups["participants"] = _profiles(profiles, people)
    attrs = {
        "format_version": FORMAT_VERSION,
        "dataset": dataset,
        "default_target": target or next(iter(scales)),
        "simulated": 0,
        "created_by": f"balmslab {__version__}",
        "notes": json.dumps(notes.records()),
        **(provenance or {}),
    }
    return Cube(xr.DataTree.from_dict({"/": xr.Dataset(attrs=attrs), **groups}))


def _calendar(frames: list[pd.DataFrame], notes: Notes) -> pd.DatetimeIndex:
    days = pd.concat([pd.to_datetime(frame["date"].drop_duplicates()) for frame in frames])
    first, last = days.min(), days.max()
    if (last - first).days > MAX_DAYS:
        raise UserError(
            f"The dates run from {first:%Y-%m-%d} to {last:%Y-%m-%d}, over the limit of "
            f"{MAX_DAYS // 366} years. Is a year mistyped?"
        )
    distinct = days.drop_duplicates().sort_values(ignore_index=True)
    for after in distinct.index[distinct.diff() > pd.Timedelta(days=180)]:
        for strays in (distinct[:after], distinct[after:]):
            if len(strays) <= 3 < len(distinct) - len(strays):
                listed = ", ".join(strays.dt.strftime("%Y-%m-%d"))
                why = f"{listed}: half a year or more from the rest. Is a year mistyped?"
                notes.add("warning", "dates", why, len(strays))
    return pd.date_range(first.normalize(), last.normalize(), unit="ns")


def _sensors(
    frame: pd.DataFrame, axes: Mapping[str, pd.Index], vocabulary: Mapping[str, Channel], known_at: Mapping[str, str]
) -> xr.Dataset:
    keys = frame[list(axes)].astype({"participant": str, "date": "datetime64[ns]"})
    at = tuple(index.get_indexer(keys[axis]) for axis, index in axes.items())
    wrong = keys.duplicated().to_numpy() | np.any(np.array(at) < 0, axis=0)
    if wrong.any():
        row = ", ".join(f"{axis} {value}" for axis, value in keys[wrong].iloc[0].items())
        raise UserError(f"The sensor row of {row} is repeated, or is not on a whole day and slot.")
    group = xr.Dataset(coords={axis: index.to_numpy() for axis, index in axes.items()})
    shape = [len(index) for index in axes.values()]
    for name in frame.columns.drop(list(axes)):
        if name in known_at.values():
            times = np.full(shape, np.datetime64("NaT"), dtype="datetime64[ns]")
            times[at] = frame[name].to_numpy("datetime64[ns]")
            group.coords[name] = (list(axes), times)
            continue
        values = np.full(shape, np.nan, dtype=np.float32 if "slot" in axes else np.float64)
        values[at] = frame[name].to_numpy(float, na_value=np.nan)
        attrs = vars(vocabulary.get(name, Channel(name)))
        group[name] = (list(axes), values, attrs | ({"known_at": known_at[name]} if name in known_at else {}))
    return group


def _reports(frame: pd.DataFrame, scales: Mapping[str, Scale]) -> xr.Dataset:
    types = {"participant": str, "date": "datetime64[ns]", "time": "datetime64[ns]"}
    frame = frame.assign(time=frame.get("time", pd.NaT)).astype(types).sort_values(list(types), kind="stable")
    items = {}
    for item, scale in scales.items():
        attrs = {"long_name": item.replace("_", " "), **scale.model_dump(exclude_none=True)}
        items[item] = ("report", frame[item].to_numpy(float, na_value=np.nan), attrs)
    return xr.Dataset(items, coords={name: ("report", frame[name].to_numpy()) for name in types})


def _profiles(frame: pd.DataFrame | None, people: pd.Index) -> xr.Dataset:
    group = xr.Dataset(coords={"participant": people.to_numpy()})
    if frame is not None:
        for name, trait in frame.astype({"participant": str}).set_index("participant").reindex(people).items():
            numeric = pd.api.types.is_numeric_dtype(trait)
            values = trait.to_numpy(float, na_value=np.nan) if numeric else trait.fillna("").to_numpy(str)
            group[name] = ("participant", values)
    return group
