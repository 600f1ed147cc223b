"""From records of sleep to nights, each dated by its waking, and naps."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from balmslab.data.days import DAY
from balmslab.data.records import own_shares

_LONGEST_BREAK = pd.Timedelta(hours=2)
_LONGEST_NAP, _MORNING = pd.Timedelta(hours=3), 9


@dataclass(frozen=True)
class Nights:
    """Records of sleep, sorted out.

    Attributes:
        records: With their index, each one's ``participant`` and ``date``, whether it is of the ``night`` or a nap,
            the ``share`` of it that no other record holds, its ``length``, and when its sleep was over (``woke``).
    """

    records: pd.DataFrame

    @classmethod
    def of(cls, records: pd.DataFrame) -> Self:
        """From ``participant``, ``start`` and ``end``, and optionally a device's ``rank`` and its own word on ``main``.

        Records that no device has marked are one sleep if under two hours part them. A date's night is its longest
        sleep, unless that is a short one by day.
        """
        rows = records.reindex(columns=["participant", "start", "end", "rank", "main"]).dropna(subset="end")
        rows = rows.assign(start=rows["start"].fillna(rows["end"]), rank=rows["rank"].fillna(0))
        rows = rows.assign(main=rows["main"].astype(float)).sort_values(["participant", "rank", "start"], kind="stable")
        device = rows.groupby(["participant", "rank", rows["main"].isna()])
        reached = device["end"].cummax().groupby(device.ngroup()).shift()
        begins = ~(rows["start"] - reached <= _LONGEST_BREAK) | rows["main"].notna()
        rows["sleep"] = begins.groupby(device.ngroup()).cumsum() * device.ngroups + device.ngroup()

        sleeps = rows.groupby("sleep").agg(
            {"participant": "first", "start": "min", "end": "max", "rank": "first", "main": "first"}
        )
        sleeps = sleeps.assign(date=sleeps["end"].dt.normalize(), length=sleeps["end"] - sleeps["start"])
        by_day = (sleeps["start"] >= sleeps["date"] + pd.Timedelta(hours=_MORNING)) & (
            sleeps["length"] > pd.Timedelta(0)
        )
        sleeps["main"] = sleeps["main"].fillna(0.5 * ~(by_day & (sleeps["length"] < _LONGEST_NAP)))
        best = sleeps[sleeps["main"] > 0].sort_values(["main", "rank", "length"], ascending=[False, True, False])
        night = rows["sleep"].isin(best.drop_duplicates(DAY).index)

        # Another device's record of the night is no nap, though it may run on for longer.
        shares = pd.Series(own_shares(rows.assign(rank=~night)), rows.index)
        lengths = (rows["end"] - rows["start"]).dt.total_seconds()
        fresh, whole = (each.groupby(rows["sleep"]).transform("sum") for each in (shares * lengths, lengths))
        woke = rows["sleep"].map(sleeps["end"]).astype(rows["end"].dtype)
        columns = {"date": woke.dt.normalize(), "woke": woke, "night": night, "length": lengths}
        return cls(rows[["participant"]].assign(**columns, share=shares.mask((fresh < whole / 2) & ~night, 0)))

    @property
    def woke(self) -> pd.Series:
        """When each night ended, by participant and date."""
        return self.records[self.records["night"]].groupby(DAY)["woke"].max()

    def total(self, minutes: pd.Series) -> pd.Series:
        return self._sum(minutes, self.records["night"])

    def level(self, values: pd.Series) -> pd.Series:
        """A rate or a score of each night: the mean of its records, by their lengths."""
        weights = (self.records["length"].clip(lower=1)).where(values.reindex(self.records.index).notna())
        night = self.records["night"]
        return (self._sum(values * weights, night, 12) / self._sum(weights, night, 12)).round(6).dropna()

    def naps(self, minutes: pd.Series) -> pd.Series:
        """0 on a day with a night and no other sleep."""
        naps = self._sum(minutes, ~self.records["night"] & (self.records["share"] > 0))
        return naps.reindex(naps.index.union(self.woke.index), fill_value=0)

    def _sum(self, minutes: pd.Series, which: pd.Series, digits: int = 6) -> pd.Series:
        own = self.records[which].assign(value=lambda rows: rows["share"] * minutes.reindex(rows.index))
        return own.dropna(subset="value").groupby(DAY)["value"].sum().round(digits)
