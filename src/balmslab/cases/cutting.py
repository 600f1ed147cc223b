"""Cutting cases out of a cube. This is the one place that decides when each case's cutoff is."""

import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from balmslab.cases.arrays import DAY, PAST_DAYS, ReportArrays, SensorArrays
from balmslab.cases.case import Case, History
from balmslab.cases.people import canonical_ranks
from balmslab.cases.sensors import Sensors
from balmslab.cases.setting import Setting, channel_set
from balmslab.data.cube import Cube
from balmslab.errors import UserError

Features = Callable[[Case], NDArray[np.float64]]
Positions = NDArray[np.intp]
_MOST_VALUES = 500_000  # in the arrays that are cut at one time


class Cases:
    """The cases of ``table`` (see ``protocols.select``) under one setting.

    A case is cut when it is asked for, by position or by id, so memory grows with the cube and not with the cases.

    Args:
        channel_sets: The user's own sets, one of which the setting may name.

    Attributes:
        fitted_on: Another study's cases, if systems are to learn from those and not from folds of these.
    """

    fitted_on: "Cases | None" = None

    def __init__(
        self,
        cube: Cube,
        table: pd.DataFrame,
        target: str,
        setting: Setting,
        channel_sets: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self.items = list(map(cube.item, setting.items))
        if target in self.items:
            raise UserError(f"The track {setting.inputs} would show {target}, which is the target.")
        self.dataset, self.simulated, self.table, self.target = cube.dataset, cube.simulated, table, target
        self.setting = replace(setting, target=target)
        self.scales = {item: cube.scale(item) for item in (target, *self.items)}
        self.scale = self.scales[target]
        names = channel_set(cube, setting.channels, channel_sets or {})
        self.channels, self.sensors = {name: cube.channels[name] for name in names}, Sensors(cube, names)
        people, reports = cube.daily.indexes["participant"], cube.reports
        traits = {name: own.to_numpy() for name, own in cube.participants.items()}
        self.profiles = pd.DataFrame(traits, index=people).replace("", np.nan)
        self.person: Positions = people.get_indexer(table["participant"])
        self.rank: Positions = canonical_ranks(cube)[self.person]
        self._reports = {name: reports[name].to_numpy() for name in ("date", "time", *self.scales)}
        self._answered = self._answered_reports(people.get_indexer(reports["participant"].to_numpy()))
        self._report_of = table["report"].to_numpy()
        self._dates, self._times = (self._reports[name][self._report_of] for name in ("date", "time"))
        ends = self._dates + DAY
        if setting.cutoff == "report_time":  # one filed after midnight for the day before sees that day, and no more
            ends = np.where(np.isnat(self._times), self._dates, np.minimum(self._times, ends))
        self._cutoffs = ends - setting.horizon * DAY
        self._last_days = (self._dates - self.sensors.days[0]) // DAY - setting.horizon
        self._ids = pd.Index(table["case"].to_numpy(), dtype=object)
        self._described: dict[Callable[..., Any], NDArray[Any]] = {}

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, which: int | str) -> Case:
        row = self.row_of(which) if isinstance(which, str) else which
        person, known = self.person[row], (self._last_days[row], self._cutoffs[row], self.setting.lookback)
        earlier = self._answered[person][self._earlier(np.array([row]))[0] & self.setting.history]
        answers = {item: self._reports[item][earlier].astype(float) for item in self.scales}
        return Case(
            id=self._ids[row],
            simulated=self.simulated,
            participant=str(self.profiles.index[person]),
            date=pd.Timestamp(self._dates[row]),
            cutoff=pd.Timestamp(self._cutoffs[row]),
            lookback=self.setting.lookback,
            target=self.target,
            scales=dict(self.scales),
            profile=dict(self._traits[person]),
            channels=dict(self.channels),
            daily=self.sensors.daily_past(person, *known),
            slots=self.sensors.slot_past(person, *known),
            history=History(self._reports["date"][earlier], answers.pop(self.target), answers),
            items=dict(zip(self.items, self._answers(np.array([row]))[0].tolist(), strict=True)),
            horizon=self.setting.horizon,
        )

    def row_of(self, case: str) -> int:
        """The position of the case with this id."""
        return int(self._ids.get_loc(case))

    def known_before(self, rows: Positions) -> NDArray[np.bool_]:
        """For every case, whether its label had been given by the earliest cutoff of these."""
        return np.where(np.isnat(self._times), self._dates + DAY, self._times) <= self._cutoffs[rows].min()

    def features(self, describe: Features) -> NDArray[np.float64]:
        """``describe`` of every case, one row each, computed once for all folds."""
        if describe not in self._described:
            self._described[describe] = np.array([describe(self[row]) for row in range(len(self))])
        return self._described[describe]

    def described(self, describe: Callable[[Any], NDArray[Any]], cut: Callable[[Positions], Any]) -> NDArray[Any]:
        """As ``features``, from the arrays that ``cut`` gives for a few of one person's cases at a time."""
        if describe not in self._described:
            found = None
            for rows in self._chunks():
                part = describe(cut(rows))
                found = np.empty((len(self), *part.shape[1:]), part.dtype) if found is None else found
                found[rows] = part
            assert found is not None
            self._described[describe] = found
        return self._described[describe]

    def fit_on(self, other: "Cases") -> None:
        """Set ``fitted_on``, and keep in both only the channels and traits that they share."""
        self.sensors.keep_shared(other.sensors)
        numeric = pd.api.types.is_numeric_dtype
        traits = [
            n for n, own in self.profiles.items() if n in other.profiles and numeric(own) == numeric(other.profiles[n])
        ]
        for each in (self, other):
            each.channels = {n: own for n, own in self.channels.items() if n in self.sensors.daily | self.sensors.slots}
            each.profiles = each.profiles[traits]
        self.fitted_on = other

    @cached_property
    def without_sensors(self) -> "Cases":
        """The same cases, in which every reading is missing."""
        blank = copy.copy(self)
        blank.sensors, blank._described = self.sensors.blank(), {}
        blank.fitted_on = self.fitted_on.without_sensors if self.fitted_on else None
        return blank

    def forget(self) -> None:
        """Free the memory that descriptions take."""
        self._described.clear()
        vars(self).pop("without_sensors", None)
        if self.fitted_on:
            self.fitted_on.forget()

    def sensor_arrays(self, rows: Positions) -> SensorArrays:
        """Of cases of one person."""
        known = self._last_days[rows], self._cutoffs[rows], self.setting.lookback
        return self.sensors.arrays(self.person[rows[0]], *known)

    def report_arrays(self, rows: Positions) -> ReportArrays:
        """Of cases of one person."""
        own, earlier = self._answered[self.person[rows[0]]][::-1], self._earlier(rows)[:, ::-1] & self.setting.history
        order = np.argsort(~earlier, axis=1, kind="stable")[:, : earlier.sum(axis=1).max()]
        held, reports = np.take_along_axis(earlier, order, axis=1), own[order]
        answers = np.stack([np.where(held, self._reports[item][reports], np.nan) for item in self.scales], axis=1)
        dates = self._dates[rows]
        return ReportArrays(
            ages=np.where(held, (dates[:, None] - self._reports["date"][reports]) / DAY, np.nan),
            labels=answers[:, 0].astype(float),
            earlier_items=answers[:, 1:].astype(float),
            items=self._answers(rows),
            weekday=pd.DatetimeIndex(dates).day_of_week.to_numpy(),
            hour=(self._cutoffs[rows] - dates) / np.timedelta64(1, "h") + 24 * self.setting.horizon,
            horizon=self.setting.horizon,
        )

    @cached_property
    def earlier_reports(self) -> Positions:
        """How many reports of the target each case's person had made by its cutoff, whether or not the track shows."""
        counts = np.empty(len(self), int)
        for rows in self._chunks():
            counts[rows] = self._earlier(rows).sum(axis=1)
        return counts

    @cached_property
    def _traits(self) -> list[dict[str, str | float]]:
        records = self.profiles.to_dict("index").values()
        return [{str(name): value for name, value in own.items() if pd.notna(value)} for own in records]

    def _chunks(self) -> Iterator[Positions]:
        width = len(self.channels) * min(len(self.sensors.days), max(PAST_DAYS, self.setting.lookback))
        for rows in self.table.groupby(self.person).indices.values():
            yield from np.array_split(rows, min(1 + len(rows) * (width + len(rows)) // _MOST_VALUES, len(rows)))

    def _answers(self, rows: Positions) -> NDArray[np.float64]:
        """The track's other items. In a forecast they are yet to be given."""
        answers = np.array([self._reports[item][self._report_of[rows]] for item in self.items], float)
        return answers.T.reshape(len(rows), -1) * (np.nan if self.setting.horizon else 1)

    def _answered_reports(self, people: Positions) -> dict[int, Positions]:
        """For each person, the positions of their reports that answer the target, in order of time."""
        reports = pd.DataFrame(self._reports).dropna(subset=self.target).sort_values(["date", "time"], kind="stable")
        return reports.index.to_series().groupby(people[reports.index]).apply(np.asarray).to_dict()

    def _earlier(self, rows: Positions) -> NDArray[np.bool_]:
        """Cases of one person by that person's reports: whether the report was known."""
        own = self._answered[self.person[rows[0]]]
        dates, times = self._reports["date"][own], self._reports["time"][own]
        date, time = self._dates[rows, None], self._times[rows, None]
        if horizon := self.setting.horizon:
            given = np.where(np.isnat(times), dates + DAY, times)
            return (dates <= date - horizon * DAY) & (given <= self._cutoffs[rows, None])
        # Comparing with NaT is false: with no time of day, only reports of earlier days count as earlier.
        return ((dates < date) & ~(times >= time)) | ((dates == date) & (times < time))
