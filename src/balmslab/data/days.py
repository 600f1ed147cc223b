"""From timed readings and loose reports to the frames that ``build_cube`` takes."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import pandas as pd

NOON = pd.Timedelta(hours=12)
DAY = ["participant", "date"]
Columns: TypeAlias = pd.DataFrame | pd.Series
Frames = tuple[pd.DataFrame, pd.DataFrame]  # by date, and by date and slot


def half_hour(times: pd.Series) -> pd.Series:
    """The slot of each time, from 0 to 47."""
    return (times.dt.hour * 2 + times.dt.minute // 30).rename("slot")


def stacked(frames: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """One frame from each participant's own, with the index as columns."""
    return pd.concat(frames, names=["participant"]).reset_index()


def side_by_side(days: Sequence[Columns | None], slots: Sequence[Columns]) -> Frames:
    """One person's two frames, from the columns that each of their files gives."""
    daily = pd.concat([pd.DataFrame(index=pd.DatetimeIndex([])), *days], axis=1, sort=True).rename_axis("date")
    return daily, pd.concat(slots, axis=1, sort=True).rename_axis(["date", "slot"]) if slots else pd.DataFrame()


def join_reports(frames: Sequence[pd.DataFrame], keys: list[str]) -> pd.DataFrame:
    """One row for the answers that share ``keys``, from frames that each hold some of the items.

    Where keys repeat, a frame's first such row goes with the others' first, and so on. Rows with no answer and
    repeats of a whole report are left out. Reports with the same keys keep the order of their file: sorted by their
    answers, each would give away a bound on the next.
    """
    joined = pd.DataFrame()
    for frame in frames:
        frame = frame.assign(_nth=frame.groupby(keys, dropna=False, observed=True).cumcount())
        joined = joined.merge(frame, "outer", [*keys, "_nth"]) if len(joined.columns) else frame
    items = sorted(joined.columns.drop([*keys, "_nth"]))
    joined = joined.sort_values([*keys, "_nth"])[keys + items]
    return joined.dropna(how="all", subset=items).drop_duplicates(ignore_index=True)
