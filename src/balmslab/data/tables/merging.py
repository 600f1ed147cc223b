"""One value a day for each channel, where several files or columns have it."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from balmslab.data.build import MAX_VALUES
from balmslab.data.days import DAY
from balmslab.data.formats.form import Feed
from balmslab.data.notes import Notes
from balmslab.data.raw.cells import key
from balmslab.data.source import advice
from balmslab.errors import UserError

_ROUNDING = 0.02  # by which two columns may differ and still be one measure, as 7.5 hours and 452 minutes


@dataclass(frozen=True)
class Channels:
    """What ``build_cube`` takes under the same names."""

    daily: pd.DataFrame
    intraday: pd.DataFrame | None
    known_at: dict[str, str]


def merged(feeds: list[Feed], declared: Collection[str], notes: Notes) -> Channels:
    """``declared`` are the keys of the columns that `columns` names."""
    by_channel = defaultdict(list)
    for feed in (feed for feed in feeds if len(feed.days)):
        by_channel[feed.channel].append(feed)
    days, slots, known_at = {}, {}, {}
    for channel, own in sorted(by_channel.items()):
        rows = _one_a_day(own, declared, notes).astype(dict.fromkeys(["date", "known"], "datetime64[ns]"))
        known, rows = rows["known"].fillna(rows["date"] + pd.Timedelta(days=1)), rows.set_index(DAY)
        days[channel] = rows["value"]
        if rows["known"].notna().any():
            known_at[channel] = f"{channel}_known_at"
            days[known_at[channel]] = known.set_axis(rows.index)
        if within := [feed.slots for feed in own if feed.slots is not None and len(feed.slots)]:
            slots[channel] = _finest(within)
    if not days:
        return Channels(pd.DataFrame(columns=DAY), None, {})
    daily = pd.concat(days, axis=1).copy().reset_index()  # the copy joins the blocks of a wide table
    person_days = daily["participant"].nunique() * (daily["date"].max() - daily["date"].min()).days
    if person_days * 48 * len(slots) > MAX_VALUES / 4:
        notes.add("dropped", "half-hourly channels", "too many values to hold; the days are kept", len(slots))
        slots = {}
    return Channels(daily, pd.concat(slots, axis=1).reset_index() if slots else None, known_at)


def _one_a_day(feeds: list[Feed], declared: Collection[str], notes: Notes) -> pd.DataFrame:
    """A day is taken from one source: a column that `columns` names, an export, a day's own total, or the fullest."""
    if len(feeds) == 1:
        return feeds[0].days
    feeds = sorted(
        feeds, key=lambda f: (key(f.column) not in declared, not f.format, f.slots is not None, -len(f.days))
    )
    rows = pd.concat([feed.days.assign(feed=at) for at, feed in enumerate(feeds)], ignore_index=True)
    _refuse_disagreement(feeds, rows, declared)
    rows = rows.sort_values("value", key=lambda values: values == 0, kind="stable")  # a device left at home gives way
    why = "another file or column has them too; they count once"
    notes.add("merged", f"days of {feeds[0].channel}", why, rows.duplicated(DAY).sum())
    return rows.drop_duplicates(DAY)


def _finest(frames: list[pd.DataFrame]) -> pd.Series:
    rows = pd.concat([frame.assign(feed=at) for at, frame in enumerate(sorted(frames, key=len, reverse=True))])
    if len(frames) > 1:
        rows = rows[rows["feed"] == rows.groupby(DAY)["feed"].transform("min")]
    return rows.astype({"date": "datetime64[ns]", "slot": int}).set_index([*DAY, "slot"])["value"]


def _refuse_disagreement(feeds: list[Feed], rows: pd.DataFrame, declared: Collection[str]) -> None:
    """Nothing says which of two plain tables' daily values is the one to believe."""
    plain = [at for at, feed in enumerate(feeds) if not feed.format and feed.slots is None]
    named = [at for at in plain if key(feeds[at].column) in declared]
    rows = rows[rows["feed"].isin(named or plain) & (rows["value"] != 0)]
    first = rows.groupby(DAY)[["value", "feed"]].transform("first")
    if (differs := ~np.isclose(rows["value"], first["value"], rtol=_ROUNDING)).any():
        row, other = rows[differs].iloc[0], first[differs].iloc[0]
        one, two = feeds[int(other["feed"])], feeds[row["feed"]]
        rival = two.column if key(one.column) != key(two.column) else two.label.partition(",")[0].partition(" and ")[0]
        raise UserError(
            f"{row['participant']}'s {one.channel} on {row['date']:%Y-%m-%d} is {other['value']:g} by {one.column} in "
            f"{one.label}, and {row['value']:g} by {two.column} in {two.label}. "
            f"Leave one out, as with {advice('ignore', [rival])}."
        )
