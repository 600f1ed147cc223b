"""All that a system may know when it predicts one report."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from balmslab.data.channels import Channel
from balmslab.data.scale import Scale


@dataclass(frozen=True, eq=False)
class History:
    """The person's reports before the target one, oldest first. Empty unless the track has ``+history``."""

    dates: NDArray[np.datetime64]
    labels: NDArray[np.float64]
    items: dict[str, NDArray[np.float64]]  # earlier answers to the track's other items


@dataclass(frozen=True, eq=False, repr=False)
class Case:
    """One person's past up to a cutoff: all that a system may know when it predicts one report.

    A case owns copies of its arrays and holds neither the label nor the cube, so nothing later can be reached from it.
    Every series ends on ``last_day``, is at least ``lookback`` days long, and is NaN where nothing was known.

    Attributes:
        date: The target day, whose report of the item ``target`` is to be predicted, on ``scale``.
        cutoff: The last moment from which anything is known.
        horizon: The days from ``last_day`` to the target day. It is 0 unless this is a forecast.
        window: A data frame of the last ``lookback`` days. ``past`` has every day, and ``intraday`` the window's slots.
        daily: Each channel as an array of days. ``slots`` has days by slots, and ``channels`` their names and units.
        history: The ``dates`` and ``labels`` of earlier reports. It is empty unless the track has ``+history``.
        items: The track's other items, from the target report itself. ``scales`` has their scales and the target's.
        profile: The person's traits, such as age.

    >>> from balmslab.cases import cutting, protocols, setting
    >>> cube = balmslab.simulate(people=3, days=20)
    >>> case = cutting.Cases(cube, protocols.select(cube, "stress"), "stress", setting.Setting(lookback=3))[10]
    >>> case.id, case.window.shape
    ('sim1/2024-01-14', (3, 6))
    """

    id: str
    simulated: bool
    participant: str
    date: pd.Timestamp
    cutoff: pd.Timestamp
    lookback: int
    target: str
    scales: dict[str, Scale]
    profile: dict[str, str | float]
    channels: dict[str, Channel]
    daily: dict[str, NDArray[np.float64]]
    slots: dict[str, NDArray[np.float32]]
    history: History
    items: dict[str, float]
    question: str = ""  # asked in place of the usual task, by a probe
    horizon: int = 0
    variant: str = ""  # another way to show it to an agent

    @property
    def scale(self) -> Scale:
        return self.scales[self.target]

    @property
    def last_day(self) -> pd.Timestamp:
        """The day on which the window ends."""
        return self.date - pd.Timedelta(days=self.horizon) if self.horizon else self.date

    @property
    def dates(self) -> pd.DatetimeIndex:
        """The days of the window."""
        return pd.date_range(end=self.last_day, periods=self.lookback, name="date")

    @property
    def past(self) -> pd.DataFrame:
        """Every daily channel from the start of the study."""
        days = max(map(len, self.daily.values()), default=self.lookback)
        return pd.DataFrame(self.daily, index=pd.date_range(end=self.last_day, periods=days, name="date"))

    @property
    def window(self) -> pd.DataFrame:
        """The last ``lookback`` days, less any channel that has no value in them."""
        return pd.DataFrame(self.recorded(), index=self.dates)

    def recorded(self) -> dict[str, NDArray[np.float64]]:
        """The columns of ``window``, as arrays."""
        recent = {name: series[-self.lookback :] for name, series in self.daily.items()}
        return {name: series for name, series in recent.items() if not np.isnan(series).all()}

    @property
    def intraday(self) -> pd.DataFrame:
        """The window's recorded sub-day slots, indexed by the time at which each starts."""
        if not self.slots:
            return pd.DataFrame(index=pd.DatetimeIndex([], name="time"))
        values = {name: days[-self.lookback :].ravel().astype(float).round(4) for name, days in self.slots.items()}
        count = max(map(len, values.values()))
        starts = pd.date_range(self.dates[0], self.last_day + pd.Timedelta(days=1), periods=count + 1, name="time")
        return pd.DataFrame(values, index=starts[:-1]).dropna(how="all").dropna(axis=1, how="all")

    @property
    def reported(self) -> NDArray[np.float64]:
        """For each day of the window, the mean of the person's earlier reports of the target on that day, or NaN."""
        day = (self.history.dates - self.last_day.to_datetime64()) // np.timedelta64(1, "D") + self.lookback - 1
        day, labels = day[day >= 0], self.history.labels[day >= 0]
        counts = np.bincount(day, minlength=self.lookback)
        return np.bincount(day, labels, self.lookback) / np.where(counts, counts, np.nan)

    def __repr__(self) -> str:
        return (
            f"Case({self.id}: {self.target}, {self.lookback} days up to {self.cutoff:%Y-%m-%d %H:%M}, "
            f"{len(self.recorded())} channels, {len(self.history.labels)} earlier reports)"
        )
